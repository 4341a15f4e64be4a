#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tailrace/flow/layout.hpp"
#include "tailrace/grid/field.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::flow {

/// Writes the velocity of as many layers as fit `size`, from `first` on, with the components `stride` apart. The
/// pressure and the marks of solids follow it. A layer beyond the box is the one that it stands for.
using FieldReader = std::function<void(float* to, std::int64_t stride, Extent size, int first)>;

/// How fields continue beyond the sides of an axis.
[[nodiscard]] stencil::Edge edge_of(const Topology& box, std::size_t axis);

/// The fields of Solver::fields. Their layers are computed in `room` when they are asked for.
[[nodiscard]] std::vector<Field> windowed_fields(const Device& device, const Topology& box, int dimensions,
                                                 double spacing, std::span<float> room, FieldReader read);

}  // namespace tailrace::flow
