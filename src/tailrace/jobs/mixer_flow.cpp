#include "tailrace/jobs/mixer_flow.hpp"

#include <fmt/format.h>

namespace tailrace::jobs {
namespace {

using channels::Passages;
using channels::SteadyFlow;
using channels::Voxels;
using report::MixerSummary;
using report::Status;
using Role = ChipLayout::Role;

/// Up to these the depth-averaged model is the default, and beyond the last no flow in a duct stays laminar.
constexpr double flattest_deep = 0.5, slowest_fast = 2, turbulent = 2300;

double bytes_for(double cells, std::size_t species) { return cells * (620 + 130 * static_cast<double>(species)); }

std::string explain(const SteadyFlow& flow, const MixerCase& c, double reynolds) {
  const pores::Estimate last = flow.convergence.history.empty() ? pores::Estimate{} : flow.convergence.history.back();
  if (flow.end == SteadyFlow::End::diverged) {
    return fmt::format(
        "the flow does not become steady: it diverged at Re {:.3g}; lower the flow, or give a smaller {}", reynolds,
        c.place("cell"));
  }
  if (flow.end == SteadyFlow::End::restless) {
    return fmt::format(
        "the flow does not become steady: at Re {:.3g} it keeps changing, so its figures are those of one "
        "moment; lower the flow, or follow it in time with a case file",
        reynolds);
  }
  return fmt::format("the flow is not steady after {} steps, and may be off by {:.2g}%; raise {}", last.steps,
                     100 * last.error, c.place("max_steps"));
}

}  // namespace

std::optional<std::string> doubt_turbulence(const MixerSummary& summary) {
  const double reynolds = summary.reynolds.value_or(0);
  if (reynolds <= turbulent) return std::nullopt;
  return fmt::format(
      "the flow will not become steady: at Re {:.3g} it is turbulent; lower the flow, and check the units", reynolds);
}

MixerFlow::MixerFlow(const MixerPlan& plan, const ChipFile& file, const Device& device) : plan_(plan), device_(device) {
  lay_out(file.sample(file.cell()), 0);
  measure();
  choose_model(file);
  if (!start_) guess();
}

void MixerFlow::lay_out(Chip chip, int layers) {
  start_.reset(), passages_.reset();
  layout_ = std::make_unique<ChipLayout>(std::move(chip), plan_);
  const Chip& laid = layout_->chip();
  const double depth = std::max(layers, 1), share = 1.0 / ranks(device_).size();
  const double cells = depth * static_cast<double>(laid.slabs.ranks().total(std::ranges::count(laid.fluid, 1)));
  const double box = depth * static_cast<double>(laid.grid.cells.count());
  const double needed = bytes_for(cells, plan_.solutes.species.size());
  const std::size_t room = std::min(free_memory(device_), 2 * free_memory({.communicator = device_.communicator}));
  if (box > 2e9 || share * cells > 1e8 || share * (needed + box) > static_cast<double>(room)) {
    throw InputError(fmt::format("{}: {:.3g} fluid cells of {} need {} of memory, which is too much; give a larger {}",
                                 plan_.given.chip.string(), cells,
                                 report::format_length(layout_->chip().grid.cell_size), format_bytes(needed),
                                 plan_.given.place("cell")));
  }
  passages_ = layout_->passages(device_, layers);
}

void MixerFlow::measure() {
  const Voxels faces = passages_->host_faces();
  double walls = 0;
  for (int side = 0; side < faces.sides; ++side) {
    for (int cell = 0; cell < faces.cells; ++cell)
      walls += faces.neighbor(cell, side) == Voxels::wall ? wall_area(*passages_, cell, side) : 0;
  }
  const std::optional<double> depth = layout_->chip().depth;
  const auto cells = static_cast<double>(passages_->total());
  width_ = (depth ? 2 : 4) * cells / std::max(passages_->ranks().total(walls), 2.0) * passages_->grid().cell_size;
  diameter_ = depth ? 2 * width_ * *depth / (width_ + *depth) : width_;
}

void MixerFlow::guess() {
  if (!plan_.inlets.empty()) start_ = std::make_unique<channels::HeleShaw>(circuit());
}

void MixerFlow::choose_model(const ChipFile& file) {
  const MixerCase& c = plan_.given;
  const std::optional<double> depth = layout_->chip().depth;
  if (!depth && c.model == averaged_model)
    throw InputError(
        fmt::format("{}: {} is no flat chip of one depth in z; choose 3d", c.place("model"), c.chip.string()));
  reason_ = c.model ? "as asked" : "as it is no flat chip of one depth";
  if (!depth || c.model == averaged_model) return;
  if (!c.model) {
    reason_ = fmt::format("as depth over width is {:.2g}", *depth / width_);
    if (*depth <= flattest_deep * width_) {
      guess();
      if (!start_) return;
      const double first = reynolds(start_->mean_speed * passages_->grid().cell_size);
      reason_ += fmt::format(" and Re is {:.2g}", first);
      if (first <= slowest_fast) return;
    }
  }
  constexpr double most_across = 32, fewest_layers = 4;
  const double wanted =
      file.cell() * (c.cell ? 1 : std::max(1.0, std::floor(diameter_ / most_across / file.cell() + 0.5)));
  const double layers = std::clamp(std::round(*depth / wanted), fewest_layers, 1e6);
  const bool fits = std::abs(*depth / layers / file.cell() - 1) < 1e-6;
  Chip chip = file.sample(fits ? file.cell() : *depth / layers);
  const int drawn_out = chip.depth ? static_cast<int>(layers) : 0;
  lay_out(std::move(chip), drawn_out);
}

channels::Circuit MixerFlow::circuit() const {
  const double cell = passages_->grid().cell_size, viscosity = plan_.fluid.viscosity / (cell * cell);
  const std::optional<double> depth = averaged_depth();
  channels::Circuit circuit{
      *passages_, depth ? channels::Momentum::averaged(viscosity, *depth / cell) : channels::Momentum{viscosity},
      std::vector<channels::Drive>(layout_->ports().size())};
  for (std::size_t port = 0; port < circuit.drives.size(); ++port) {
    if (const MixerInlet* inlet = layout_->inlet(port))
      circuit.drives[port] = {
          inlet->by_pressure,
          inlet->value / (cell * cell * (inlet->by_pressure ? plan_.fluid.density : depth.value_or(cell)))};
  }
  return circuit;
}

simulation::Basin MixerFlow::basin() const {
  simulation::Basin basin{*passages_, fluxes_.data(), {}, averaged_depth()};
  for (std::size_t port = 0; port < layout_->ports().size(); ++port) {
    const MixerInlet* inlet = layout_->inlet(port);
    basin.surfaces.push_back({layout_->ports()[port].name, simulation::Surface::Kind::open,
                              inlet != nullptr ? inlet->concentration : Concentrations{}});
  }
  return basin;
}

void MixerFlow::describe(MixerSummary& s) const {
  const Chip& chip = layout_->chip();
  const double cell = chip.grid.cell_size, cells = static_cast<double>(passages_->total());
  s.model = averaged_depth() ? averaged_model : full_model, s.reason = reason_;
  s.grid = passages_->grid(), s.solid_cells = s.grid.cells.count() - passages_->total();
  s.fluid_volume = cells * basin().cell_volume();
  s.depth = chip.depth, s.width = width_, s.hydraulic_diameter = diameter_;
  s.density = plan_.fluid.density, s.viscosity = plan_.fluid.viscosity;
  s.memory_bytes = bytes_for(cells, plan_.solutes.species.size());
  for (std::size_t i = 0; i < layout_->ports().size(); ++i) {
    const geometry::Port& port = layout_->ports()[i];
    s.ports.push_back({port.name, std::string(ChipLayout::role_names[static_cast<int>(layout_->role(i))]),
                       static_cast<double>(port.cells.size()) * cell * chip.depth.value_or(cell)});
  }
  std::ranges::copy(layout_->warnings(), std::back_inserter(s.warnings));
  constexpr double fewest_across = 7.5;
  if (const double across = (averaged_depth() ? width_ : std::min(width_, chip.depth.value_or(width_))) / cell;
      across < fewest_across) {
    s.warnings.push_back(fmt::format(
        "the channels are {:.2g} cells across, so the figures may be several per cent off; give a smaller {}", across,
        plan_.given.place("cell")));
  }
  if (!start_) return;
  const double first = s.reynolds.emplace(reynolds(start_->mean_speed * cell));
  s.peclet = start_->mean_speed * cell * width_ / plan_.diffusivity;
  if (averaged_depth() && (chip.depth > flattest_deep * width_ || first > slowest_fast)) {
    s.warnings.push_back(
        fmt::format("with depth over width {:.2g} and Re {:.2g}, the averaged model may miss how the flow turns in "
                    "bends; compare with 3d",
                    chip.depth.value_or(0) / width_, first));
  }
}

void MixerFlow::add_ports(MixerSummary& s, MixerSummary::Flow& flow) const {
  const std::vector<Passages::Rim>& rims = passages_->rims();
  const std::vector<double> outflows = passages_->rim_outflows(fluxes_.data());
  const std::vector<float> held = passages_->with_ghosts<float>(pressure);
  std::vector<Vec3> sums(s.ports.size());  // of the faces, their inflows and their pressures
  for (std::size_t r = 0; r < rims.size(); ++r) {
    const auto [cell, side, port] = rims[r];
    const int second = passages_->host_faces().neighbor(cell, side ^ 1);
    sums[port] += Vec3{1, -outflows[r], second >= 0 ? 1.5 * held[cell] - 0.5 * held[second] : held[cell]};
  }
  passages_->ranks().add_up(std::span(sums));
  const double volume = basin().cell_volume();
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].x == 0) continue;
    const MixerInlet* inlet = layout_->inlet(i);
    const double rate = volume * sums[i].y, p = inlet == nullptr     ? 0
                                                : inlet->by_pressure ? inlet->value
                                                                     : sums[i].z / sums[i].x;
    s.ports[i].flow_rate = rate, s.ports[i].pressure = p;
    flow.pressure_drop = std::max(flow.pressure_drop, p), flow.flow_rate += std::max(rate, 0.0),
    flow.mass_imbalance += rate;
    if (inlet != nullptr && rate < 0)
      s.warnings.push_back(
          fmt::format("fluid leaves through the inlet {}, since its pressure is too low", inlet->port));
  }
  flow.mass_imbalance /= flow.flow_rate;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const double rate = s.ports[i].flow_rate.value_or(0), p = s.ports[i].pressure.value_or(0);
    if (rate != 0) s.ports[i].resistance = (rate > 0 ? p : p - flow.pressure_drop) / rate;
  }
}

void MixerFlow::add_figures(MixerSummary& s, const SteadyFlow& solved) {
  const double cell = passages_->grid().cell_size, viscosity = plan_.fluid.viscosity * plan_.fluid.density;
  const std::optional<double> depth = averaged_depth();
  pressure = solved.pressure.download(), velocity = solved.velocity.download();
  channels::WallShear rates = wall_shear(*passages_, velocity, depth ? std::optional(*depth / cell) : std::nullopt);
  shear = std::move(rates.of_cells);
  for (const auto& [values, unit] :
       {std::pair{&pressure, cell * cell * plan_.fluid.density}, {&velocity, cell}, {&shear, viscosity}}) {
    for (float& value : *values) value *= static_cast<float>(unit);
  }
  MixerSummary::Flow flow{.steady = solved.end == SteadyFlow::End::steady,
                          .error = solved.convergence.history.back().error,
                          .mean_shear = viscosity * rates.mean,
                          .top_shear = viscosity * rates.top};
  const std::size_t n = pressure.size();
  for (std::size_t i = 0; i < n; ++i) {
    const double speed = norm(Vec3{velocity[i], velocity[n + i], velocity[2 * n + i]});
    flow.mean_speed += speed / static_cast<double>(passages_->total()),
        flow.top_speed = std::max(flow.top_speed, speed);
  }
  flow.mean_speed = passages_->ranks().total(flow.mean_speed), flow.top_speed = passages_->ranks().most(flow.top_speed);
  add_ports(s, flow);
  flow.path_length = flow.mean_speed * s.fluid_volume / flow.flow_rate;
  s.flow = flow, s.reynolds = reynolds(flow.mean_speed), s.peclet = flow.mean_speed * width_ / plan_.diffusivity;
}

void MixerFlow::solve(MixerSummary& s, const simulation::Observer& observer) {
  if (const std::optional<std::string> doubt = doubt_turbulence(s)) {
    s.status = Status::not_converged, s.failure = *doubt;
    return;
  }
  constexpr double tolerance = 1e-4;
  const auto go_on = [&](const pores::Estimate& estimate) {
    observer.progress({.steps = estimate.steps, .unsteadiness = {}, .residual = estimate.error});
    return !observer.should_stop();
  };
  SteadyFlow flow = solve_flow(circuit(), *start_, {tolerance, plan_.given.max_steps.value_or(1'000'000), go_on});
  if (!flow.convergence.history.empty()) s.steps = flow.convergence.history.back().steps;
  fluxes_ = std::move(flow.fluxes), start_->fluxes = {}, start_->permeability = {};
  if (flow.end != SteadyFlow::End::diverged) add_figures(s, flow);
  if (flow.end != SteadyFlow::End::steady)
    s.status = Status::not_converged, s.failure = explain(flow, plan_.given, s.reynolds.value_or(0));
}

}  // namespace tailrace::jobs
