// An STL file as a closed shape, in two steps, between which it may be placed or measured.
#pragma once

#include "tailrace/case/solid.hpp"

namespace tailrace {

/// Those of the file's chosen part, in metres. Notes what they make solid. Throws InputError.
[[nodiscard]] std::vector<Triangle> read_triangles(const Solid::File& file, bool holds_fluid, const std::string& place,
                                                   Remarks& remarks);

/// What they enclose. Warns of holes.
[[nodiscard]] geometry::ShapePtr enclosed_by(const std::vector<Triangle>& triangles, const std::string& name,
                                             Remarks& remarks);

}  // namespace tailrace
