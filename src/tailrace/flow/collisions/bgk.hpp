#pragma once

#include <string_view>

#include "tailrace/flow/collisions/relax.hpp"

namespace tailrace::flow {

/// Relaxes every population towards equilibrium at one rate (Bhatnagar, Gross & Krook 1954).
struct Bgk {
  static constexpr std::string_view name = "bgk";
  template <class Lattice>
  static constexpr bool works_on = true;

  template <class Lattice, class T>
  KERNEL static void collide(Populations<Lattice, T>& f, T tau) {
    relax_pairs(f, Moments(f), tau, tau);
  }
};

}  // namespace tailrace::flow
