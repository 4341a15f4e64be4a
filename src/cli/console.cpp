#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "tailrace/base/units.hpp"

namespace tailrace::cli {
namespace {

/// A closed standard error is no reason to lose a run.
void say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { clear_bar(); }

void Console::note(const std::string& text) {
  clear_bar();
  if (!quiet_) say(text + '\n');
}

void Console::warn(const std::string& text) {
  clear_bar();
  say("warning: " + text + '\n');
}

void Console::show(const simulation::Progress& progress) {
  if (quiet_ || since_shown_.seconds() < (terminal_ ? 0.1 : 10)) return;
  since_shown_ = {};
  if (progress.unsteadiness || progress.residual) {
    const std::string figures =
        progress.residual ? fmt::format("iteration {}  residual {:.2e}", progress.steps, *progress.residual)
                          : fmt::format("step {}  {:.3g} GLUPS  changing by {:.2g} times the tolerance", progress.steps,
                                        progress.updates_per_second / 1e9, progress.unsteadiness.value_or(0));
    say(terminal_ ? fmt::format("\r{}\x1b[K", figures) : figures + '\n');
    bar_shown_ = terminal_;
    return;
  }
  const double done = static_cast<double>(progress.steps) / static_cast<double>(progress.planned_steps);
  const std::string figures =
      fmt::format("{:3.0f}%  step {}  {:.3g} {}  {} left", 100 * done, progress.steps,
                  progress.updates_per_second / 1e9, progress.unit, format_duration(progress.seconds_left));
  if (!terminal_) {
    say(figures + '\n');
    return;
  }
  constexpr int width = 22;
  std::string bar;
  for (int i = 0; i < width; ++i) bar += i + 0.5 < done * width ? "\u2588" : "\u2591";
  say(fmt::format("\r{} {}\x1b[K", bar, figures));
  bar_shown_ = true;
}

void Console::clear_bar() {
  if (bar_shown_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  bar_shown_ = false;
}

void print_error(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  say("tailrace: " + line + '\n');
}

void print_table(std::span<const report::Row> rows) {
  std::size_t width = 0;
  for (const report::Row& row : rows) width = std::max(width, row.label.size());
  for (const report::Row& row : rows) fmt::print("{:<{}}  {}\n", row.label, width, row.value);
}

}  // namespace tailrace::cli
