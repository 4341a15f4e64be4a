// Each iteration takes the true residual, with its limiter, and corrects the values by one cycle on the first-order
// system. The reactions enter that with their Jacobian, so fast ones cost no more than slow ones.
#include <cmath>

#include "tailrace/base/vec.hpp"
#include "tailrace/compute/sums.hpp"
#include "tailrace/linalg/accelerator.hpp"
#include "tailrace/species/voxels/cycle.hpp"
#include "tailrace/species/voxels/overlap.hpp"
#include "tailrace/species/voxels/steady.hpp"

namespace tailrace::species {
namespace {

/// The first-order system underrates the true transport by up to this, so a correction takes transport at its inverse.
/// Reactions count in full: what is left of a fast one's rate would swamp the rest.
constexpr double share = 0.5;

/// Newton's method runs away where a species breeds. There a correction is a step in time, of a third of the time in
/// which it would multiply. Returns the inverse of that.
KERNEL double brake(const Family& family, int cell, const double* c) {
  double growth = 0;
  for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k) {
    k->rate(cell, c, family.diffusivities.data(), [&](int j, double slope) {
      double own = 0;
      k->visit_changes([&](int i, double sign) { own += i == j ? sign * slope : 0; });
      growth += ::fmax(own, 0.0);
    });
  }
  return 3 * growth;
}

template <int Room>
struct Linearize {
  Family family;
  Level<Room> level;
  bool with_terms;

  template <class Others>
  KERNEL void operator()(Cell cell, const Others& ghosts) const {
    const int n = level.members();
    double c[Room]{}, gains[Room]{}, local[Room * Room]{};
    for (int i = 0; i < n; ++i) {
      c[i] = family.values[family.at(i, cell.x)];
      gains[i] = family.solute(i).gain(cell.x, ghosts.of(i)) + family.supply(i, cell.x);
      if (!with_terms) continue;
      // The last term keeps a closed pocket from being singular.
      const Solute::Exchange exchange = family.solute(i).exchange(cell.x);
      local[i * n + i] = exchange.with_rims + (family.loss != nullptr ? family.loss[family.at(i, cell.x)] : 0) +
                         1e-13 * exchange.with_cells;
    }
    for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k) {
      const double rate = k->rate(cell.x, c, family.diffusivities.data(), [&](int j, double slope) {
        k->visit_changes([&](int i, double sign) { local[i * n + j] -= share * sign * slope; });
      });
      k->visit_changes([&](int i, double sign) { gains[i] += sign * rate; });
    }
    const double braking = share * brake(family, cell.x, c);
    for (int i = 0; i < n; ++i) level.b[level.vector(cell.x) + i] = gains[i], local[i * n + i] += braking;
    for (int i = 0; i < n * n && with_terms; ++i) level.local[level.matrix(cell.x) + i] = local[i];
  }
};

template <int Room>
struct Extremes {
  std::array<Largest<float>, Room> changes{}, values{};

  KERNEL friend Extremes operator+(Extremes a, const Extremes& b) {
    UNROLLED
    for (int i = 0; i < Room; ++i) a.changes[i] = a.changes[i] + b.changes[i], a.values[i] = a.values[i] + b.values[i];
    return a;
  }
};

/// Makes a change of the cycle's correction.
template <int Room>
struct Propose {
  Family family;
  Level<Room> level;
  float* changes;

  KERNEL Extremes<Room> operator()(Cell cell) const {
    double old[Room]{}, c[Room]{};
    for (int i = 0; i < level.members(); ++i) {
      old[i] = family.values[family.at(i, cell.x)];
      c[i] = old[i] + share * level.x[level.vector(cell.x) + i];
    }
    if (family.reactions > 0) mend(cell.x, old, c);
    Extremes<Room> extremes;
    for (int i = 0; i < level.members(); ++i) {
      const double change = (c[i] < 0 && family.reactions > 0 ? 0 : c[i]) - old[i];
      changes[family.at(i, cell.x)] = static_cast<float>(change);
      extremes.changes[i].value = static_cast<float>(std::isfinite(change) ? ::fabs(change) : infinity);
      extremes.values[i].value = static_cast<float>(::fabs(c[i]));
    }
    return extremes;
  }

  /// The correction took each rate for linear. This lets the reaction make up for that within the cell, which keeps
  /// its reactants positive and what it conserves as it is.
  KERNEL void mend(int cell, const double* old, double* c) const {
    double linear[Room]{}, ease[Room]{};
    const double braking = brake(family, cell, old);
    for (int i = 0; i < level.members(); ++i) {
      const Solute::Exchange exchange = family.solute(i).exchange(cell);
      const double sum =
          exchange.with_cells + exchange.with_rims + (family.loss != nullptr ? family.loss[family.at(i, cell)] : 0);
      linear[i] = c[i], ease[i] = sum > 0 ? 1 / (sum / share + braking) : 0;
    }
    for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k) {
      if (k->extent(cell) == 0) continue;
      double shift = 0, direction[Room]{};
      const double before = k->rate(cell, old, family.diffusivities.data(),
                                    [&](int i, double slope) { shift += slope * (linear[i] - old[i]); });
      k->visit_changes([&](int i, double sign) { direction[i] += sign * ease[i]; });
      follow(*k, cell, before + shift, direction, c);
    }
  }

  /// Newton's method for the extent ξ = rate(c + ξ direction) − assumed, kept between 0 and its first guess.
  KERNEL void follow(const Kinetics& k, int cell, double assumed, const double* direction, double* c) const {
    double extent = 0, low = 0, high = 0;
    for (int round = 0; round < 40; ++round) {
      double slope = 1;
      const double miss = k.rate(cell, c, family.diffusivities.data(), [&](int i, double s) {
        slope -= s * direction[i];
      }) - assumed - extent;
      if (round == 0) low = high = miss;
      (miss > 0 ? low : high) = extent;
      double step = miss / ::fmax(slope, 1.0);
      if (extent + step < low || extent + step > high) step = (low + high) / 2 - extent;
      extent += step;
      for (int i = 0; i < level.members(); ++i) c[i] += step * direction[i];
      if (::fabs(step) <= 1e-4 * ::fabs(extent)) return;
    }
  }
};

/// A species that is all but absent is measured against a millionth of the most plentiful.
template <int Room>
double change_of(const Extremes<Room>& extremes) {
  double highest = 0, change = 0;
  for (const Largest<float> each : extremes.values) highest = std::max<double>(highest, each.value);
  for (int i = 0; i < Room; ++i) {
    if (extremes.changes[i].value > 0)
      change = std::max(
          change, extremes.changes[i].value / std::max({double{extremes.values[i].value}, 1e-6 * highest, 1e-300}));
  }
  return std::isfinite(highest) ? change : infinity;
}

template <int Room>
Settling iterate(const Device& device, const Family& family, Fringe& fringe,
                 const std::function<bool(const Settling&)>& go_on) {
  constexpr double tolerance = 1e-7, near = 1e-2;
  constexpr int most_iterations = 2000;
  double logarithms = 0;
  for (int i = 0; i < family.members; ++i) logarithms += std::log(family.diffusivities[i]);
  const std::vector<Rung> ladder =
      make_ladder(device, family.faces, fringe.ghosts(), std::exp(logarithms / family.members));
  Cycle<Room> cycle(device, ladder, family);
  linalg::Accelerator accelerator(device, family.faces.cells, family.members);
  const Extent cells{family.faces.cells};

  Settling s;
  // Reactions start from what the flow alone would bring.
  Family now = family;
  now.reactions = 0;
  bool mixes = true;
  for (;;) {
    const bool with_terms = s.iterations++ == 0 || now.reactions > 0;
    for_each_with_ghosts(device, fringe, Linearize<Room>{now, cycle.finest(), with_terms});
    if (with_terms) cycle.factorize();
    cycle.run();
    s.change =
        change_of(ranks(device).total(reduce(device, cells, Propose<Room>{now, cycle.finest(), accelerator.change()})));
    if (!std::isfinite(s.change)) return s;
    s.converged = s.change <= tolerance && now.reactions == family.reactions;
    const bool ends = !go_on(s) || s.converged || s.iterations == most_iterations;
    const bool reactions_begin = now.reactions < family.reactions && (s.change < near || s.iterations == 20);
    // While their fronts are on the move, one change says nothing of the next.
    mixes = !reactions_begin && (mixes || s.change < near);
    mixes && !ends ? accelerator.mix(family.values) : accelerator.follow(family.values);
    if (ends) return s;
    if (reactions_begin) now = family;
  }
}

}  // namespace

Settling settle(const Device& device, const Family& family, Fringe& fringe,
                const std::function<bool(const Settling&)>& go_on) {
  return with_room_for(family.members,
                       [&](auto room) { return iterate<decltype(room)::value>(device, family, fringe, go_on); });
}

}  // namespace tailrace::species
