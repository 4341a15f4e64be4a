#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tailrace/base/stopwatch.hpp"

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
  void show(const std::string& figures, std::optional<double> done);
  void clear_bar();

 private:
  bool quiet_, terminal_;
  bool bar_shown_ = false;
  Stopwatch since_shown_;
};

/// One line on standard error, whatever `text` holds.
void print_error(std::string_view text);

using Table = std::vector<std::pair<std::string, std::string>>;

/// Two aligned columns on standard output.
void print_table(const Table& rows);

}  // namespace tailrace::cli
