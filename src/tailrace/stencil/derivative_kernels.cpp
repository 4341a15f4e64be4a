#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/stencil/derivatives.hpp"
#include "tailrace/stencil/stencil.hpp"

namespace tailrace::stencil {
namespace {

/// Moves 4 values per cell.
struct Derive2d {
  static constexpr Offset reach{1, 1};
  static constexpr bool axial = true;
  float scale;

  template <class Around>
  KERNEL std::array<float, 2> operator()(const Around& u, const Around& v) const {
    const float ux = u(1, 0) - u(-1, 0), uy = u(0, 1) - u(0, -1), vx = v(1, 0) - v(-1, 0), vy = v(0, 1) - v(0, -1);
    return {scale * (vx - uy), scale * square_root(2 * (ux * ux + vy * vy) + (vx + uy) * (vx + uy))};
  }
};

/// Moves 8 values per cell.
struct Derive3d {
  static constexpr Offset reach{1, 1, 1};
  static constexpr bool axial = true;
  float scale;

  template <class Around>
  [[nodiscard]] KERNEL std::array<float, 3> gradient(const Around& u) const {
    return {scale * (u(1, 0, 0) - u(-1, 0, 0)), scale * (u(0, 1, 0) - u(0, -1, 0)), scale * (u(0, 0, 1) - u(0, 0, -1))};
  }

  template <class Around>
  KERNEL std::array<float, 5> operator()(const Around& u, const Around& v, const Around& w) const {
    const std::array<float, 3> slope[3]{gradient(u), gradient(v), gradient(w)};
    float curl[3], q = 0, strain = 0;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3, d = (a + 2) % 3;
      const float stretch = slope[a][a] * slope[a][a], shear = slope[d][b] + slope[b][d];
      curl[a] = slope[d][b] - slope[b][d];
      q -= 0.5F * stretch + slope[d][b] * slope[b][d];
      strain += 2 * stretch + shear * shear;
    }
    return {curl[0], curl[1], curl[2], q, square_root(strain)};
  }
};

}  // namespace

void derive_2d(const Device& device, const Domain& domain, double spacing, std::array<const float*, 2> velocity,
               std::array<float*, 2> out) {
  apply(device, Derive2d{static_cast<float>(0.5 / spacing)}, domain, velocity, out);
}

void derive_3d(const Device& device, const Domain& domain, double spacing, std::array<const float*, 3> velocity,
               std::array<float*, 5> out) {
  apply(device, Derive3d{static_cast<float>(0.5 / spacing)}, domain, velocity, out);
}

}  // namespace tailrace::stencil
