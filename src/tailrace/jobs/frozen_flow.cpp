#include "tailrace/jobs/frozen_flow.hpp"

#include <fmt/format.h>

#include "tailrace/simulation/carrier.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::jobs {
namespace {

namespace fs = std::filesystem;
namespace file = simulation::file;

bool has_flow_checkpoint(const Destination& destination) {
  return destination.ranks->any(fs::exists(destination.folder / flow_folder / file::checkpoint));
}

}  // namespace

Job flow_job(const Job& job) {
  Job flow = job;
  flow.description = simulation::flow_case(job.description);
  return flow;
}

std::optional<io::Checkpoint> take_up(Case& c, const Destination& destination) {
  const fs::path saved = destination.folder / file::checkpoint;
  // A run that was interrupted during its flow has only the flow's checkpoint.
  if (!destination.resume || (!destination.ranks->any(fs::exists(saved)) && c.carrier == Case::Carrier::steady &&
                              has_flow_checkpoint(destination)))
    return std::nullopt;
  io::Checkpoint checkpoint(saved, *destination.ranks);
  simulation::adopt_choices(checkpoint, c);
  return checkpoint;
}

report::Summary run_frozen_flow(const Job& job, const Device& device, const Destination& destination,
                                io::Output& output, const simulation::Observer& observer,
                                const std::function<void(simulation::Simulation&)>& afterwards) {
  Destination inner = destination;
  inner.resume = destination.resume && has_flow_checkpoint(destination), inner.overwrite = !inner.resume;
  inner.prefix = fmt::format("{}/", flow_folder);
  if (output.on_disk()) inner.folder /= flow_folder;
  std::optional<io::ResultFolder> part;
  if (output.folder() != nullptr) inner.opened = &part.emplace(output.folder()->part(flow_folder));
  return run_job(flow_job(job), device, inner, observer, afterwards);
}

std::string explain_flow(const report::Summary& flow, std::string_view nothing, std::string_view table) {
  if (flow.status != report::Status::not_converged) return fmt::format("{}; {}", flow.failure, nothing);
  return fmt::format(
      "the flow did not become steady, so {}; if it is unsteady by nature set flow = \"unsteady\" in {}, and otherwise "
      "raise limit in [time] and add --resume",
      nothing, table);
}

std::string explain_end(const simulation::Outcome& outcome, const Destination& destination, const Case& c,
                        std::int64_t steps) {
  if (outcome.diverged_at) {
    return fmt::format("the flow diverged by {:.4g} s near ({}) m; choose a smaller cell, or a smaller step in [flow]",
                       static_cast<double>(steps) * c.time.step.value_or(0),
                       report::format_vector(*outcome.diverged_at, c.grid.dimensions, 3));
  }
  if (outcome.status != report::Status::interrupted) return {};
  return fmt::format(
      "interrupted at step {}; the results cover the run up to there{}", steps,
      !destination.folder.empty() && c.output.checkpoint_every > 0 ? ", and --resume goes on from it" : "");
}

std::vector<std::string> introduce_carrier(const Job& job, const Device& device,
                                           const std::optional<report::Summary>& flow,
                                           const simulation::Observer& observer) {
  if (flow) return flow->warnings;
  observer.note(fmt::format("Device: {} ({})", name(device), describe(device)));
  for (const std::string& note : job.remarks.notes) observer.note(note);
  for (const std::string& warning : job.remarks.warnings) observer.warn(warning);
  return job.remarks.warnings;
}

void add_frozen_flow(report::Page& page, const report::Summary& flow) {
  page.heading("Flow");
  page.paragraph("It was solved first, and frozen.");
  page.table(headline_rows(flow));
  page.link("The flow's own report", fmt::format("{}/{}", flow_folder, file::report));
}

}  // namespace tailrace::jobs
