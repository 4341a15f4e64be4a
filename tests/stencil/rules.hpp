// Lopsided, nonlinear rules over two arrays.
#pragma once

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/shape.hpp"

namespace tailrace::test {

/// Both arrays change.
struct Coupled2d {
  static constexpr stencil::Offset reach{2, 1};
  static constexpr int dimensions = 2, outputs = 2;
  template <class Around>
  KERNEL std::array<float, 2> operator()(const Around& u, const Around& v) const {
    return {0.5F * u(-2, 1) + 0.25F * v(1, -1) * u() + 0.125F, 0.5F * v(2, 0) - 0.25F * u(-1, -1) * v(0, 1)};
  }
};

/// The second array stays, as a source does.
struct Driven3d {
  static constexpr stencil::Offset reach{1, 1, 1};
  static constexpr bool axial = true;
  static constexpr int dimensions = 3, outputs = 1;
  template <class Around>
  KERNEL float operator()(const Around& u, const Around& f) const {
    return 0.3F * u(-1, 0, 0) * u(0, 1, 0) + 0.3F * (u(0, 0, 1) - u(0, -1, 0)) + 0.1F * (f(1, 0, 0) - f(0, 0, -1));
  }
};

struct Driven4d {
  static constexpr stencil::Offset reach{1, 0, 1, 1};
  static constexpr int dimensions = 4, outputs = 1;
  template <class Around>
  KERNEL float operator()(const Around& u, const Around& f) const {
    return 0.5F * u(1, 0, -1, 1) * u(0, 0, 0, -1) + 0.3F * f(-1, 0, 1, 0);
  }
};

template <class Rule>
void iterate_rule(const Device& device, const stencil::Pass<float, 2, Rule::outputs>& all);

}  // namespace tailrace::test
