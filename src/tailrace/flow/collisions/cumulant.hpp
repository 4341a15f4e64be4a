#pragma once

#include <string_view>

#include "tailrace/flow/collisions/fluxes.hpp"

namespace tailrace::flow {

/// The cumulant collision (Geier, Schönherr, Pasquali & Krafczyk 2015), with every rate but that of shear set to 1.
/// All cumulants above the second order then leave as zero, which are those of a Gaussian: the central moments follow
/// from the covariance alone, and no forward transform is needed. Like the populations, they are offsets from rest.
struct Cumulant {
  static constexpr std::string_view name = "cumulant";
  template <class Lattice>
  static constexpr bool works_on = Lattice::complete;

  static constexpr double theta = sound_speed_squared;

  /// The covariance after the collision, less θ on the diagonal. The lattice has no moment aaa, and the terms in
  /// u_a² ∂u_a/∂x_a make up for that.
  template <class Lattice, class T>
  KERNEL static Tensor<Lattice, T> relaxed(const Moments<Lattice, T>& m, Fluxes<Lattice, T>& fluxes, T rate) {
    constexpr int d = Lattice::dimensions;
    const T bulk = mul_add(T(1.0 / d), fluxes.trace, T(-theta) * m.excess_density);
    T repair[d], mean_repair = empty_sum<T>();
    UNROLLED
    for (int a = 0; a < d; ++a) {
      repair[a] = (T(4.5) * fluxes.velocity[a] * fluxes.velocity[a]) * mul_add(rate, fluxes.shear(a, a), bulk);
      mean_repair = add_multiple(mean_repair, 1.0 / d, repair[a]);
    }
    Tensor<Lattice, T> s;
    UNROLLED
    for (int a = 0; a < d; ++a) {
      const T added = mul_add(mul_add(T(-0.5), rate, T(1)), repair[a] - mean_repair, T(0.5) * mean_repair);
      s(a, a) = mul_add(T(1) - rate, fluxes.shear(a, a), added) * m.inverse_density;
      UNROLLED
      for (int b = 0; b < a; ++b) s(a, b) = ((T(1) - rate) * m.inverse_density) * fluxes.shear(a, b);
    }
    return s;
  }

  /// Where the moment of order n along an axis is kept, until it gives way to the population of velocity n − 1.
  template <class Lattice>
  KERNEL static constexpr int slot(Cell order) {
    return Lattice::direction({order.x - 1, order.y - 1, Lattice::dimensions == 3 ? order.z - 1 : 0});
  }

  /// The central moments of a Gaussian, by Isserlis's theorem.
  template <class Lattice, class T>
  KERNEL static void set_moments(Populations<Lattice, T>& k, T excess_density, Tensor<Lattice, T>& s) {
    constexpr int d = Lattice::dimensions;
    const T density = T(1) + excess_density;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) k[i] = empty_sum<T>();
    k[slot<Lattice>({})] = excess_density;
    UNROLLED
    for (int a = 0; a < d; ++a) {
      Cell order;
      order[a] = 2;
      k[slot<Lattice>(order)] = mul_add(density, s(a, a), T(theta) * excess_density);
      UNROLLED
      for (int b = 0; b < a; ++b) {
        order = {};
        order[a] = order[b] = 2;
        const T squares = mul_add(s(a, b) + s(a, b), s(a, b), mul_add(T(theta) + s(a, a), s(b, b), T(theta) * s(a, a)));
        k[slot<Lattice>(order)] = mul_add(density, squares, T(theta * theta) * excess_density);
        order[a] = order[b] = 1;
        k[slot<Lattice>(order)] = density * s(a, b);
        if constexpr (d == 3) {
          const int c = 3 - a - b;
          order[c] = 2;
          k[slot<Lattice>(order)] = density * mul_add(T(theta) + s(c, c), s(a, b), (s(a, c) + s(a, c)) * s(b, c));
        }
      }
    }
    if constexpr (d == 3) {
      const T mixed = mul_add(s(0, 1), k[slot<Lattice>({1, 1, 2})], s(0, 2) * k[slot<Lattice>({1, 2, 1})]);
      const T even = mul_add(T(theta) + s(0, 0), k[slot<Lattice>({0, 2, 2})], T(theta * theta) * s(0, 0));
      k[slot<Lattice>({2, 2, 2})] = mul_add(T(2), mixed, even);
    }
  }

  /// What a line of moments along `axis` sums to in fluid at rest, where the earlier axes already hold populations.
  template <class Lattice>
  KERNEL static constexpr double rest_sum(Cell order, int axis) {
    double sum = 1;
    UNROLLED
    for (int a = 0; a < Lattice::dimensions; ++a) {
      if (a < axis) sum *= order[a] == 1 ? 2.0 / 3 : 1.0 / 6;
      if (a > axis) sum *= order[a] == 0 ? 1 : order[a] == 1 ? 0 : theta;
    }
    return sum;
  }

  template <class Lattice, class T>
  KERNEL static void collide(Populations<Lattice, T>& f, T tau) {
    const Moments m(f);
    Fluxes fluxes(m);
    Tensor<Lattice, T> covariance = relaxed(m, fluxes, reciprocal(tau));
    set_moments(f, m.excess_density, covariance);

    // Back to populations, one axis at a time.
    UNROLLED
    for (int axis = 0; axis < Lattice::dimensions; ++axis) {
      UNROLLED
      for (int line = 0; line < Lattice::q / 3; ++line) {
        Cell order{axis == 0 ? 0 : line % 3, axis == 0 ? line % 3 : axis == 1 ? 0 : line / 3, axis == 2 ? 0 : line / 3};
        T& zeroth = f[slot<Lattice>(order)];
        order[axis] = 1;
        T& first = f[slot<Lattice>(order)];
        order[axis] = 2;
        T& second = f[slot<Lattice>(order)];
        const T u = fluxes.velocity[axis];
        const T flow = mul_add(add_multiple(zeroth, rest_sum<Lattice>(order, axis), T(1)), u, first);
        const T flux = mul_add(u, flow + first, second);
        first = zeroth - flux;
        zeroth = mul_add(T(-0.5), flow, T(0.5) * flux);
        second = mul_add(T(0.5), flow, T(0.5) * flux);
      }
    }
  }
};

}  // namespace tailrace::flow
