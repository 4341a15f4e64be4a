#pragma once

#include <string_view>

#include "tailrace/flow/collisions/relax.hpp"

namespace tailrace::flow {

/// BGK, except that the fourth-order ghost moment R = Σ g f is set to its equilibrium value, zero.
struct Filtered {
  static constexpr std::string_view name = "filtered";
  template <class Lattice>
  static constexpr bool works_on = Lattice::dimensions == 2;

  /// g = (3 e_x² − 1)(3 e_y² − 1): 1 at rest, −2 on the axes and 4 on the diagonals, so that Σ w g² = 4.
  KERNEL static constexpr double ghost(int i) {
    const Cell e = D2Q9::step(i);
    return (3 * e.x * e.x - 1) * (3 * e.y * e.y - 1);
  }

  template <class T>
  KERNEL static void collide(Populations<D2Q9, T>& f, T tau) {
    Moments m(f);
    T moment = f[0];
    UNROLLED
    for (int p = 0; p < D2Q9::q / 2; ++p) moment = add_multiple(moment, ghost(2 * p + 1), m.sum[p]);
    // The mode is even and carries no mass, so it can be taken out of the sums before they relax.
    f[0] = add_multiple(f[0], -D2Q9::weight(0) * ghost(0) / 4, moment);
    UNROLLED
    for (int p = 0; p < D2Q9::q / 2; ++p) {
      m.sum[p] = add_multiple(m.sum[p], -2 * D2Q9::weight(2 * p + 1) * ghost(2 * p + 1) / 4, moment);
    }
    relax_pairs(f, m, tau, tau);
  }
};

}  // namespace tailrace::flow
