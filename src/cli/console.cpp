#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace tailrace::cli {
namespace {

/// A closed standard error is no reason to lose a run.
void say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

/// A name may hold a line's end, or a sequence that a terminal would obey.
std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  return line;
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { clear_bar(); }

void Console::note(const std::string& text) {
  clear_bar();
  if (!quiet_) say(one_line(text) + '\n');
}

void Console::warn(const std::string& text) {
  clear_bar();
  say("warning: " + one_line(text) + '\n');
}

void Console::show(const std::string& figures, std::optional<double> done) {
  if (quiet_ || since_shown_.seconds() < (terminal_ ? 0.1 : 10)) return;
  since_shown_ = {};
  if (!terminal_) return say(figures + '\n');
  constexpr int width = 22;
  std::string bar;
  for (int i = 0; done && i < width; ++i) bar += i + 0.5 < *done * width ? "\u2588" : "\u2591";
  say(fmt::format("\r{}{}{}\x1b[K", bar, done ? " " : "", figures));
  bar_shown_ = true;
}

void Console::clear_bar() {
  if (bar_shown_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  bar_shown_ = false;
}

void print_error(std::string_view text) { say("tailrace: " + one_line(text) + '\n'); }

void print_table(const Table& rows) {
  std::size_t width = 0;
  for (const auto& [label, value] : rows) width = std::max(width, label.size());
  for (const auto& [label, value] : rows) fmt::print("{:<{}}  {}\n", one_line(label), width, one_line(value));
}

}  // namespace tailrace::cli
