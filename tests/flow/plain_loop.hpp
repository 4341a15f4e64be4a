// The slow twin of the tuned steppers: one step at a time, one cell at a time, with no halo, tile or ring.
#pragma once

#include <vector>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/links.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace::test {

using Lattice = std::vector<flow::Populations<flow::D2Q9, double>>;

template <class T>
class PlainLoop {
  using D2Q9 = flow::D2Q9;
  using Populations = flow::Populations<D2Q9, T>;

 public:
  PlainLoop(const geometry::Voxels& voxels, const flow::Settings& settings)
      : settings_(settings), links_(flow::find_links(voxels, settings.sides)), n_(voxels.grid().cells), f_(n_.count()) {
    for (const auto& r : links_.rules) rules_.push_back({T(r.inward), T(r.lagging), T(r.absorbed), T(r.source)});
    for (std::int64_t index = 0; index < n_.count(); ++index) {
      const Cell c = n_.cell(index);
      for (int i = 0; i < D2Q9::q; ++i)
        f_[index][i] = T(flow::equilibrium(i, settings.initial({c.x + 0.5, c.y + 0.5})));
    }
  }

  Lattice advance(int steps) {
    flow::Collisions::visit(settings_.collision, [&](auto collision) {
      for (int s = 0; s < steps; ++s) step(collision);
    });
    Lattice result(f_.size());
    for (std::size_t index = 0; index < f_.size(); ++index) std::ranges::copy(f_[index].values, result[index].values);
    return result;
  }

 private:
  template <class Collision>
  void step(Collision /*model*/) {
    std::vector<Populations> next(f_.size());
    for (std::int64_t index = 0; index < n_.count(); ++index) {
      const Cell c = n_.cell(index);
      const flow::CellLinks links = links_.cells[links_.layout.cell(c.x, c.y)];
      if (links.solid()) continue;
      Populations f = f_[index];
      Collision::collide(f, T(flow::relaxation_time(settings_.viscosity(c.x + 0.5))));
      if (links.any_cut()) flow::apply_link_rules(f, f_[index], links, rules_.data());
      for (int i = 0; i < D2Q9::q; ++i) {
        if (i > 0 && links.cut(i)) {
          next[index][flow::opposite(i)] = f[i];
          continue;
        }
        int direction = i;
        const int x = move(c.x, 0, n_.x, direction), y = move(c.y, 1, n_.y, direction);
        next[n_.index({x, y})][direction] = f[i];
      }
    }
    f_ = std::move(next);
  }

  /// An uncut link that leaves the box either wraps or is mirrored.
  int move(int from, int axis, int size, int& direction) const {
    const int to = from + D2Q9::velocity(direction, axis);
    if (to >= 0 && to < size) return to;
    if (links_.layout.periodic[axis]) return (to + size) % size;
    direction = D2Q9::mirrored(direction, axis);
    return from;
  }

  flow::Settings settings_;
  flow::Links links_;
  Extent n_;
  std::vector<Populations> f_;
  std::vector<flow::LinkRule<T>> rules_;
};

}  // namespace tailrace::test
