#pragma once

#include <span>
#include <vector>

#include "tailrace/poisson/graph.hpp"

namespace tailrace::poisson {

/// A W-cycle on graphs, which must outlive it. A `scratch` array has room for the nodes of the first.
template <class Real>
class GraphCycle {
 public:
  struct Stage {
    Buffer<Real> b, x;
    Buffer<float> inverse;  ///< of the diagonal
    bool twice;
    Buffer<Real> ghosts;
  };

  GraphCycle(const Device& device, std::span<const Graph> graphs, std::size_t nodes_above);

  /// Adds a correction to the `x` of the first graph's children below `limit`. `scratch` may be their `defect`.
  void correct(const Real* defect, Real* x, int limit, Real* scratch);

  /// Roughly A⁻¹ b on the first graph itself, once its stage has b, and x = b · inverse.
  [[nodiscard]] const Real* solve(Real* scratch);
  [[nodiscard]] Stage& first() { return stages_.front(); }

 private:
  void relax(std::size_t level, int color, Pair<const Real*> from, Real* to);
  void sweep(std::size_t level, int first_color, int last_color, const float* inverse, Pair<const Real*> from,
             Real* to);
  void solve_gathered(std::size_t level);
  void correct_from(std::size_t level, const Real* defect, Real* fine_x, int limit);
  const Real* solve_on(std::size_t level);
  void correct_and_relax(std::size_t level);

  Device device_;
  std::span<const Graph> graphs_;
  std::vector<Stage> stages_;
  Buffer<double> dense_;
  Real* scratch_ = nullptr;  ///< for all levels in turn
  Buffer<Real> gathered_;    ///< the b of the level that is gathered, and then the scratch of those below it
};

}  // namespace tailrace::poisson
