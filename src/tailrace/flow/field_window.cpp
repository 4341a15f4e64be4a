#include "tailrace/flow/field_window.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "tailrace/stencil/derivatives.hpp"

namespace tailrace::flow {
namespace {

int arrays(int dimensions) { return dimensions == 2 ? 4 : 8; }

/// Some layers of the velocity, and after it either the pressure and the solids, or the derivatives.
struct Window {
  Device device;
  Topology box;
  int dimensions;
  double spacing;
  std::span<float> room;
  FieldReader read;
  int first = 0, end = 0;  ///< the layers held
  bool derived = false;

  [[nodiscard]] std::int64_t layer_cells() const { return box.cells.index({0, 0, 1}); }
  [[nodiscard]] int capacity() const {
    return static_cast<int>(std::min<std::int64_t>(std::ssize(room) / arrays(dimensions) / layer_cells(), 1e9));
  }
  /// Derivatives need a layer more on each side, unless the whole box fits.
  [[nodiscard]] int most_layers() const { return capacity() >= box.cells.z ? box.cells.z : capacity() - 2; }
  [[nodiscard]] float* array(int index) const { return room.data() + index * layer_cells() * (end - first); }
  [[nodiscard]] bool whole() const { return first == 0 && end == box.cells.z; }

  const float* layers(int index, bool derivative, int from, int to) {
    const int margin = derivative && !whole() ? 1 : 0;
    if (from - margin < first || to + margin > end || (derived && !derivative && index >= dimensions)) move(from, to);
    if (derivative && !derived) derive();
    return array(index) + (from - first) * layer_cells();
  }

  /// A reader that goes on from the last window gets a full one.
  void move(int from, int to) {
    const bool walks = end > first && from > first && from < end;
    if (walks) to = std::min(from + most_layers(), box.cells.z);
    const bool all = most_layers() == box.cells.z && 2 * (to - from + 2) > box.cells.z;
    first = all ? 0 : from - 1, end = all ? box.cells.z : to + 1, derived = false;
    read(array(0), array(1) - array(0), {box.cells.x, box.cells.y, end - first}, first);
  }

  void derive() {
    const stencil::Domain domain{stencil::Shape::of({box.cells.x, box.cells.y, end - first}),
                                 {edge_of(box, 0), edge_of(box, 1), edge_of(box, 2)}};
    if (dimensions == 2) {
      stencil::derive_2d(device, domain, spacing, {array(0), array(1)}, {array(2), array(3)});
    } else {
      stencil::derive_3d(device, domain, spacing, {array(0), array(1), array(2)},
                         {array(3), array(4), array(5), array(6), array(7)});
    }
    derived = true;
  }
};

}  // namespace

stencil::Edge edge_of(const Topology& box, std::size_t axis) {
  if (box.periodic[axis]) return stencil::Edge::wrap;
  return box.slip[2 * axis] && box.slip[2 * axis + 1] ? stencil::Edge::reflect : stencil::Edge::clamp;
}

std::size_t least_room(const FieldBox& box, int dimensions) {
  const Extent n = box.held.cells;
  return arrays(dimensions) * n.index({0, 0, std::min(n.z, 4)});
}

std::vector<Field> windowed_fields(const Device& device, const FieldBox& box, int dimensions, double spacing,
                                   std::span<float> room, FieldReader read) {
  const auto window = std::make_shared<Window>(Window{device, box.held, dimensions, spacing, room, std::move(read)});
  const auto field = [&](std::string name, bool derivative, int first, int count) {
    Field made{std::move(name), {}};
    for (int index = first; index < first + count; ++index) {
      made.components.emplace_back(box.size, std::min(window->most_layers(), box.size.z), [=](int from, int to) {
        return window->layers(index, derivative, box.origin.z + from, box.origin.z + to) +
               box.size.index({0, box.origin.y});
      });
    }
    return made;
  };
  const int d = dimensions;
  std::vector<Field> all{field("pressure", false, d, 1), field("velocity", false, 0, d),
                         field("vorticity", true, d, d == 2 ? 1 : 3)};
  if (d == 3) all.push_back(field("q_criterion", true, 6, 1));
  all.push_back(field("strain_rate", true, d == 2 ? 3 : 7, 1));
  all.push_back(field("solid", false, d + 1, 1));
  return all;
}

}  // namespace tailrace::flow
