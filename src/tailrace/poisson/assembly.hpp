// From a Problem to a board and back. For files under KERNELS in CMake.
#pragma once

#include <cmath>

#include "tailrace/poisson/level.hpp"
#include "tailrace/poisson/survey.hpp"
#include "tailrace/poisson/sweeps.hpp"

namespace tailrace::poisson {

/// A board and this rank's cells of the problem, which lack its seams.
template <class Medium>
struct Placed {
  using Stored = typename Medium::Stored;
  Board board;
  Extent cells;
  Metric<double> metric;
  Pair<Stored*> medium;
  double reference;  ///< what the unknowns are counted from

  template <class T>
  [[nodiscard]] KERNEL T& in(Pair<T*> values, Cell c) const {
    return values[Board::color(c)][board.at(c)];
  }
  [[nodiscard]] KERNEL Stored stored([[maybe_unused]] Cell c) const {
    if constexpr (Medium::stores) return in(medium, c);
    return 1;
  }
  [[nodiscard]] KERNEL bool is_fixed(Cell c) const { return std::signbit(stored(c)); }
  [[nodiscard]] KERNEL double conductivity(Cell c) const { return Medium::conductivity(stored(c)); }
};

/// b = f × volume; a fixed cell keeps its value there.
template <class Medium>
struct LoadCells : Placed<Medium> {
  Values source, conductivity, fixed;
  double source_scale, conductivity_scale;
  Pair<double*> b;

  KERNEL void operator()(Cell c) const {
    const std::int64_t i = this->cells.index(c);
    double value = source[i] * source_scale;
    if constexpr (Medium::stores) {
      const double k = conductivity[i] * conductivity_scale, held = fixed[i];
      const bool is_fixed = held >= -infinity;
      this->in(this->medium, c) = is_fixed ? -Medium::store(k) : Medium::store(k);
      value = is_fixed ? held : k > 0 ? value : 0;
    }
    this->in(b, c) = value;
  }
};

/// A seam takes the harmonic mean of the cells that it joins, and any other ghost the k of the cell inside it.
template <class Medium>
struct LoadGhosts : Placed<Medium> {
  Face face;
  int side;
  bool periodic;
  Pair<double*> b;

  KERNEL void operator()(Cell in_box) const {
    const Cell c = face.cell(in_box);
    if (!periodic) {
      this->in(this->medium, this->board.beyond(c, side)) = -std::fabs(this->stored(c));
      this->in(b, this->board.beyond(c, side)) = this->reference;
    } else if (c[face.axis] == this->cells[face.axis]) {
      const double before = this->conductivity(this->board.beyond(c, side - 1)),
                   after = this->conductivity(this->board.beyond(c, side));
      this->in(this->medium, c) = Medium::store(over_diagonal(2 * before * after, before + after));
    }
  }
};

/// Through a side's face flows area × (flux + k (slope − closeness × u)).
template <class Medium>
struct SideRule : Placed<Medium> {
  Face face;
  double flux, slope, closeness;

  [[nodiscard]] KERNEL double inflow(Cell c, double u) const {
    const double k = this->conductivity(c);
    const double area =
        this->metric.width_of(face.along, c[face.along]) * this->metric.width_of(face.across, c[face.across]);
    return k > 0 ? area * (flux + k * (slope - closeness * u)) : 0;
  }
};

template <class Medium>
struct LoadSide : SideRule<Medium> {
  Pair<double*> b;
  KERNEL void operator()(Cell in_box) const {
    const Cell c = this->face.cell(in_box);
    if (!this->is_fixed(c)) this->in(b, c) += this->inflow(c, 0);
  }
};

/// b += Σ w (value − reference) over the fixed neighbours. The ghosts hold the reference, and so add nothing.
template <class Medium, int D>
struct LoadFixed : OverLinks<Medium, D, double> {
  const double* neighbors;
  double reference;
  double* b;

  template <class Shared>
  [[nodiscard]] KERNEL double read(const Shared& r, int i) const {
    Weights<double, D> w = this->links.weights(r, i);
    UNROLLED
    for (int side = 0; side < 2 * D; ++side)
      w.of[side] *= this->links.beside(this->links.other, r, i, side) < 0 ? 1 : 0;
    return b[r.at + i] - this->links.outflow(w, reference, neighbors, r, i);
  }
  KERNEL void write(const Row& r, int i, double value) const { b[r.at + i] = value; }
};

template <class Medium>
struct Unload : Placed<Medium> {
  Pair<double*> b, u;
  double* solution;

  KERNEL void operator()(Cell c) const {
    solution[this->cells.index(c)] = this->is_fixed(c)           ? this->in(b, c)
                                     : this->conductivity(c) > 0 ? this->in(u, c) + this->reference
                                                                 : no_value;
  }
};

template <class Medium>
struct MeasureSide : SideRule<Medium> {
  Pair<double*> b, unknowns;
  bool cut;  ///< periodic, between two ranks

  [[nodiscard]] KERNEL double value(Cell c) const {
    return this->is_fixed(c) ? this->in(b, c) - this->reference : this->in(unknowns, c);
  }

  KERNEL double operator()(Cell in_box) const {
    const Cell c = this->face.cell(in_box);
    const double u = value(c);
    const int axis = this->face.axis;
    if (!cut && !this->board.periodic[axis]) return this->inflow(c, u);
    Cell other = c;
    other[axis] = cut ? -1 : this->cells[axis] - 1 - c[axis];
    const double k = this->conductivity(c), beyond = this->conductivity(other);
    if (k == 0 || beyond == 0) return 0;
    const double width = this->metric.width_of(axis, 0), reach = cut ? 1 / this->metric.closeness[axis][0] : width;
    return this->metric.volume(c) / (width * reach) * 2 * k * beyond / (k + beyond) * (value(other) - u);
  }
};

/// The equations are in units of the least spacing and the largest conductivity.
template <class Medium>
class Assembly {
 public:
  Assembly(Level<Medium>& level, const Problem& problem, const Survey& survey)
      : level_(level),
        placed_{level.board, problem.parts().size(), level.exact.metric(), level.medium.data(),
                reference_level(problem, survey)},
        sides_(problem.sides),
        length_(unit_length(problem)),
        conductivity_(survey.most_conductivity) {}

  /// What an amount in b is in the problem's units.
  [[nodiscard]] double amount_unit() const { return conductivity_ * length_; }

  [[nodiscard]] double reference() const { return placed_.reference; }

  /// The most that a side adds to the b of a cell, per volume, with that cell's k at its largest.
  [[nodiscard]] double largest_inflow() const {
    double most = 0;
    for (int side = 0; side < side::count; ++side)
      most = std::max(most, std::abs(rule(side).flux + rule(side).slope) / level_.axes[side / 2].widths.front());
    return most;
  }

  template <int D>
  [[nodiscard]] Colors<double> load(const Problem& p, const Survey& survey) {
    Colors<double> b = level_.template make_colors<double>();
    const double volume = p.spacing.x * p.spacing.y * p.spacing.z;
    for_each(level_.device, placed_.cells,
             LoadCells<Medium>{placed_, p.source, p.conductivity, p.fixed, volume / amount_unit(), 1 / conductivity_,
                               b.data()});
    if constexpr (Medium::stores) load_ghosts(2 * D, b.data());
    for (int side = 0; side < side::count; ++side) {
      if (sides_[side] == Side{} || sides_[side].kind == Side::Kind::periodic || !level_.axes.reaches(side)) continue;
      for_each(level_.device, Face(placed_.cells, side).box(placed_.cells), LoadSide<Medium>{rule(side), b.data()});
    }
    if constexpr (Medium::stores) {
      for (int color = red; color <= black && survey.fixed > 0; ++color) {
        level_.wrap(1 - color, b[1 - color].data());
        level_.sweep(LoadFixed<Medium, D>{
            {level_.template links<D, double>(color)}, b[1 - color].data(), placed_.reference, b[color].data()});
      }
    }
    return b;
  }

  [[nodiscard]] Buffer<double> unload(Pair<double*> b, Pair<double*> u, PerSide<double>& inflow) const {
    const Extent n = placed_.cells;
    Buffer<double> solution(level_.device, n.count());
    for_each(level_.device, n, Unload<Medium>{placed_, b, u, solution.data()});
    for (int side = 0; side < side::count; ++side) {
      const bool cut = level_.axes.is_cut(side);
      const bool measured = sides_[side] != Side{} && level_.axes.reaches(side) && (!cut || side % 2 == 0);
      const MeasureSide<Medium> kernel{rule(side), b, u, cut};
      inflow[side] = measured ? amount_unit() * reduce(level_.device, Face(n, side).box(n), kernel) : 0;
    }
    level_.axes.ranks().add_up(std::span<double>(inflow));
    const int axis = level_.axes.slabs.axis(), low = 2 * axis;
    if (level_.axes[axis].periodic) inflow[low + 1] = -inflow[low];
    return solution;
  }

 private:
  /// Seams come first, for the ghosts beside them. One between two ranks needs the other's cells and seams.
  void load_ghosts(int sides, Pair<double*> b) {
    const auto wrap_medium = [&] {
      for (const int color : {red, black}) level_.wrap(color, level_.medium[color].data());
    };
    const Axes& axes = level_.axes;
    for (const bool periodic : {true, false}) {
      for (int side = 0; side < sides; ++side) {
        if (axes[side / 2].periodic != periodic) continue;
        if (periodic && side == 2 * axes.slabs.axis()) wrap_medium();
        const Face face(level_.board.cells, side);
        if (axes.reaches(side))
          for_each(level_.device, face.box(level_.board.cells), LoadGhosts<Medium>{placed_, face, side, periodic, b});
      }
    }
    wrap_medium();
  }

  [[nodiscard]] SideRule<Medium> rule(int index) const {
    const Side& side = sides_[index];
    SideRule<Medium> made{placed_, Face(placed_.cells, index), 0, 0, 0};
    if (side.kind == Side::Kind::flux) made.flux = side.c * length_ / conductivity_;
    if (side.kind == Side::Kind::robin) {
      const double reach = side.b / length_ + side.a * level_.axes[index / 2].widths.front() / 2;
      made.slope = (side.c - side.a * placed_.reference) / reach, made.closeness = side.a / reach;
    }
    return made;
  }

  Level<Medium>& level_;
  Placed<Medium> placed_;
  PerSide<Side> sides_;
  double length_, conductivity_;
};

}  // namespace tailrace::poisson
