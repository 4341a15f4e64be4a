#pragma once

#include <memory>
#include <string_view>

#include "tailrace/io/foam/token.hpp"

namespace tailrace::foam {

/// The regular expression of a quoted key. Every fault is an InputError that names the key's line.
class Pattern {
 public:
  explicit Pattern(const Token& key);

  /// Whether it would match anything but its own text.
  [[nodiscard]] static bool is_needed(const Token& key);

  /// The whole of `name`.
  [[nodiscard]] bool matches(std::string_view name) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace tailrace::foam
