// The slow twin of the tuned steppers: one step at a time, one cell at a time, with no halo, tile or ring.
#pragma once

#include <vector>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/surfaces.hpp"

namespace tailrace::test {

template <class Lattice, class Stored>
class PlainLoop {
  using T = Real<Stored>;
  using Populations = flow::Populations<Lattice, T>;

 public:
  PlainLoop(const geometry::Voxels& voxels, const flow::Settings& settings)
      : settings_(settings),
        links_(flow::find_links<Lattice>(voxels, settings)),
        force_(settings.force(0)),
        grid_(voxels.grid()),
        f_(grid_.cells.count()) {
    std::ranges::transform(links_.rules, std::back_inserter(rules_), flow::rounded<T>);
    for (std::int64_t index = 0; index < std::ssize(f_); ++index) {
      flow::State state = settings.initial(grid_.center(grid_.cells.cell(index)));
      state.velocity = state.velocity - 0.5 / (1 + state.excess_density) * force_.vector;
      for (int i = 0; i < Lattice::q; ++i) f_[index][i] = Stored(equilibrium(flow::Direction::of<Lattice>(i), state));
    }
  }

  /// In the order of a solver's state.
  std::vector<double> advance(int steps) {
    for (int s = 0; s < steps; ++s) step();
    const Extent n = grid_.cells, rows{n.x, Lattice::q, n.y * n.z};
    std::vector<double> result(rows.count());
    for (std::int64_t index = 0; index < rows.count(); ++index) {
      const Cell c = rows.cell(index);
      result[index] = f_[c.z * n.x + c.x][c.y];
    }
    return result;
  }

 private:
  void step() {
    std::vector<Populations> next(f_.size());
    const int collision = flow::Collisions::index(settings_.collision);
    for (std::int64_t index = 0; index < std::ssize(f_); ++index) {
      const Cell c = grid_.cells.cell(index);
      const flow::CellLinks links = links_.cells[links_.layout.cell(c)];
      if (links.solid()) continue;
      Populations f = f_[index];
      const T tau = T(flow::relaxation_time(settings_.viscosity(grid_.center(c).x)));
      flow::visit_collision<Lattice>(collision, [&](auto model) { model.collide(f, tau); }, flow::Collisions{});
      if (force_.acts) force_.push(f);
      f = flow::as_stored<Stored>(f);
      const flow::Cuts cuts = links.any_cut() ? links_.cuts[links.rule_set()] : flow::Cuts{};
      if (links.any_cut()) flow::apply_link_rules(f, f_[index], &rules_[std::size_t{links.rule_set()} * Lattice::q]);
      f = flow::as_stored<Stored>(f);
      for (int i = 0; i < Lattice::q; ++i) {
        if (i > 0 && cuts.has(i)) {
          next[index][flow::opposite(i)] = f[i];
          continue;
        }
        Cell to = c, e = Lattice::step(i);
        for (int axis = 0; axis < 3; ++axis) move(axis, to[axis], e[axis]);
        next[grid_.cells.index(to)][Lattice::direction(e)] = f[i];
      }
    }
    f_ = std::move(next);
  }

  /// An uncut link that leaves the box either wraps or is mirrored.
  void move(int axis, int& position, int& velocity) const {
    const int to = position + velocity, size = grid_.cells[axis];
    if ((to >= 0 && to < size) || links_.layout.periodic[axis]) {
      position = (to + size) % size;
    } else {
      velocity = -velocity;
    }
  }

  flow::Settings settings_;
  flow::Links<Lattice> links_;
  flow::BodyForce<Lattice, T> force_;
  Grid grid_;
  std::vector<Populations> f_;
  std::vector<flow::LinkRule<T>> rules_;
};

}  // namespace tailrace::test
