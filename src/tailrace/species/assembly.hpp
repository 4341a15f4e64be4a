// The systems A Y = b of the solved species, and the kernels that fill them.
#pragma once

#include "tailrace/compute/sweep.hpp"
#include "tailrace/species/operators.hpp"

namespace tailrace::species {

/// Entries off the diagonal are not stored: convection's share is the same for all species, and diffusion's follows
/// from Γ = ρD + μt/Sct in the two cells.
template <class Faces>
struct Systems {
  Faces faces;
  int stride;
  const double *diffusivity, *eddy;  ///< ρD of each species, and μt/Sct
  double *kept, *carried;  ///< for each link, the parts of the flux that take this cell's value and the other's
  double *diagonal, *right_side;

  template <int N>
  [[nodiscard]] KERNEL Values<N> gamma(Slice<N> at, int cell) const {
    return at(diffusivity, cell) + eddy[cell];
  }
  /// Prefetches Γ and Y of a cell's neighbours.
  KERNEL void expect(int cell, int first, const double* values) const {
    for (auto [link, end] = faces.links(cell); link < end; ++link) {
      const int other = faces.neighbor(link);
      prefetch(diffusivity, other, stride, first), prefetch(values, other, stride, first), prefetch(eddy, other);
    }
  }
  /// ⟨Γ⟩, given Γ in the link's own cell.
  template <int N>
  [[nodiscard]] KERNEL Values<N> gamma_on(Slice<N> at, int link, Values<N> own) const {
    const Values<N> other = gamma(at, faces.neighbor(link));
    return faces.weight(link) * (own - other) + other;
  }
  template <int N>
  [[nodiscard]] KERNEL Values<N> entry(Slice<N> at, int link, Values<N> own_gamma) const {
    return carried[link] - gamma_on(at, link, own_gamma) * faces.conductance(link);
  }
};

/// ∂(ρY)/∂t = now·ρY − before·(ρY)ⁿ + earlier·(ρY)ⁿ⁻¹.
struct TimeDerivative {
  double now = 0, before = 0, earlier = 0;
  const double *density, *density_before, *density_earlier, *values_before, *values_earlier;
};

/// Σ Y, for the mean that OpenFOAM's norm needs.
struct AddValues {
  static constexpr Order order = Order::any;
  static constexpr int sums = 1;
  using Sum = double;
  int stride;
  const double* values;

  template <int N>
  KERNEL void run(int cell, int first, Values<N>* sum) const {
    sum[0] += Slice<N>{stride, first}(values, cell);
  }
};

/// Fills a row of each system, and measures how the latest values miss it. Moves 4 values a cell and species, and 8.5 a
/// link.
template <class Faces>
struct Assemble {
  static constexpr bool heavy = true;
  static constexpr Order order = Order::any;
  enum Total : std::uint8_t { residual, spread, size, diagonal_size, sums };
  using Sum = double;

  Systems<Faces> systems;
  Group solved;
  OnMesh<const double> flux;  ///< on links and sides
  const double* eddy_sides;
  OnMesh<const Vec3> diffusive_flux;  ///< J; null for independent scalars
  const double* limited_weights;
  TimeDerivative time;
  const double* source;  ///< in kg/(m³ s); may be null
  Convection convection;
  double limit;                      ///< of the non-orthogonal correction
  const double *means, *relaxation;  ///< for each species

  template <int N>
  struct Row {
    Values<N> diagonal = 0, right_side = 0;
    Values<N> others = 0, others_size = 0, others_times_y = 0;  ///< sums over the entries off the diagonal
    Values<N> side_slack = 0;                                   ///< Σ |x| − x over what the sides add to the diagonal
    double outflow = 0;
  };

  template <int N>
  KERNEL void run(int cell, int first, Values<N>* sum) const {
    const Slice<N> at{solved.stride, first};
    const Values<N> y = at(solved.values.cells, cell);
    Row<N> row;
    const bool plain = convection.kind == Convection::Kind::upwind && limit == 0 && relaxation == nullptr;
    plain ? add_links<true>(row, at, cell, y) : add_links<false>(row, at, cell, y);
    add_sides(row, at, cell);
    add_volume(row, at, cell);
    if (convection.bounded) row.diagonal -= row.outflow;
    if (relaxation != nullptr) relax(row, y, at(relaxation, 0));
    at.put(systems.diagonal, cell, row.diagonal), at.put(systems.right_side, cell, row.right_side);

    const Values<N> product = row.diagonal * y + row.others_times_y,
                    of_mean = (row.diagonal + row.others) * at(means, 0);
    sum[residual] += magnitude(row.right_side - product);
    sum[spread] += magnitude(product - of_mean) + magnitude(row.right_side - of_mean);
    sum[size] += magnitude(row.diagonal * y) + magnitude(row.right_side);
    sum[diagonal_size] += magnitude(row.diagonal);
  }

  KERNEL void expect(int cell, int first) const {
    systems.expect(cell, first, solved.values.cells);
    for (auto [link, end] = systems.faces.links(cell); link < end && diffusive_flux.cells != nullptr; ++link)
      prefetch(diffusive_flux.cells, systems.faces.neighbor(link));
  }

  /// φ alone picks the upwind side, also for the correction flux. A `Plain` row is upwind, uncorrected and not relaxed.
  template <bool Plain, int N>
  KERNEL void add_links(Row<N>& row, Slice<N> at, int cell, Values<N> y) const {
    const Faces& faces = systems.faces;
    const Values<N> own_gamma = systems.gamma(at, cell);
    const Vec3 j = diffusive_flux.cells != nullptr ? diffusive_flux.cells[cell] : Vec3{};
    Values<N> all_conductance = 0;
    double all_kept = 0, all_carried = 0;
    for (auto [link, end] = faces.links(cell); link < end; ++link) {
      const double given = flux.cells[link];
      const double total =
          diffusive_flux.cells != nullptr ? given + correction_flux(faces, diffusive_flux.cells, j, link) : given;
      const double kept = total * (Plain ? upwind_weight(given) : own_weight(link)), carried = total - kept;
      if (at.first == 0) systems.kept[link] = kept, systems.carried[link] = carried;

      const Values<N> gamma = systems.gamma_on(at, link, own_gamma), conductance = gamma * faces.conductance(link);
      const Values<N> entry = carried - conductance, other = at(solved.values.cells, faces.neighbor(link));
      all_conductance += conductance, all_kept += kept, all_carried += carried;
      row.others_times_y += entry * other;
      if constexpr (!Plain) {
        row.others_size += magnitude(entry);
        if (limit > 0) row.right_side += gamma * non_orthogonal_part(faces, solved, at, cell, link, other - y, limit);
        if (convection.kind == Convection::Kind::linear_upwind) row.right_side -= total * extrapolation(at, cell, link);
      }
    }
    row.diagonal = all_kept + all_conductance, row.others = all_carried - all_conductance,
    row.outflow = all_kept + all_carried;
  }

  [[nodiscard]] KERNEL double own_weight(int link) const {
    if (convection.kind == Convection::Kind::limited) return limited_weights[link];
    return convection.kind == Convection::Kind::linear ? systems.faces.weight(link) : upwind_weight(flux.cells[link]);
  }

  /// From the upwind cell's centre to the face.
  template <int N>
  [[nodiscard]] KERNEL Values<N> extrapolation(Slice<N> at, int cell, int link) const {
    const Faces& faces = systems.faces;
    if (takes_own_gradient(flux.cells[link])) return solved.gradient(at, cell).along(faces.offset(link));
    return solved.gradient(at, faces.neighbor(link)).along(faces.beyond(link, faces.offset(link) - faces.span(link)));
  }

  template <int N>
  KERNEL void add_sides(Row<N>& row, Slice<N> at, int cell) const {
    for (auto [index, end] = systems.faces.sides(cell); index < end; ++index) {
      const Side side = systems.faces.side(index);
      const SideRule<N> rule(solved, at, index, side.closeness);
      const double total =
          flux.sides[index] +
          (diffusive_flux.cells != nullptr ? side.area * dot(diffusive_flux.sides[index], side.normal) : 0);
      const Values<N> gamma = (at(solved.diffusivity.sides, index) + eddy_sides[index]) * side.area;
      const Values<N> own = total * rule.a - gamma * rule.c;
      row.diagonal += own, row.side_slack += magnitude(own) - own, row.outflow += total;
      row.right_side += gamma * rule.e - total * rule.b;
    }
  }

  template <int N>
  KERNEL void add_volume(Row<N>& row, Slice<N> at, int cell) const {
    const double volume = systems.faces.volume(cell);
    if (time.now != 0) {
      row.diagonal += time.now * time.density[cell] * volume;
      row.right_side += time.before * time.density_before[cell] * volume * at(time.values_before, cell);
    }
    if (time.earlier != 0)
      row.right_side -= time.earlier * time.density_earlier[cell] * volume * at(time.values_earlier, cell);
    if (source != nullptr) row.right_side += volume * at(source, cell);
  }

  /// As OpenFOAM does: the diagonal is made dominant and then divided, and the right side makes up for it.
  template <int N>
  KERNEL static void relax(Row<N>& row, Values<N> y, Values<N> factor) {
    const Values<N> dominant = larger(magnitude(row.diagonal + row.side_slack), row.others_size);
    const Values<N> diagonal = if_less(0, factor, dominant / factor, row.diagonal);
    row.right_side += (diagonal - row.diagonal) * y;
    row.diagonal = diagonal;
  }
};

/// Σ|b − A Y|, and the size of the terms in it.
template <class Faces>
struct MeasureResidual {
  static constexpr Order order = Order::any;
  enum Total : std::uint8_t { residual, size, sums };
  using Sum = double;
  Systems<Faces> systems;
  const double* values;

  KERNEL void expect(int cell, int first) const { systems.expect(cell, first, values); }

  template <int N>
  KERNEL void run(int cell, int first, Values<N>* sum) const {
    const Slice<N> at{systems.stride, first};
    const Values<N> own_gamma = systems.gamma(at, cell), right_side = at(systems.right_side, cell);
    Values<N> product = at(systems.diagonal, cell) * at(values, cell);
    sum[size] += magnitude(product) + magnitude(right_side);
    for (auto [link, end] = systems.faces.links(cell); link < end; ++link)
      product += systems.entry(at, link, own_gamma) * at(values, systems.faces.neighbor(link));
    sum[residual] += magnitude(right_side - product);
  }
};

}  // namespace tailrace::species
