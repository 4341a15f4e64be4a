// Maps the neighbourhood of each cell, in one or two arrays, to a value. For files under KERNELS in CMake.
#pragma once

#include "tailrace/compute/launch.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::stencil {

/// The values around a cell: `around(1, 0)` is its neighbour along x.
template <class T>
struct Neighborhood {
  View<const T> values;
  Edges edges;
  Cell center;

  KERNEL T operator()(int dx, int dy = 0, int dz = 0) const {
    return values[resolve(center + Cell{dx, dy, dz}, values.size, edges)];
  }
};

template <class Rule, class T>
struct ApplyToOne {
  Rule rule;
  Edges edges;
  View<const T> in;
  View<T> out;
  KERNEL void operator()(Cell c) const { out[c] = rule(Neighborhood<T>{in, edges, c}); }
};

template <class Rule, class T>
struct ApplyToTwo {
  Rule rule;
  Edges edges;
  View<const T> first, second;
  View<T> out;
  KERNEL void operator()(Cell c) const {
    out[c] = rule(Neighborhood<T>{first, edges, c}, Neighborhood<T>{second, edges, c});
  }
};

/// out = rule(neighbourhood in `in`). The arrays have one size and do not overlap.
template <class Rule, class T>
void apply(const Device& device, const Rule& rule, Edges edges, View<const T> in, View<T> out) {
  for_each(device, out.size, ApplyToOne<Rule, T>{rule, edges, in, out});
}

/// out = rule(neighbourhood in `first`, neighbourhood in `second`).
template <class Rule, class T>
void apply(const Device& device, const Rule& rule, Edges edges, View<const T> first, View<const T> second,
           View<T> out) {
  for_each(device, out.size, ApplyToTwo<Rule, T>{rule, edges, first, second, out});
}

}  // namespace tailrace::stencil
