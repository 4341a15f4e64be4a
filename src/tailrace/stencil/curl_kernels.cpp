#include "tailrace/stencil/curl.hpp"
#include "tailrace/stencil/stencil.hpp"

namespace tailrace::stencil {
namespace {

/// Moves 3 values per cell.
struct Curl {
  float scale;
  KERNEL float operator()(const Neighborhood<float>& u, const Neighborhood<float>& v) const {
    return scale * ((v(1, 0) - v(-1, 0)) - (u(0, 1) - u(0, -1)));
  }
};

}  // namespace

void curl(const Device& device, View<const float> u, View<const float> v, double spacing, Edges edges,
          View<float> out) {
  apply(device, Curl{static_cast<float>(0.5 / spacing)}, edges, u, v, out);
}

}  // namespace tailrace::stencil
