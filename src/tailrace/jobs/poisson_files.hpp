#pragma once

#include "tailrace/io/output.hpp"
#include "tailrace/jobs/cell_painter.hpp"
#include "tailrace/jobs/poisson_input.hpp"
#include "tailrace/report/poisson_summary.hpp"

namespace tailrace::jobs {

/// The results of a Poisson solve. In memory, the solution stays on a GPU if an input came from there.
/// All ranks call each function, with the values of their own slabs.
class PoissonFiles {
 public:
  /// Throws InputError if a result could not be written there.
  PoissonFiles(const PoissonCase& c, const PoissonInput& input, const Device& device,
               const io::Destination& destination);

  void write_solution(Buffer<double> values, std::span<const poisson::Solution::Sample> history);
  void write_summary(const report::PoissonSummary& summary, std::span<const poisson::Solution::Sample> history);

 private:
  [[nodiscard]] std::vector<int> picture_axes() const;
  void write_folder(std::span<const double> values);

  const PoissonCase& case_;
  const PoissonInput& input_;
  Device device_;
  io::Output output_;
};

[[nodiscard]] CellPainter painter_for(const PoissonInput& input);

}  // namespace tailrace::jobs
