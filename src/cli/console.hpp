#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/simulation/run.hpp"

namespace tailrace::cli {

/// Notes, warnings and progress, on standard error.
class Console {
 public:
  explicit Console(bool quiet);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(const std::string& text);
  void warn(const std::string& text);
  /// A bar on a terminal; elsewhere a plain line now and then.
  void show(const simulation::Progress& progress);
  void clear_bar();

 private:
  bool quiet_, terminal_;
  bool bar_shown_ = false;
  Stopwatch since_shown_;
};

/// One line on standard error, whatever `text` holds.
void print_error(std::string_view text);

/// Two aligned columns on standard output.
void print_table(std::span<const report::Row> rows);

}  // namespace tailrace::cli
