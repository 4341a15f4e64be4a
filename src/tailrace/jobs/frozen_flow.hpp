// The steady flow that is solved before it carries molecules or species. Its results lie in a subfolder.
#pragma once

#include "tailrace/io/checkpoint.hpp"
#include "tailrace/jobs/job.hpp"
#include "tailrace/report/page.hpp"

namespace tailrace::jobs {

inline constexpr const char* flow_folder = "flow";

[[nodiscard]] Job flow_job(const Job& job);

/// The checkpoint to go on from, whose choices `c` takes over; or none. All ranks call it. Throws InputError.
[[nodiscard]] std::optional<io::Checkpoint> take_up(Case& c, const Destination& destination);

/// As run_job, into a subfolder of the `output` that was made for `destination`.
[[nodiscard]] report::Summary run_frozen_flow(const Job& job, const Device& device, const Destination& destination,
                                              io::Output& output, const simulation::Observer& observer,
                                              const std::function<void(simulation::Simulation&)>& afterwards);

/// Why a flow that has not ended well leaves `nothing` done. `table` is where the case could call it unsteady.
[[nodiscard]] std::string explain_flow(const report::Summary& flow, std::string_view nothing, std::string_view table);

/// Empty if the run has reached its end.
[[nodiscard]] std::string explain_end(const simulation::Outcome& outcome, const Destination& destination, const Case& c,
                                      std::int64_t steps);

/// Tells of the device and the geometry, unless a `flow` has done so. Returns the warnings so far.
[[nodiscard]] std::vector<std::string> introduce_carrier(const Job& job, const Device& device,
                                                         const std::optional<report::Summary>& flow,
                                                         const simulation::Observer& observer);

void add_frozen_flow(report::Page& page, const report::Summary& flow);

}  // namespace tailrace::jobs
