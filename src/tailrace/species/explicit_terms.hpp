// The kernels for what is found from the latest values before a system is assembled.
#pragma once

#include "tailrace/compute/sweep.hpp"
#include "tailrace/species/operators.hpp"

namespace tailrace::species {

/// Stores ∇Y of all species.
template <class Faces>
struct StoreGradients {
  Faces faces;
  Group solved, inert;  ///< the second has a stride of 0 if there is none

  template <int N>
  [[nodiscard]] KERNEL Share<1> part(int cell, int first) const {
    store(solved, Slice<N>{solved.stride, first}, cell);
    return {};
  }
  template <int N>
  KERNEL void finish(int cell, Share<1> /*nothing*/) const {
    if (inert.stride > 0) store(inert, Slice<1>{1, 0}, cell);
  }

  template <int N>
  KERNEL void store(const Group& group, Slice<N> at, int cell) const {
    const Vectors<N> gradient = gauss_gradient(faces, group, at, cell);
    double* x = group.gradients + 2 * std::ptrdiff_t{cell} * group.stride;
    at.put(x, cell, gradient.x), at.put(x + group.stride, cell, gradient.y);
    at.put(x + 2 * std::ptrdiff_t{group.stride}, cell, gradient.z);
  }
};

/// What some species add to the sums of a mixture, in a cell or on a side.
struct MixtureShare : Share<8> {
  template <int N>
  KERNEL static MixtureShare of(const Vectors<N>& gradient, Values<N> y, Values<N> diffusivity, Values<N> enthalpy,
                                Values<N> heating) {
    const Vec3 j = gradient.weighted_sum(diffusivity), carried = gradient.weighted_sum(enthalpy * diffusivity);
    return {{{j.x, j.y, j.z, carried.x, carried.y, carried.z, sum_of(enthalpy * y), sum_of(heating)}}};
  }
  /// J = Σ ρD ∇Y.
  [[nodiscard]] KERNEL Vec3 diffusive_flux() const { return {values[0], values[1], values[2]}; }
  /// hDiffCorrFlux = Σ h ρD ∇Y − (Σ h Y) J.
  [[nodiscard]] KERNEL Vec3 enthalpy_flux() const {
    return Vec3{values[3], values[4], values[5]} - values[6] * diffusive_flux();
  }
  /// V·diffAlphaD = Σ Σ ⟨α h⟩ S·∇Y.
  [[nodiscard]] KERNEL double heating() const { return values[7]; }
};

/// J, hDiffCorrFlux and diffAlphaD, in one pass. Reads 3 values a cell and species, and 5.5 a link.
template <class Faces>
struct MixtureTerms {
  static constexpr bool heavy = true;
  Faces faces;
  Group solved, inert;
  OnMesh<const double> alpha;
  double limit;  ///< of the non-orthogonal correction
  OnMesh<Vec3> diffusive_flux, enthalpy_flux;
  double* heating;

  KERNEL void expect(int cell, int first) const {
    for (auto [link, end] = faces.links(cell); link < end; ++link) {
      const int other = faces.neighbor(link);
      prefetch(solved.values.cells, other, solved.stride, first), prefetch(inert.values.cells, other);
      if (solved.enthalpy.cells == nullptr) continue;
      prefetch(solved.enthalpy.cells, other, solved.stride, first), prefetch(inert.enthalpy.cells, other),
          prefetch(alpha.cells, other);
    }
  }

  template <int N>
  [[nodiscard]] KERNEL MixtureShare part(int cell, int first) const {
    return in_cell(solved, Slice<N>{solved.stride, first}, cell);
  }

  template <int N>
  KERNEL void finish(int cell, MixtureShare total) const {
    total.add(in_cell(inert, Slice<1>{1, 0}, cell));
    diffusive_flux.cells[cell] = total.diffusive_flux();
    enthalpy_flux.cells[cell] = total.enthalpy_flux();
    heating[cell] = total.heating() / faces.volume(cell);
    for (auto [side, end] = faces.sides(cell); side < end; ++side) {
      MixtureShare sum = on_side(inert, Slice<1>{1, 0}, cell, side);
      for (int first = 0; first < solved.stride; first += N)
        sum.add(on_side(solved, Slice<N>{solved.stride, first}, cell, side));
      diffusive_flux.sides[side] = sum.diffusive_flux();
      enthalpy_flux.sides[side] = sum.enthalpy_flux();
    }
  }

  template <int N>
  [[nodiscard]] KERNEL MixtureShare in_cell(const Group& group, Slice<N> at, int cell) const {
    const Values<N> y = at(group.values.cells, cell);
    if (group.enthalpy.cells == nullptr)
      return MixtureShare::of<N>(gradient_in(group, at, cell), y, at(group.diffusivity.cells, cell), 0, 0);

    const Values<N> own = alpha.cells[cell] * at(group.enthalpy.cells, cell);
    const auto on_link = [&](int link) {
      const Values<N> other = alpha.cells[faces.neighbor(link)] * at(group.enthalpy.cells, faces.neighbor(link));
      return faces.weight(link) * (own - other) + other;
    };
    Values<N> sum = 0;
    const Vectors<N> gradient = gauss_gradient(faces, group, at, cell, [&](int link, Values<N> rise) {
      sum += on_link(link) * (faces.conductance(link) * rise);
    });
    for (auto [link, end] = faces.links(cell); link < end && limit > 0; ++link)
      sum += on_link(link) *
             non_orthogonal_part(faces, group, at, cell, link, at(group.values.cells, faces.neighbor(link)) - y, limit);
    for (auto [side, end] = faces.sides(cell); side < end; ++side) {
      const SideRule<N> rule(group, at, side, faces.side(side).closeness);
      sum += alpha.sides[side] * faces.side(side).area * at(group.enthalpy.sides, side) * (rule.c * y + rule.e);
    }
    return MixtureShare::of(gradient, y, at(group.diffusivity.cells, cell), at(group.enthalpy.cells, cell), sum);
  }

  template <int N>
  [[nodiscard]] KERNEL MixtureShare on_side(const Group& group, Slice<N> at, int cell, int side) const {
    const SideRule<N> rule(group, at, side, faces.side(side).closeness);
    const Values<N> outward = rule.c * at(group.values.cells, cell) + rule.e;
    return MixtureShare::of<N>(side_gradient(faces, side, gradient_in(group, at, cell), outward),
                               at(group.values.sides, side), at(group.diffusivity.sides, side),
                               group.enthalpy.cells != nullptr ? at(group.enthalpy.sides, side) : 0, 0);
  }

  template <int N>
  [[nodiscard]] KERNEL Vectors<N> gradient_in(const Group& group, Slice<N> at, int cell) const {
    return group.gradients != nullptr ? group.gradient(at, cell) : gauss_gradient(faces, group, at, cell);
  }
};

/// The weight of the own cell in what a link carries, under the lowest limiter of all species.
template <class Faces>
struct LimitWeights {
  Faces faces;
  Group solved, inert;
  const double* flux;
  Limiter limiter;
  double* weights;

  template <int N>
  [[nodiscard]] KERNEL Share<1> part(int /*cell*/, int /*first*/) const {
    return {};
  }

  template <int N>
  KERNEL void finish(int cell, Share<1> /*nothing*/) const {
    for (auto [link, end] = faces.links(cell); link < end; ++link) {
      Values<N> r = inert.stride > 0 ? ratio(inert, Slice<1>{1, 0}, cell, link)[0] : infinity;
      for (int first = 0; first < solved.stride; first += N)
        r = smaller(r, ratio(solved, Slice<N>{solved.stride, first}, cell, link));
      const double share = limiter(least_of(r));
      weights[link] = share * faces.weight(link) + (1 - share) * upwind_weight(flux[link]);
    }
  }

  /// Lanes that only pad the stride hold zeros, which give the highest ratio there is.
  template <int N>
  [[nodiscard]] KERNEL Values<N> ratio(const Group& group, Slice<N> at, int cell, int link) const {
    const int neighbor = faces.neighbor(link);
    const Values<N> own = at(group.values.cells, cell), other = at(group.values.cells, neighbor);
    const Values<N> predicted = takes_own_gradient(flux[link])
                                    ? group.gradient(at, cell).along(faces.span(link))
                                    : group.gradient(at, neighbor).along(faces.beyond(link, faces.span(link)));
    const double direction = faces.flipped(link) ? -1 : 1;
    const auto r = gradient_ratio<Values<N>>(direction * predicted, direction * (other - own));
    if (!limiter.unit_range || flux[link] == 0) return r;
    const Values<N> upwind = flux[link] > 0 ? own : other, downwind = flux[link] > 0 ? other : own;
    return if_less(upwind, 0, 0, if_less(1, downwind, 0, r));
  }
};

}  // namespace tailrace::species
