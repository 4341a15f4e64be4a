#pragma once

#include <vector>

#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// Tells when the fields have stopped changing, from a few thousand cells. Each look comes an eighth of the time so
/// far after the last, so the test needs no time scale: once a slow decay passes it, about as little remains to come.
class Steadiness {
 public:
  explicit Steadiness(const Simulation& simulation);

  /// Call it at each sample.
  void watch(Simulation& simulation);

  /// Between the last two looks, relative to the flow.
  [[nodiscard]] double change() const { return looks_.change; }
  [[nodiscard]] bool steady() const { return within(tolerance_) || only_rounding(); }
  /// Whether the change has stopped falling short of the tolerance, at a level that rounding accounts for.
  [[nodiscard]] bool only_rounding() const {
    return !within(tolerance_) && within(rounding_) && plateau_.end >= 2 * plateau_.begin;
  }

  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  struct Looks {
    std::int64_t next = 0;
    double change = infinity, earlier_change = infinity;
  };

  /// The steps through which the change has been small, but has not halved. A dying sound wave does so for a few looks.
  struct Plateau {
    std::int64_t begin = 1, end = 0;
    double change = infinity;
  };

  [[nodiscard]] bool within(double bound) const { return std::max(looks_.change, looks_.earlier_change) < bound; }

  std::vector<Cell> cells_;
  double tolerance_, rounding_;
  Looks looks_;
  Plateau plateau_;
  std::vector<report::Reading> seen_;
};

}  // namespace tailrace::simulation
