#include "tailrace/jobs/pores_sample.hpp"

#include <fmt/format.h>

#include <numeric>

#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"
#include "tailrace/pores/lattice.hpp"
#include "tailrace/pores/structure.hpp"

namespace tailrace::jobs {
namespace {

using pores::PoreSpace;
using report::AxisFigures;
using report::Status;

/// Measured peaks, for each pore; and for each voxel, while a network is made.
constexpr double flow_bytes = 390, diffusion_bytes = 140, voxel_bytes = 5;
/// With its copies on the host.
constexpr double tracer_bytes = 250;

}  // namespace

PorousSample::PorousSample(const PoresPlan& plan, const std::filesystem::path& file, Scan scan, const Device& device,
                           const simulation::Observer& observer)
    : plan_(plan),
      observer_(observer),
      axes_(plan.axes(file, scan.size.z == 1 ? 2 : 3)),
      phases_(device, std::exchange(scan.phases, {})),
      pores_(device, scan.slabs, phases_.data(), Scan::pore, Scan::pore),
      percolation_(pores::percolation(pores_, plan.given.periodic)) {
  if (plan.given.phases.empty()) phases_ = {};
  report::ScanFigures& s = figures_;
  s.file = file.string(), s.choice = scan.choice;
  s.grid = {scan.size, plan.voxel, plan.voxel * as_vector(scan.origin), pores_.dimensions()};
  s.periodic = plan.given.periodic, s.diffusivity = plan.diffusivity;
  s.pore_voxels = pores_.total(), s.porosity = pores_.porosity(), s.connected_porosity = connected(7).porosity();
  for (const int axis : axes_) {
    AxisFigures& along = s.axes[axis].emplace();
    along.percolates = percolation_.along(axis), along.connected_porosity = connected(1U << axis).porosity();
  }

  const double needed = memory();
  pores_.ranks().together([&] { require_room(needed); });
  observer.note(fmt::format("{}: {} voxels, porosity {:.2f}% (pore: {})", s.file,
                            report::format_cells(as_vector(scan.size), s.grid.dimensions), 100 * s.porosity, s.choice));
  for (const std::string& warning : scan.warnings) warn(warning);
}

void PorousSample::require_room(double needed) const {
  const Device& device = pores_.device();
  const PoresCase& given = plan_.given;
  const Communicator& all = pores_.ranks();
  const std::string holder = all.several() ? fmt::format("the slab of rank {}", all.rank()) : "it";
  const auto room = static_cast<double>(free_memory(device) + buffer_bytes());
  if (needed > room) {
    throw InputError(fmt::format(
        "{}: {} has {} pore voxels, which need about {} on {}, which has {}; take a part with {}{}, or run it on more "
        "machines",
        figures_.file, holder, pores_.count(), format_bytes(needed), name(device), format_bytes(room),
        given.place("crop"), given.particles ? ", or lower " + given.place("particles") : ""));
  }
  if (plan_.permeability && pores_.count() > pores::Lattice::most_pores) {
    throw InputError(fmt::format(
        "{}: {} has {} pore voxels, and a flow can have {} on a rank; take a part with {}, or use more ranks",
        figures_.file, holder, pores_.count(), pores::Lattice::most_pores, given.place("crop")));
  }
}

std::optional<PoreSpace> PorousSample::conductors() const {
  if (phases_.size() == 0) return std::nullopt;
  return PoreSpace(pores_.device(), pores_.slabs(), phases_.data(), Scan::pore, 255);
}

Buffer<float> PorousSample::diffusivities(const PoreSpace& space) const {
  if (phases_.size() == 0) return {};
  std::vector<float> table{0, 1};
  for (const PoresCase::Phase& phase : plan_.given.phases) table.push_back(static_cast<float>(phase.diffusivity));
  return space.look_up(phases_.data(), table);
}

double PorousSample::memory() const {
  const std::optional<PoreSpace> all = conductors();
  const auto voxels = static_cast<double>(pores_.slabs().size().count());
  const double for_diffusion = voxel_bytes * voxels + diffusion_bytes * (all ? all->count() : pores_.count());
  const double tracers = plan_.dispersion ? static_cast<double>(plan_.particles) / pores_.ranks().size() : 0;
  const double for_flow = voxels + flow_bytes * pores_.count() + tracer_bytes * tracers;
  return percolation_.axes == 0 && !all ? voxels : std::max(for_diffusion, plan_.permeability ? for_flow : 0);
}

std::vector<io::Column> PorousSample::measure_structure() {
  const pores::Edges edges =
      pores::all_edges(pores_.size(), plan_.given.periodic ? pores::Edge::wrap : pores::Edge::mirror);
  const pores::Surface area = wall_area(pores_, edges);
  const double volume = static_cast<double>(pores_.size().count()) * plan_.voxel;
  figures_.specific_surface = area.smooth / volume, figures_.voxel_surface = area.faces / volume;
  if (area.faces == 0) return {};

  const std::vector<float> sizes = pore_diameters(pores_, edges, wall_distances(pores_, edges));
  if (sizes.empty()) return {};
  const auto count = static_cast<double>(sizes.size());
  const auto at = [&](double share) { return plan_.voxel * sizes[static_cast<std::size_t>(share * (count - 1))]; };
  figures_.diameters = {plan_.voxel * std::accumulate(sizes.begin(), sizes.end(), 0.0) / count, at(0.1), at(0.5),
                        at(0.9), at(1)};
  std::vector<io::Column> table;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (i + 1 < sizes.size() && sizes[i + 1] == sizes[i]) continue;
    add_row(table, {{"diameter", plan_.voxel * sizes[i]}, {"share_up_to", static_cast<double>(i + 1) / count}});
  }
  return table;
}

void PorousSample::warn(std::string text) {
  observer_.warn(plan_.given.scans.size() > 1 ? figures_.file + ": " + text : text);
  figures_.warnings.push_back(std::move(text));
}

// The command prints the first of these last, as its failure.
void PorousSample::fall_short(const std::string& text) {
  const bool stopped = observer_.should_stop();
  const std::string message = stopped
                                  ? "interrupted: " + text + "; the results are those so far"
                                  : fmt::format("not converged: {}; raise {}", text, plan_.given.place("max_steps"));
  if (figures_.status == Status::ok || stopped) {
    figures_.warnings.insert(figures_.warnings.begin(), message);
  } else {
    warn(message);
  }
  figures_.status = stopped ? Status::interrupted : Status::not_converged;
}

}  // namespace tailrace::jobs
