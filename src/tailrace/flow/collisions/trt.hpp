#pragma once

#include <string_view>

#include "tailrace/flow/collisions/relax.hpp"

namespace tailrace::flow {

/// Two relaxation times (Ginzburg, Verhaeghe & d'Humières 2008), tied by Λ = (τ − ½)(τ_odd − ½).
struct Trt {
  static constexpr std::string_view name = "trt";
  template <class Lattice>
  static constexpr bool works_on = true;
  /// This Λ puts a bounce-back wall exactly half-way in Poiseuille flow, at any viscosity.
  static constexpr double magic = 3.0 / 16;

  template <class Lattice, class T>
  KERNEL static void collide(Populations<Lattice, T>& f, T tau) {
    relax_pairs(f, Moments(f), tau, mul_add(T(magic), reciprocal(tau - T(0.5)), T(0.5)));
  }
};

}  // namespace tailrace::flow
