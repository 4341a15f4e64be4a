#include "tailrace/simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"
#include "tailrace/simulation/lattice_units.hpp"

namespace tailrace::simulation {
namespace {

void require_room(const Case& c, const Device& device, std::optional<Extent> slab = {}) {
  const std::string lattice =
      c.flow.lattice.value_or(default_lattice(c.flow.collision.value_or("trt"), c.grid.dimensions));
  require_memory(device, as_vector(c.grid.cells), lattice, c.flow.precision,
                 "choose a larger cell, and check the units", slab);
}

Domain flow_domain(const Case& c, const Device& device) {
  require_room(c, device);
  return {c, device};
}

void require_in_grid(const Grid& grid, Vec3 point, const std::string& place, std::string_view what) {
  const Box3 box = grid.bounds();
  if (box.grown(1e-6 * grid.cell_size).contains(point)) return;
  const auto text = [&](Vec3 p) { return report::format_vector(p, grid.dimensions); };
  throw InputError(fmt::format("{}the {} at {} m is outside the grid; keep it between ({}) and ({})", at(place), what,
                               text(point), text(box.low), text(box.high)));
}

geometry::Sampler locate_probe(const geometry::Voxels& voxels, const Case::Probe& probe) {
  require_in_grid(voxels.grid(), probe.at, probe.place, "probe");
  geometry::Sampler sampler = sampler_at(voxels, probe.at);
  if (!sampler.cells.empty()) return sampler;
  throw InputError(fmt::format("{}the probe at {} m is inside a solid; move it into the fluid", at(probe.place),
                               report::format_vector(probe.at, voxels.grid().dimensions)));
}

}  // namespace

void require_memory(const Device& device, Vec3 cells, std::string_view lattice, Precision precision,
                    std::string_view remedy, std::optional<Extent> slab) {
  constexpr double longest_side = 1e9, largest_layer = 7e7;  // indices along an axis, and within a 3D layer, are 32-bit
  constexpr double host_bytes_per_cell = 6, slack = 64e6;
  const int dimensions = lattice == flow::D2Q9::name ? 2 : 3;
  const Communicator& all = ranks(device);
  const int axis = cells.z > 1 ? 2 : 1;
  Vec3 own = cells;
  own[axis] =
      slab ? (*slab)[axis] : std::clamp(std::ceil(cells[axis] / all.size()), std::min(cells[axis], 2.0), cells[axis]);
  const double count = own.x * own.y * own.z;
  const bool indexable = largest(cells) < longest_side && (dimensions == 2 || (own.x + 16) * own.y < largest_layer);
  const auto require = [&](const Device& where, double needed) {
    const auto available = static_cast<double>(free_memory(where));
    if (needed <= available) return;
    throw InputError(fmt::format("a grid of {} cells needs {} of memory{}, but {} has {} free; {}",
                                 report::format_cells(cells, dimensions), format_bytes(needed),
                                 all.several() ? fmt::format(" on rank {} of {}", all.rank(), all.size()) : "",
                                 name(where), format_bytes(available), remedy));
  };
  all.together([&] {
    require(device, flow::memory_needed(device, own, lattice, precision) + count + slack);
    require(Device{.communicator = device.communicator}, host_bytes_per_cell * count);
  });
  if (!all.any(!indexable)) return;
  throw InputError(
      fmt::format("a grid of {} cells is past the limit of {:g} in a row, or in 3D {:g} in a layer of x and y; {}",
                  report::format_cells(cells, dimensions), longest_side, largest_layer, remedy));
}

Simulation::Simulation(Case description, const Device& device)
    : case_(std::move(description)),
      device_(device),
      domain_(flow_domain(case_, device)),
      drive_(estimate_drive(case_, domain_)),
      choices_(choose(case_, domain_, drive_, domain_.warnings)),
      scales_(scales_of(case_, drive_, choices_)) {
  for (const Case::Probe& probe : case_.probes) probes_.push_back(locate_probe(domain_.voxels, probe));
  for (const Case::Line& line : case_.lines) {
    for (const Vec3 end : {line.from, line.to}) require_in_grid(case_.grid, end, line.place, "end of the line");
  }
  if (choices_.schedule.average_from) {
    averaging_.from = *choices_.schedule.average_from;
    means_ = Buffer<float>(device, (case_.grid.dimensions + 1) * domain_.slabs.size().count());
  }
  require_room(case_, device, domain_.slabs.size());  // the lattice and the slab are known only now
  solver_ = flow::make_solver(device, domain_.voxels, in_lattice_units(case_, domain_, drive_, choices_));
  if (const std::optional<Vec3> place = find_divergence(true)) {
    throw InputError(fmt::format("{}the initial flow is not finite, or far too strong, near ({}) m; check its formulas",
                                 at(case_.initial.place), report::format_vector(*place, case_.grid.dimensions)));
  }
}

void Simulation::take_over(Simulation& earlier) {
  const std::vector<NamedState> given = earlier.solver_->state(), own = solver_->state();
  std::vector<std::byte> piece;
  for (std::size_t part = 0; part < own.size(); ++part) {
    const NamedState &from = given[part], &to = own[part];
    if (from.records != to.records) continue;  // outlets that have changed begin to adapt afresh
    const std::size_t most = std::max<std::size_t>((1 << 24) / to.record_bytes, 1);
    for (std::size_t first = 0; first < to.records; first += most) {
      piece.resize(std::min(most, to.records - first) * to.record_bytes);
      from.save(first, piece), to.load(first, piece);
    }
  }
}

void Simulation::set_flow(const std::function<report::Reading(Cell)>& reading) {
  solver_->set_states([&](Vec3 center) {
    const Vec3 place = case_.grid.locate(center) + Vec3{0.5, 0.5, 0.5};
    const auto [pressure, velocity] =
        reading({static_cast<int>(place.x), static_cast<int>(place.y), static_cast<int>(place.z)});
    return flow::State{(pressure - scales_.base_pressure) / (scales_.pressure * flow::sound_speed_squared),
                       velocity / scales_.speed};
  });
}

Sample Simulation::sample() {
  const double area = std::pow(scales_.length, case_.grid.dimensions - 1), force = scales_.pressure * area;
  Sample sample;
  sample.time = time();
  sample.kinetic_energy = case_.output.kinetic_energy ? overview().kinetic_energy : NAN;
  for (int body = 0; body < std::ssize(case_.solids); ++body) {
    const flow::Exchange exchange = solver_->body_exchange(body, case_.solids[body].pivot);
    sample.loads.push_back({force * exchange.force, force * scales_.length * exchange.torque});
  }
  for (const Opening& opening : domain_.openings) {
    const flow::Exchange exchange = solver_->port_exchange(opening.number);
    const double inflow = opening.boundary.type == Case::Boundary::Type::wall ? 0 : -exchange.outflow;
    sample.ports.push_back(
        {scales_.speed * area * inflow, scales_.pressure_at(exchange.excess_density), force * exchange.force});
  }

  std::vector<Cell> cells;
  for (const geometry::Sampler& probe : probes_) {
    for (const geometry::WeightedCell& w : probe.cells) cells.push_back(w.cell);
  }
  const std::vector<report::Reading> readings = read(cells);
  auto reading = readings.begin();
  for (const geometry::Sampler& probe : probes_) {
    report::Reading& sum = sample.probes.emplace_back(report::Reading{scales_.base_pressure, {}});
    for (const geometry::WeightedCell& w : probe.cells) {
      sum.pressure += w.weight * (reading->pressure - scales_.base_pressure);
      sum.velocity += w.weight * reading->velocity;
      ++reading;
    }
  }
  return sample;
}

Overview Simulation::overview() {
  const flow::Census census = solver_->census();
  const auto cells = static_cast<double>(domain_.voxels.fluid_cells());
  return {scales_.speed * scales_.speed * census.kinetic_energy / cells, scales_.speed / cells * census.momentum,
          scales_.speed * std::sqrt(census.top_speed_squared),
          std::sqrt(census.top_speed_squared / flow::sound_speed_squared), std::sqrt(census.top_excess_squared)};
}

std::vector<report::Reading> Simulation::read(std::span<const Cell> cells) {
  std::vector<report::Reading> readings;
  for (const flow::State& state : solver_->states(cells)) {
    readings.push_back({scales_.pressure_at(state.excess_density), scales_.speed * state.velocity});
  }
  return readings;
}

void Simulation::add_to_means() {
  solver_->blend_into(means_.data(), scales_, 1 / static_cast<double>(++averaging_.samples));
}

std::vector<Field> Simulation::fields() {
  std::vector<Field> all = solver_->fields(scales_);
  if (averaging_.samples == 0) return all;
  const Extent size = domain_.slabs.size();
  const auto mean = [&](int k) { return View<const float>{means_.data() + k * size.count(), size}; };
  all.push_back({"mean_pressure", {mean(0)}});
  all.push_back({.name = "mean_velocity", .components = {}});
  for (int axis = 0; axis < case_.grid.dimensions; ++axis) all.back().components.emplace_back(mean(1 + axis));
  return all;
}

void Simulation::visit_state(const std::function<void(NamedState)>& visit) {
  for (NamedState& state : solver_->state()) visit(std::move(state));
  visit(named_state("flow.base_pressure", cpu_device(1), &scales_.base_pressure, 1));

  visit(named_state("means.count", cpu_device(1), &averaging_, 1));
  // Means that began at another time than the case now asks for begin again.
  if (const std::int64_t from = choices_.schedule.average_from.value_or(-1); averaging_.from != from) {
    averaging_ = {from, 0};
    if (from >= 0 && from <= steps()) {
      domain_.warnings.push_back(fmt::format(
          "average_from has changed, so the mean fields, lines and surfaces begin only after {:g} s", time()));
    }
  }
  if (averaging_.samples == 0) return;
  NamedState means = named_state("means.fields", device_, means_.data(), means_.size());
  means.stretches.assign(case_.grid.dimensions + 1, domain_.slabs.size().count());
  visit(std::move(means));
}

double Simulation::time_steps(double seconds) {
  const Communicator& all = ranks(device_);
  const int stretch = case_.grid.dimensions == 2 || all.any(device_.is_gpu()) ? whole_passes : 6;
  const std::int64_t first = steps();
  synchronize(device_);
  all.meet();
  const Stopwatch watch;
  do {
    advance(stretch);
    synchronize(device_);
  } while (all.most(watch.seconds()) < seconds);
  return static_cast<double>(steps() - first) * static_cast<double>(case_.grid.cells.count()) /
         all.most(watch.seconds());
}

}  // namespace tailrace::simulation
