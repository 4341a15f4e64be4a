// The coarse levels of a Plain medium are the same equation on wider cells. For files under KERNELS in CMake.
#pragma once

#include <deque>

#include "tailrace/poisson/smoother.hpp"
#include "tailrace/poisson/tally.hpp"
#include "tailrace/poisson/window.hpp"

namespace tailrace::poisson {

/// Between a fine and a coarse board. A task is the two coarse cells x = 2i and 2i + 1, one of each colour. If x is
/// halved, each covers one red cell in a fine row; if not, only one of them does.
template <bool HalvesX>
struct Between {
  Board fine, coarse;
  Cell halved;
};

/// A coarse cell's b is the sum of the defects in its red cells. Moves little more than 1 value per red cell.
template <class Real, int D, bool HalvesX>
struct Restrict : Between<HalvesX> {
  static constexpr int most_rows = D == 3 ? 4 : 2;
  const Real* defect;
  Pair<Real*> b;

  struct Shared {
    int count;
    const Real* from[most_rows];
    Real share[most_rows][2];  ///< 1 where a row exists and counts for the even or the odd coarse cell
    Real* to[2];
    int whole;  ///< the tasks whose odd cell exists
  };
  struct Result {
    Real of[2];
  };

  [[nodiscard]] KERNEL Shared row(int y, int z) const {
    const Cell by = this->halved;
    const int fine_x = HalvesX ? (this->fine.cells.x + 1) / 2 : this->fine.cells.x;
    Shared r{(fine_x + 1) / 2, {}, {}, {}, fine_x / 2};
    UNROLLED
    for (int k = 0; k < most_rows; ++k) {
      const Cell c{0, (y << by.y) + k % 2, (z << by.z) + k / 2};
      const bool exists = k % 2 <= by.y && k / 2 <= by.z && this->fine.cells.contains(c);
      r.from[k] = defect + (exists ? this->fine.at(c) : this->fine.origin);
      UNROLLED
      for (int odd = 0; odd < 2; ++odd) r.share[k][odd] = exists && (HalvesX || Board::color(c) == odd) ? 1 : 0;
    }
    UNROLLED
    for (int odd = 0; odd < 2; ++odd) r.to[odd] = b[Board::color({odd, y, z})] + this->coarse.at({0, y, z});
    return r;
  }

  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    Result sum{};
    UNROLLED
    for (int k = 0; k < most_rows; ++k) {
      UNROLLED
      for (int odd = 0; odd < 2; ++odd) sum.of[odd] += r.share[k][odd] * r.from[k][HalvesX ? 2 * i + odd : i];
    }
    return sum;
  }
  KERNEL void write(const Shared& r, int i, Result sum) const {
    r.to[0][i] = sum.of[0];
    r.to[1][i] = i < r.whole ? sum.of[1] : 0;
  }
};

/// Each red cell gains the x of its coarse cell. Moves little more than 2 values per red cell.
template <class Real, bool HalvesX>
struct Prolong : Between<HalvesX> {
  Pair<const Real*> correction;
  Real* x;

  struct Shared {
    int count, cells;
    const Real* from[2];
    Real* to;
  };
  struct Result {
    Real of[2];
  };

  [[nodiscard]] KERNEL Shared row(int y, int z) const {
    const Row own = this->fine.row(red, y, z);
    Shared r{HalvesX ? (own.count + 1) / 2 : own.count, own.count, {}, x + own.at};
    UNROLLED
    for (int odd = 0; odd < 2; ++odd) {
      const Cell c{HalvesX ? odd : own.parity, y >> this->halved.y, z >> this->halved.z};
      r.from[odd] = correction[Board::color(c)] + this->coarse.at(c);
    }
    return r;
  }

  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    if constexpr (!HalvesX) return {{r.to[i] + r.from[0][i], 0}};
    const Real odd = r.from[1][i];
    return {{r.to[2 * i] + r.from[0][i], r.to[2 * i + 1] + (2 * i + 1 < r.cells ? odd : 0)}};
  }
  KERNEL void write(const Shared& r, int i, Result value) const {
    if constexpr (HalvesX) {
      r.to[2 * i] = value.of[0], r.to[2 * i + 1] = value.of[1];
    } else {
      r.to[i] = value.of[0];
    }
  }
};

struct SubtractMean {
  CellTally tally;
  double mean;
  KERNEL void operator()(Cell c) const { tally.subtract(c, mean); }
};

/// A V-cycle down to a single cell.
template <int D, class Real>
class BoxLevels final : public CoarseLevels<Real> {
 public:
  explicit BoxLevels(const Level<Plain>& finest) : finest_(finest) {
    for (const Level<Plain>* last = &finest; last->board.cells.count() > 1; last = &levels_.back().level)
      levels_.emplace_back(Level<Plain>(finest.device, last->axes.coarser(finest.device)), last->axes.halving());
  }

  void correct(Real* defect, Real* x) override { correct(finest_, 0, defect, x); }

  Floating remove_means(Pair<double*> values, Mean mean) override {
    if (finest_.axes.anchored()) return {};
    const CellTally cells{finest_.board, finest_.exact.metric(), values, mean, {}};
    const Tally all = finest_.axes.ranks().total(reduce(finest_.device, finest_.board.cells, cells));
    for_each(finest_.device, finest_.board.cells, SubtractMean{cells, all.mean() + mean.offset});
    return all.as_region({}, finest_.axes[0].widths[0] * finest_.axes[1].widths[0] * finest_.axes[2].widths[0]);
  }

 private:
  struct Coarse {
    Level<Plain> level;
    Cell halved;
    Colors<Real> b = level.template make_colors<Real>(), x = level.template make_colors<Real>();
    Buffer<Real> defect = level.template make_color<Real>();

    Coarse(Level<Plain> own, Cell by) : level(std::move(own)), halved(by) {}
  };

  void correct(const Level<Plain>& fine, std::size_t index, const Real* defect, Real* x) {
    if (index == levels_.size()) return;
    levels_[index].halved.x == 1 ? cycle<true>(fine, index, defect, x) : cycle<false>(fine, index, defect, x);
  }

  template <bool HalvesX>
  void cycle(const Level<Plain>& fine, std::size_t index, const Real* fine_defect, Real* fine_x) {
    Coarse& c = levels_[index];
    const Window own(fine.axes, c.level, c.halved);
    const Between<HalvesX> between{fine.board, own.board, c.halved};
    for_rows(finest_.device, own.board.rows(), Restrict<Real, D, HalvesX>{between, fine_defect, own(c.b.data())});
    own.gather(finest_.device, c.b.data());

    const Smoother<Plain, D, Real, const Real*> smoother{c.level, c.b[red].data(), c.b[black].data(), c.x.data(),
                                                         c.defect.data()};
    smoother.relax_red(Zeros{});
    if (index + 1 < levels_.size()) {
      smoother.relax_black();
      // Small levels are cheap, and more sweeps there keep the iterations from growing with the size.
      smoother.around(smoothing_sweeps + (index == 0 ? 0 : 1),
                      [&](const Real* defect, Real* x) { correct(c.level, index + 1, defect, x); });
      smoother.relax_black();
      smoother.relax_red();
    }

    Extent tasks = fine.board.rows();
    if (HalvesX) tasks.x = (tasks.x + 1) / 2;
    for_rows(finest_.device, tasks, Prolong<Real, HalvesX>{between, own(std::as_const(c.x).data()), fine_x});
  }

  const Level<Plain>& finest_;
  std::deque<Coarse> levels_;
};

}  // namespace tailrace::poisson
