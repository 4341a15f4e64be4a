// Chemical equations as people type them: "A + B -> C", "2 A <-> B", "A -> 0".
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace {

/// Species by their numbers, once for each molecule.
struct Equation {
  std::vector<int> left, right;
  bool reversible = false;
};

/// Whether `name` can stand in an equation: a letter and then letters, digits and _.
[[nodiscard]] bool is_species_name(std::string_view name);

/// Throws InputError, beginning with `place`.
[[nodiscard]] Equation parse_equation(std::string_view text, std::span<const std::string> names,
                                      std::string_view place);

[[nodiscard]] std::string to_text(const Equation& equation, std::span<const std::string> names);

}  // namespace tailrace
