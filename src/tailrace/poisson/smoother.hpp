// One level's part of a multigrid cycle. For files under KERNELS in CMake.
#pragma once

#include "tailrace/poisson/level.hpp"
#include "tailrace/poisson/sweeps.hpp"

namespace tailrace::poisson {

/// Red-black Gauss–Seidel around a coarse correction, in mirrored order so that the cycle is symmetric.
template <class Medium, int D, class Real, class RedSource>
struct Smoother {
  const Level<Medium>& level;
  RedSource red_b;
  const Real* black_b;
  Pair<Real*> x;
  Real* defect;

  template <class Neighbors>
  void relax_red(Neighbors neighbors) const {
    level.sweep_and_wrap(Relax<Medium, D, Real, RedSource, Neighbors>{{links(red)}, red_b, neighbors, x[red]}, red,
                         x[red]);
  }
  void relax_red() const { relax_red<const Real*>(x[black]); }

  void relax_black() const {
    level.sweep_and_wrap(Relax<Medium, D, Real, const Real*, const Real*>{{links(black)}, black_b, x[red], x[black]},
                         black, x[black]);
  }

  /// Returns b·x, and leaves the ghosts as they are.
  [[nodiscard]] double relax_black_and_measure() const {
    return level
        .measure(Relax<Medium, D, Real, const Real*, const Real*, true>{{links(black)}, black_b, x[red], x[black]})
        .first;
  }

  /// Takes x after one sweep over each colour, and leaves it one sweep over each short of the end.
  template <class Correct>
  void around(int sweeps, Correct correct) const {
    for (int i = 1; i < sweeps; ++i) relax_red(), relax_black();
    level.sweep(Defect<Medium, D, Real, RedSource>{{links(red)}, red_b, x[red], x[black], defect});
    correct(defect, x[red]);
    level.wrap(red, x[red]);
    for (int i = 1; i < sweeps; ++i) relax_black(), relax_red();
  }

  [[nodiscard]] Links<Medium, D, Real> links(int color) const { return level.template links<D, Real>(color); }
};

/// One sweep in place of two doubles the iterations on a box, and a third saves none.
inline constexpr int smoothing_sweeps = 2;

}  // namespace tailrace::poisson
