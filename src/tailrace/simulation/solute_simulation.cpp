#include "tailrace/simulation/solute_simulation.hpp"

#include <fmt/format.h>

#include "tailrace/report/ticks.hpp"

namespace tailrace::simulation {
namespace {

using channels::Passages;
using Type = Case::Boundary::Type;

const SolutesCase& solutes_of(const Case& c) {
  if (!c.solutes) throw std::invalid_argument("the case has no species that are fields");
  return *c.solutes;
}

Domain solute_domain(const Case& c, const Device& device) {
  if (c.time.end == Case::Time::End::settled)
    throw InputError(at(c.time.place) +
                     "species have no forces that could settle; give end a time or \"steady\" in [time]");
  if (c.time.end == Case::Time::End::steady && c.carrier == Case::Carrier::unsteady)
    throw InputError(at(c.time.place) + "an unsteady flow has no steady state; give end a time in [time]");
  const auto species = static_cast<double>(solutes_of(c).species.size());
  require_room_and_step(c, device, c.time.end == Case::Time::End::steady ? 350 + 150 * species : 200 + 30 * species);
  return {c, device};
}

std::vector<Surface> surfaces_of(const Case& c, const Domain& domain) {
  std::vector<Surface> surfaces;
  for (const geometry::Port& port : domain.ports.all()) {
    const Case::Boundary& b = domain.port_boundaries[surfaces.size()];
    const Surface::Kind kind = b.type == Type::wall   ? Surface::Kind::wall
                               : b.type == Type::slip ? Surface::Kind::mirror
                                                      : Surface::Kind::open;
    surfaces.push_back({port.name, kind, b.concentration, b.absorption, std::string(side::names[port.side])});
  }
  for (const Solid& solid : c.solids)
    surfaces.push_back({solid.name, Surface::Kind::wall, solid.concentration, solid.absorption});
  return surfaces;
}

/// A solid gets rims only if it is more than a wall.
Passages passages_of(const Case& c, const Domain& domain, const std::vector<Surface>& surfaces, const Device& device) {
  const geometry::Voxels& voxels = domain.voxels;
  const Extent n = c.grid.cells;
  const Extent own = domain.slabs.size();
  const Cell origin = domain.slabs.origin();
  std::vector<std::uint8_t> fluid(own.count());
  for (std::int64_t i = 0; i < own.count(); ++i) fluid[i] = voxels.solid(origin + own.cell(i)) ? 0 : 1;
  const auto of_body = [&](int body) {
    const int number = static_cast<int>(domain.ports.all().size()) + body;
    const Surface& s = surfaces[number];
    const bool named =
        std::ranges::count(solutes_of(c).reactions, std::optional(s.name), &SolutesCase::Reaction::wall) > 0;
    return named || !s.concentration.values.empty() || !s.absorption.speeds.empty() ? number : Passages::wall;
  };
  const auto survey = [&](Cell cell, int side, bool fluid_beyond) {
    const bool inside = n.contains(cell + side::outward(side));
    if (!inside && fluid_beyond) return Passages::through;
    const auto hit = voxels.near_wall(cell) ? voxels.wall(cell, side::outward(side)) : std::nullopt;
    if (hit && (inside || hit->distance < 0.49)) return of_body(hit->body);
    if (!inside && !domain.periodic[side / 2]) return domain.ports.at(side, cell);
    return fluid_beyond ? Passages::through : Passages::wall;
  };
  return {device, c.grid, domain.slabs, fluid, domain.periodic, survey};
}

std::vector<double> gaps_of(const Passages& passages, const Domain& domain) {
  std::vector<double> gaps;
  gaps.reserve(passages.rims().size());
  for (const Passages::Rim& rim : passages.rims()) {
    const auto hit = rim.surface < std::ssize(domain.ports.all())
                         ? std::nullopt
                         : domain.voxels.wall(passages.host_space().view().cell(rim.cell), side::outward(rim.side));
    gaps.push_back(hit ? hit->distance : 0.5);
  }
  return gaps;
}

}  // namespace

SoluteSimulation::SoluteSimulation(Case description, const Device& device)
    : case_(std::move(description)),
      domain_(solute_domain(case_, device)),
      surfaces_(surfaces_of(case_, domain_)),
      passages_(passages_of(case_, domain_, surfaces_, device)),
      fluxes_(device, passages_.face_count()),
      dissolved_(solutes_of(case_), {passages_, fluxes_.data(), surfaces_, {}, gaps_of(passages_, domain_)}) {
  if (is_steady()) dissolved_.require_steady_state();
  for (const Case::Probe& probe : case_.probes) {
    if (probes_.emplace_back(sampler_at(domain_.voxels, probe.at)).cells.empty())
      throw particles::fault(probe.place, "this probe lies in no fluid; move it, and check its units");
  }
  if (!case_.flows()) return;

  // The projection leaves a given flow as it is, unless nothing else could take up the difference.
  const auto yields = [](const Case::Boundary& b) { return b.sets_pressure() || b.type == Type::equilibrium; };
  const bool any_yields = std::ranges::any_of(domain_.port_boundaries, yields);
  std::vector<std::uint8_t> open, held;
  for (const Passages::Rim& rim : passages_.rims()) {
    open.push_back(surfaces_[rim.surface].kind == Surface::Kind::open ? 1 : 0);
    held.push_back(open.back() != 0 && (!any_yields || yields(domain_.port_boundaries[rim.surface])) ? 1 : 0);
  }
  open_ = {device, open}, velocity_ = {device, std::size_t{3} * passages_.cells()};
  potential_ = std::make_unique<channels::Potential>(passages_, channels::Potential::Medium{.held = held});
  if (case_.carrier != Case::Carrier::unsteady) return;
  lattice_ = std::make_unique<Simulation>(flow_case(case_), device);
  case_.flow = lattice_->description().flow, case_.lattice_step = lattice_->choices().step;
  take_flow(*lattice_, 0);
}

// Each port gets the rate that the lattice measured there. Where as much goes out as in, the ratio means nothing.
void SoluteSimulation::match_inflows(const std::vector<report::PortFlow>& ports) {
  const std::vector<Passages::Rim>& rims = passages_.rims();
  std::vector<double> outflows = passages_.rim_outflows(fluxes_.data()), sums(surfaces_.size()), wanted(sums);
  for (std::size_t r = 0; r < rims.size(); ++r) sums[rims[r].surface] -= outflows[r];
  passages_.ranks().add_up(std::span(sums));
  for (std::size_t i = 0; i < ports.size(); ++i)
    wanted[domain_.openings[i].number] = ports[i].flow_rate / std::pow(case_.grid.cell_size, case_.grid.dimensions);
  for (std::size_t r = 0; r < rims.size(); ++r) {
    if (const double ratio = wanted[rims[r].surface] / sums[rims[r].surface]; ratio > 0.5 && ratio < 2)
      outflows[r] *= ratio;
  }
  passages_.set_rim_outflows(outflows, fluxes_.data());
}

void SoluteSimulation::take_flow(Simulation& flow, double time) {
  const std::vector<report::PortFlow> ports = flow.sample().ports;
  const std::vector<Field> fields = flow.fields();
  float* to = velocity_.data();
  if (component_.size() == 0) component_ = Buffer<float>(flow.device(), domain_.slabs.size().count());
  for (const Scalars& component : std::ranges::find(fields, "velocity", &Field::name)->components) {
    copy(flow.device(), {component_.data(), component_.size()}, component);
    passages_.gather(component_.data(), 1 / case_.grid.cell_size, to), to += passages_.cells();
  }
  if (!lattice_) component_ = {};
  potential_->average_onto_faces(velocity_.data(), open_.data(), fluxes_.data());
  match_inflows(ports);
  lattice_ ? potential_->project(fluxes_.data(), 1e-8) : potential_->project_fully(fluxes_.data());
  dissolved_.heed_flow(time);
}

Schedule SoluteSimulation::schedule(double speed) {
  // An unsteady flow is frozen for a step, in which it goes about two cells.
  if (lattice_) speed = lattice_->drive().speed;
  const double duration = case_.time.duration.value_or(infinity);
  const double step =
      case_.time.step ? *case_.time.step
                      : report::round_down(std::min(dissolved_.usual_step(duration), 3 * case_.grid.cell_size / speed));
  return schedule_carried(case_.time, case_.output, step);
}

std::optional<Vec3> SoluteSimulation::advance(double time) {
  const double step = case_.time.step.value_or(0), middle = time + step / 2;
  if (lattice_) {
    lattice_->advance(std::llround(middle / lattice_->choices().step) - lattice_->steps());
    if (const std::optional<Vec3> place = lattice_->find_divergence(true)) return place;
    take_flow(*lattice_, middle);
  }
  dissolved_.advance(time, step);
  return std::nullopt;
}

std::vector<io::FieldSource> SoluteSimulation::flow_fields() const {
  if (!case_.flows()) return {};
  std::vector<float> velocity = velocity_.download();
  for (float& u : velocity) u *= static_cast<float>(case_.grid.cell_size);
  return {spread_out(passages_, "velocity", std::move(velocity))};
}

void SoluteSimulation::visit_state(const std::function<void(NamedState)>& visit) {
  dissolved_.visit_state(visit);
  if (lattice_) lattice_->visit_state(visit);
}

}  // namespace tailrace::simulation
