// The fields as kernels see them, and the operators that several kernels share.
#pragma once

#include <cstddef>

#include "tailrace/compute/pack.hpp"
#include "tailrace/species/faces.hpp"
#include "tailrace/species/settings.hpp"

namespace tailrace::species {

/// One value of each of N species.
template <int N>
using Values = Pack<double, N>;

/// Picks N species, from `first` on, out of arrays that hold `stride` of them for each cell, side or link.
template <int N, class T = double>
struct Slice {
  int stride, first;

  template <class Stored>
  [[nodiscard]] KERNEL Pack<T, N> operator()(const Stored* array, int index) const {
    return Pack<T, N>::load(array + offset(index));
  }
  template <class Stored>
  KERNEL void put(Stored* array, int index, Pack<T, N> values) const {
    values.store(array + offset(index));
  }
  [[nodiscard]] KERNEL std::ptrdiff_t offset(int index) const {
    return N == 1 && stride == 1 ? index : std::ptrdiff_t{index} * stride + first;
  }
};

/// One vector of each of N species.
template <int N>
struct Vectors {
  Values<N> x = 0, y = 0, z = 0;

  KERNEL void add(Values<N> factor, Vec3 v) { x += factor * v.x, y += factor * v.y, z += factor * v.z; }
  [[nodiscard]] KERNEL Values<N> along(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  [[nodiscard]] KERNEL Vec3 weighted_sum(Values<N> weights) const {
    return {sum_of(weights * x), sum_of(weights * y), sum_of(weights * z)};
  }
};

template <class T>
struct OnMesh {
  T *cells, *sides;
};

/// Species that lie side by side. The solved ones are one group, and the inert one is another.
struct Group {
  int stride;
  OnMesh<double> values, diffusivity, enthalpy;  ///< Y, ρD and h; h may be null
  double *fraction, *given, *slope;              ///< for each side, as in Condition
  Condition::Kind* kinds;
  double* gradients;  ///< for each cell x, y and z; null unless a scheme needs those of neighbours

  template <int N>
  [[nodiscard]] KERNEL Vectors<N> gradient(Slice<N> at, int cell) const {
    const double* x = gradients + 2 * std::ptrdiff_t{cell} * stride;
    return {at(x, cell), at(x + stride, cell), at(x + 2 * std::ptrdiff_t{stride}, cell)};
  }
};

/// On a side, Y = a·Y in the cell + b, and its outward gradient is c·Y in the cell + e.
template <int N>
struct SideRule {
  Values<N> a, b, c, e;

  KERNEL SideRule(const Group& group, Slice<N> at, int side, double closeness) {
    const Values<N> f = at(group.fraction, side), held = f * at(group.given, side);
    a = 1 - f;
    const Values<N> slope = a * at(group.slope, side);
    b = held + slope / closeness, c = -f * closeness, e = held * closeness + slope;
  }
};

/// The flux through a link is stored outwards. Where it is 0, its sign bit is set unless the cell owns the face.
/// This is the weight of the own cell's value: 1 or 0.
KERNEL double upwind_weight(double flux) { return 0.5 + ::copysign(0.5, flux); }

/// Whose gradient a scheme follows: where the flux is 0, OpenFOAM takes that of the face's neighbour.
KERNEL bool takes_own_gradient(double flux) { return flux > 0 || (flux == 0 && upwind_weight(flux) == 0); }

struct Nothing {
  template <class... Arguments>
  KERNEL void operator()(Arguments... /*ignored*/) const {}
};

/// (Σ ⟨Y⟩ S + Σ Y_b S)/V. On its way it calls `also(link, Y beyond − Y here)`.
template <class Faces, int N, class Also = Nothing>
KERNEL Vectors<N> gauss_gradient(const Faces& faces, const Group& group, Slice<N> at, int cell, Also also = {}) {
  const Values<N> own = at(group.values.cells, cell);
  Vectors<N> sum;
  for (auto [link, end] = faces.links(cell); link < end; ++link) {
    const Values<N> other = at(group.values.cells, faces.neighbor(link)), rise = other - own;
    sum.add(other - faces.weight(link) * rise, faces.area(link));
    also(link, rise);
  }
  for (auto [side, end] = faces.sides(cell); side < end; ++side)
    sum.add(at(group.values.sides, side), faces.side(side).area * faces.side(side).normal);
  const double per_volume = 1 / faces.volume(cell);
  return {sum.x * per_volume, sum.y * per_volume, sum.z * per_volume};
}

/// The cell's gradient, with its normal part replaced by the side's own.
template <class Faces, int N>
KERNEL Vectors<N> side_gradient(const Faces& faces, int side, const Vectors<N>& in_cell, Values<N> outward) {
  const mesh::Rotation turn = faces.turn(side);
  Vectors<N> result{in_cell.along(turn.rows[0]), in_cell.along(turn.rows[1]), in_cell.along(turn.rows[2])};
  result.add(outward - result.along(faces.side(side).normal), faces.side(side).normal);
  return result;
}

/// What S·∇Y lacks on a non-orthogonal link if it is taken as conductance × `rise`.
template <class Faces, int N>
KERNEL Values<N> non_orthogonal_part(const Faces& faces, const Group& group, Slice<N> at, int cell, int link,
                                     Values<N> rise, double limit) {
  const Vec3 k = faces.correction(link);
  const Values<N> other = group.gradient(at, faces.neighbor(link)).along(faces.beyond(link, k));
  const Values<N> part = faces.weight(link) * (group.gradient(at, cell).along(k) - other) + other;
  if (limit == 1) return part;
  const double faint = 1e-15 * ::sqrt(dot(faces.area(link), faces.area(link))) + 1e-300;
  return part * smaller(limit * faces.conductance(link) * magnitude(rise) / ((1 - limit) * magnitude(part) + faint), 1);
}

/// phiUc = ⟨J⟩·S, where J is `own` in the link's cell.
template <class Faces>
KERNEL double correction_flux(const Faces& faces, const Vec3* j, Vec3 own, int link) {
  const Vec3& area = faces.area(link);
  const Vec3& beyond = j[faces.neighbor(link)];
  const double other = faces.turned(link) ? dot(beyond, faces.beyond(link, area)) : dot(beyond, area);
  return faces.weight(link) * (dot(own, area) - other) + other;
}

}  // namespace tailrace::species
