#include "tailrace/simulation/particle_simulation.hpp"

#include "tailrace/simulation/carrier.hpp"
#include "tailrace/simulation/particle_setup.hpp"

namespace tailrace::simulation {
namespace {

Domain molecule_domain(const Case& c, const Device& device) {
  require_runnable(c, device);
  // Every rank has the one cell of a plain box.
  return {c, c.plain_size ? device.alone() : device};
}

double top_speed(const FaceVelocities& flow) {
  float top = 0;
  for (const std::vector<float>& velocities : flow.along) {
    for (const float velocity : velocities) top = std::max(top, std::abs(velocity));
  }
  return top;
}

/// An unsteady flow may begin at rest, so only the boundaries can tell where nothing will ever enter.
void require_inlets(const particles::Settings& settings, const Domain& domain) {
  for (const particles::Release& release : settings.releases) {
    const auto* inlet = std::get_if<particles::Release::Inlet>(&release.site);
    const auto admits = [&](const Opening& o) {
      return o.boundary.type != Case::Boundary::Type::wall &&
             (o.name == inlet->name || side::names[o.side] == inlet->name);
    };
    if (inlet != nullptr && std::ranges::none_of(domain.openings, admits))
      throw particles::fault(release.place, "nothing flows in through " + inlet->name + "; name an inlet");
  }
}

}  // namespace

ParticleSimulation::ParticleSimulation(Case description, const Device& device, const FaceVelocities* frozen)
    : case_(std::move(description)),
      device_(device),
      domain_(molecule_domain(case_, device)),
      vessel_(vessel_of(case_, domain_)) {
  particles::Vessel filled = vessel_;
  filled.flow = frozen;
  double speed = frozen != nullptr ? ranks(device).most(top_speed(*frozen)) : 0;
  std::optional<FaceVelocities> first;
  if (vessel_.unsteady) {
    lattice_ = std::make_unique<Simulation>(flow_case(case_), device);
    case_.flow = lattice_->description().flow;
    case_.lattice_step = lattice_->choices().step;
    projection_ = std::make_unique<FaceFlow>(domain_);
    filled.flow = &first.emplace(projection_->project(*lattice_));
    speed = lattice_->drive().speed;
  }
  schedule_ = schedule_particles(case_, speed, vessel_.volume());
  cloud_ = std::make_unique<particles::Cloud>(device, filled, settings_of(case_));
  if (lattice_) require_inlets(cloud_->settings(), domain_);
}

std::optional<Vec3> ParticleSimulation::advance(std::int64_t steps) {
  if (!lattice_) {
    cloud_->advance(steps);
    return std::nullopt;
  }
  // Each step takes the flow of its middle, which makes paths right to second order.
  for (; steps > 0; --steps) {
    const double middle = cloud_->time() + cloud_->settings().step / 2;
    lattice_->advance(std::llround(middle / lattice_->choices().step) - lattice_->steps());
    if (const std::optional<Vec3> place = lattice_->find_divergence(true)) return place;
    const FaceVelocities flow = projection_->project(*lattice_);
    particles::Vessel filled = vessel_;
    filled.flow = &flow;
    cloud_->set_flow(filled);
    cloud_->advance(1);
  }
  return std::nullopt;
}

void ParticleSimulation::visit_state(const std::function<void(NamedState)>& visit) {
  cloud_->visit_state(visit);
  if (lattice_) lattice_->visit_state(visit);
}

}  // namespace tailrace::simulation
