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

/// A slab, and the layer beyond each face that it shares with another rank, which its derivatives need.
struct FieldBox {
  Topology held;  ///< with those layers
  Cell origin;    ///< of the slab among them
  Extent size;    ///< of the slab
};

/// The values that `room` must have at least.
[[nodiscard]] std::size_t least_room(const FieldBox& box, int dimensions);

/// The fields of Solver::fields. Their layers are computed in `room` when they are asked for. `read` covers all that
/// `box` holds.
[[nodiscard]] std::vector<Field> windowed_fields(const Device& device, const FieldBox& box, int dimensions,
                                                 double spacing, std::span<float> room, FieldReader read);

}  // namespace tailrace::flow
