#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::io {

/// The corners of an airfoil, in order round it, from a Selig or a Lednicer file.
/// Throws InputError, beginning with `name`.
[[nodiscard]] std::vector<Vec2> parse_airfoil(std::string_view bytes, const std::string& name);

}  // namespace tailrace::io
