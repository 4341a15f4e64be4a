#pragma once

#include "tailrace/base/list.hpp"
#include "tailrace/flow/collisions/bgk.hpp"
#include "tailrace/flow/collisions/cumulant.hpp"
#include "tailrace/flow/collisions/filtered.hpp"
#include "tailrace/flow/collisions/regularized.hpp"
#include "tailrace/flow/collisions/trt.hpp"

namespace tailrace::flow {

/// Each has a `name`, says which lattices it `works_on`, and can `collide(populations, tau)`.
using Collisions = List<Bgk, Trt, Filtered, Regularized, Cumulant>;

/// Calls `visitor` with the collision at `index` in Collisions, if that works on `Lattice`.
template <class Lattice, class Visitor, class... Collision>
KERNEL void visit_collision(int index, Visitor visitor, List<Collision...> /*list*/) {
  const auto offer = [&](auto collision) __attribute__((always_inline)) {
    if constexpr (decltype(collision)::template works_on<Lattice>) {
      if (index == 0) visitor(collision);
    }
    --index;
  };
  (offer(Collision{}), ...);
}

}  // namespace tailrace::flow
