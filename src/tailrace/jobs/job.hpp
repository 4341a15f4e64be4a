// A case on its way from a command to its results.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/case/case_file.hpp"
#include "tailrace/simulation/run.hpp"

namespace tailrace::jobs {

/// A case, with what the user should know of how it was made.
struct Job {
  Case description;
  Remarks remarks;
  std::optional<double> blockage;  ///< of a tunnel
  /// What to do if the flow diverges: with a frail collision, and with any.
  std::string sturdier, finer;
};

/// What every command that runs a flow may say about it, in SI units.
struct RunOptions {
  std::optional<std::string> collision;
  std::optional<Precision> precision;
  std::optional<std::int64_t> steps, frames, seed;
  std::optional<double> time, checkpoint_every;
  io::Held held;

  /// Both throw InputError.
  void check() const;
  void apply(Case& c) const;
};

using io::Destination;

/// `root` is the whole of that case file. Throws InputError.
[[nodiscard]] Job plan_case(const Value& root, const std::filesystem::path& file, const RunOptions& options = {});

/// Writes all results, also of a run that is interrupted or diverges. Only one that has ended well is handed to
/// `afterwards`.
[[nodiscard]] report::Summary run_job(const Job& job, const Device& device, const Destination& destination,
                                      const simulation::Observer& observer = {},
                                      const std::function<void(simulation::Simulation&)>& afterwards = {});

/// The last that a run in time writes. If it was resumed, the earlier results that it has neither renewed nor goes on
/// from are then removed.
void write_summary(io::Output& output, std::string_view json);

/// All that is known before the run. All ranks call it.
[[nodiscard]] report::Summary describe(const Job& job, const simulation::Simulation& simulation);

[[nodiscard]] std::string explain_divergence(const Job& job, const simulation::Simulation& simulation, Vec3 place);

/// Draws the geometry and estimates the cost from a few steps. Earlier results stay.
[[nodiscard]] report::Summary preview_job(const Job& job, const Device& device, const Destination& destination,
                                          const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
