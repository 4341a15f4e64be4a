#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "tailrace/poisson/equations.hpp"

namespace tailrace::poisson {

enum class Method : std::uint8_t { multigrid, jacobi, red_black };
inline constexpr std::array<std::string_view, 3> method_names{"multigrid", "jacobi", "red-black"};

inline constexpr double default_tolerance = 1e-8;

struct Options {
  Method method = Method::multigrid;
  /// By default 1e-8, or the floor that rounding sets if that is not far above.
  std::optional<double> tolerance = {};
  std::optional<std::int64_t> max_iterations = {};  ///< by default 1,000, or ten million sweeps of a relaxation
  /// Hears each residual as it is measured, and may end the solve.
  std::function<bool(std::int64_t iterations, double residual)> go_on = {};
};

struct Solution {
  enum class End : std::uint8_t {
    converged,
    stalled,  ///< rounding lets the residual fall no further
    out_of_iterations,
    stopped  ///< by Options::go_on
  };
  struct Sample {
    std::int64_t iterations;
    double residual;
  };

  /// This rank's slab, on the device, x fastest.
  /// NaN in masked cells; with a mean of zero in each floating region.
  Buffer<double> values;
  End end = End::converged;
  std::int64_t iterations = 0;
  /// ‖b − A u‖ / ‖b‖, computed afresh from the last u; and the same with each cell's equation divided by its k.
  double residual = 0, scaled_residual = 0;
  std::vector<Sample> history;
  PerSide<double> inflow{};  ///< ∫ k ∂u/∂n over each side
};

/// Solves a Problem once, on all its ranks together. It keeps nothing of the problem's arrays, which may be freed
/// before `solve`.
class Solver {
 public:
  /// Throws InputError.
  Solver(const Device& device, const Problem& problem);

  [[nodiscard]] const Survey& survey() const { return survey_; }
  /// Where sources do not cancel, the solution is for the sources less their mean.
  [[nodiscard]] Floating floating() const { return equations_->floating(); }
  /// Roughly the norm of what was subtracted, over that of the sources as given.
  [[nodiscard]] double unbalanced_share() const;

  [[nodiscard]] Solution solve(const Options& options = {});

 private:
  /// The share of the tolerance that it takes for the inflows to be accurate too.
  [[nodiscard]] double aim() const;

  Survey survey_;
  std::unique_ptr<Equations> equations_;
  Sums source_squares_;
};

}  // namespace tailrace::poisson
