// The kernels of BiCGStab, in single or double precision, preconditioned by an incomplete factorisation that changes
// only the diagonal. With each row divided by that diagonal, A = (I + L) + (I + U) + K for a diagonal K, and the method
// runs on (I + L)⁻¹ A (I + U)⁻¹. A product with that matrix is one backward and one forward sweep (Eisenstat 1981):
//
//   w = (I + U)⁻¹ u,   y = w + (I + L)⁻¹ (u + K w).
//
// So it reads each entry once, and every update of a vector rides on one of the sweeps. On several ranks the
// factors are those of the whole matrix: a sweep goes in phases, and w passes to the ghosts between them.
#pragma once

#include "tailrace/species/assembly.hpp"

namespace tailrace::species {

template <class Real>
struct Krylov {
  Pattern pattern;
  int stride;
  Real *lower, *upper, *excess;  ///< L, U and K
  Real *x, *r, *r0, *p, *v, *t, *w;
  const Real *alpha, *omega, *beta;  ///< for each species

  /// w = u − U w, or with `forward` u − L w, in one cell.
  template <bool Forward, int N, class T>
  KERNEL void substitute(Slice<N, T> at, int cell, Pack<T, N> u) const {
    const int* starts = Forward ? pattern.lower_starts : pattern.upper_starts;
    for (int i = starts[cell], end = starts[cell + 1]; i < end; ++i)
      u -= at(Forward ? lower : upper, i) * at(w, (Forward ? pattern.lower : pattern.upper)[i]);
    at.put(w, cell, u);
  }
};

/// Factorises, and starts r and r₀ from the residual of `values`, which is formed in double precision and then scaled.
template <class Faces, class Real>
struct Factorize {
  static constexpr Order order = Order::forward;
  static constexpr int sums = 1;  ///< Σ|b − A Y|
  using Sum = double;
  Systems<Faces> systems;
  Krylov<Real> k;
  const double *values, *scales;
  /// The share of the dropped diffusive entries that goes to the diagonal, which helps smooth errors (Gustafsson 1978).
  double lumping;
  /// A pivot is at least this many times its row's positive entries, which central schemes make, or the sweeps would
  /// grow.
  double firmness;

  KERNEL void expect(int cell, int first) const {
    systems.expect(cell, first, values);
    for (int i = k.pattern.lower_starts[cell]; i < k.pattern.lower_starts[cell + 1]; ++i) {
      const int other = k.pattern.lower[i];
      prefetch(k.r, other, k.stride, first), prefetch(k.t, other, k.stride, first),
          prefetch(k.v, other, k.stride, first);
    }
  }

  template <int N>
  KERNEL void run(int cell, int first, Values<N>* sum) const {
    const Slice<N> at{k.stride, first};
    const Faces& faces = systems.faces;
    const Range links = faces.links(cell), lower{k.pattern.lower_starts[cell], k.pattern.lower_starts[cell + 1]};
    const Range upper{k.pattern.upper_starts[cell], k.pattern.upper_starts[cell + 1]};
    const Values<N> own_gamma = systems.gamma(at, cell), y = at(values, cell);
    Values<N> diagonal = at(systems.diagonal, cell), residual = at(systems.right_side, cell) - diagonal * y;
    Values<N> lost = 0, swept = 0, size = 0, upper_sum = 0, lower_sum = 0;

    // Until the iteration starts, t holds 1 over each pivot, and v each row's sum of U.
    int link = links.begin;
    for (int i = lower.begin; i < lower.end; ++i, ++link) {
      const int neighbor = faces.neighbor(link);
      const Values<N> entry = systems.entry(at, link, own_gamma);
      const Values<N> mirrored = entry - (systems.carried[link] + systems.kept[link]);
      residual -= entry * at(values, neighbor), size += magnitude(entry), swept += entry * at(k.r, neighbor);
      const Values<N> back = mirrored * at(k.t, neighbor), symmetric = smaller(larger(entry, mirrored), 0);
      lost += entry * back + lumping * symmetric * (at(k.v, neighbor) - back);
      at.put(k.lower, i, entry), lower_sum += entry;
    }
    for (int i = upper.begin; link < links.end; ++i, ++link) {
      const Values<N> entry = systems.entry(at, link, own_gamma);
      residual -= entry * at(values, faces.neighbor(link));
      if (i < upper.end) {
        at.put(k.upper, i, entry), size += magnitude(entry), upper_sum += entry;
      } else {
        diagonal += entry;
      }
    }
    // Any pivot gives the right answer; one near 0 would only be slow to.
    const Values<N> pivot = larger(diagonal - lost, 0.01 * size + firmness * 0.5 * (size + upper_sum + lower_sum)),
                    inverse = 1 / if_less(0, pivot, pivot, 1);
    for (int i = lower.begin; i < lower.end; ++i) at.put(k.lower, i, inverse * at(k.lower, i));
    for (int i = upper.begin; i < upper.end; ++i) at.put(k.upper, i, inverse * at(k.upper, i));
    const Values<N> r = inverse * (at(scales, 0) * residual - swept);
    at.put(k.t, cell, inverse), at.put(k.v, cell, inverse * upper_sum), at.put(k.excess, cell, diagonal * inverse - 2);
    at.put(k.r, cell, r), at.put(k.r0, cell, r);
    sum[0] += magnitude(residual);
  }
};

/// x += α p + ω r; r −= ω t; p = r + β (p − ω v); w = (I + U)⁻¹ p.
template <class Real>
struct Turn {
  static constexpr Order order = Order::backward;
  static constexpr int sums = 0;
  using Sum = Real;
  Krylov<Real> k;
  bool start;

  template <int N>
  KERNEL void run(int cell, int first, Pack<Real, N>* /*sums*/) const {
    const Slice<N, Real> at{k.stride, first};
    Pack<Real, N> r = at(k.r, cell), p = r, x = 0;
    if (!start) {
      const Pack<Real, N> omega = at(k.omega, 0);
      p = at(k.p, cell);
      x = at(k.x, cell) + at(k.alpha, 0) * p + omega * r;
      r -= omega * at(k.t, cell);
      p = r + at(k.beta, 0) * (p - omega * at(k.v, cell));
    }
    k.template substitute<false>(at, cell, p);
    at.put(k.x, cell, x), at.put(k.r, cell, r), at.put(k.p, cell, p);
  }
};

/// r −= α v; w = (I + U)⁻¹ r.
template <class Real>
struct Halve {
  static constexpr Order order = Order::backward;
  static constexpr int sums = 0;
  using Sum = Real;
  Krylov<Real> k;

  template <int N>
  KERNEL void run(int cell, int first, Pack<Real, N>* /*sums*/) const {
    const Slice<N, Real> at{k.stride, first};
    const Pack<Real, N> r = at(k.r, cell) - at(k.alpha, 0) * at(k.v, cell);
    k.template substitute<false>(at, cell, r);
    at.put(k.r, cell, r);
  }
};

/// y = w + (I + L)⁻¹ (u + K w), and the sums of linalg::Products.
template <class Real>
struct Multiply {
  static constexpr Order order = Order::forward;
  static constexpr int sums = 5;
  using Sum = Real;
  Krylov<Real> k;
  const Real* u;
  Real* y;

  template <int N>
  KERNEL void run(int cell, int first, Pack<Real, N>* sum) const {
    const Slice<N, Real> at{k.stride, first};
    const Pack<Real, N> w = at(k.w, cell), r = at(k.r, cell), r0 = at(k.r0, cell);
    k.template substitute<true>(at, cell, at(u, cell) + at(k.excess, cell) * w);
    const Pack<Real, N> product = w + at(k.w, cell);
    at.put(y, cell, product);
    sum[0] += r0 * product, sum[1] += product * product, sum[2] += r * product, sum[3] += r * r, sum[4] += r0 * r;
  }
};

/// Y += (I + U)⁻¹ (x + α p + ω r), times a factor for each species. Where that is 0, Y stays whatever the rest holds.
template <class Real>
struct Correct {
  static constexpr Order order = Order::backward;
  static constexpr int sums = 0;
  using Sum = Real;
  Krylov<Real> k;
  const double* factors;
  double* values;

  template <int N>
  KERNEL void run(int cell, int first, Pack<Real, N>* /*sums*/) const {
    const Slice<N, Real> at{k.stride, first};
    const Slice<N> wide{k.stride, first};
    const Values<N> y = wide(values, cell), factor = wide(factors, 0);
    k.template substitute<false>(at, cell,
                                 at(k.x, cell) + at(k.alpha, 0) * at(k.p, cell) + at(k.omega, 0) * at(k.r, cell));
    wide.put(values, cell, if_less(0, factor, y + factor * wide(k.w, cell), y));
  }
};

}  // namespace tailrace::species
