#include "tailrace/species/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tailrace/species/state.hpp"

namespace tailrace::species {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw std::invalid_argument(fmt::format("species::Solver: {}", what));
}

void require_size(std::size_t size, int wanted, std::string_view each) {
  if (std::cmp_not_equal(size, wanted))
    require(false, fmt::format("{} values were given for {} {}", size, wanted, each));
}

Settings checked(Settings settings) {
  require(settings.solved() >= 1 && settings.species <= Settings::most_species,
          "there are too few or too many species");
  require(settings.inert >= Settings::no_inert && settings.inert < settings.species,
          "the inert species is none of them");
  require(settings.turbulent_schmidt > 0, "the turbulent Schmidt number must be positive");
  require(settings.reactions.empty() || (settings.time == TimeScheme::euler && settings.mixture()),
          "reactions need a mixture and Euler's scheme");
  return settings;
}

/// The lane of a species in its group.
int lane_of(const Settings& settings, int species) {
  require(species >= 0 && species < settings.species, "there is no such species");
  return std::max(settings.lane(species), 0);
}

void put_cells(const Layout& layout, Column to, std::span<const double> cells, double factor = 1) {
  require_size(cells.size(), layout.cells, "cells");
  gather(layout.device, to, cells, layout.old_cells, factor);
}

void put_sides(const Layout& layout, double* to, int stride, int lane, std::span<const double> boundary,
               double factor = 1) {
  require_size(boundary.size(), layout.boundary_faces, "faces of the boundary");
  if (layout.sides > 0) gather(layout.device, {to + lane, stride}, boundary, layout.side_faces, factor);
}

void put(const Layout& layout, OnMesh<double> to, int stride, int lane, FieldView from, double factor = 1) {
  put_cells(layout, {to.cells + lane, stride}, from.cells, factor);
  put_sides(layout, to.sides, stride, lane, from.boundary, factor);
}

std::vector<double> get_cells(const Layout& layout, Column from) {
  std::vector<double> cells(layout.cells);
  scatter(layout.device, {cells.data()}, from, layout.old_cells);
  return cells;
}

}  // namespace

bool Report::converged() const { return unfinished_reactions == 0 && std::ranges::all_of(species, &Solve::converged); }

bool Report::finite() const {
  return std::ranges::all_of(species, [](const Solve& solve) { return std::isfinite(solve.final_residual); });
}

Solver::Solver(const Device& device, const mesh::Geometry& geometry, Settings settings, std::span<const double> flux) {
  require_size(flux.size(), geometry.mesh.faces(), "faces");
  state_ = std::make_unique<State>(device, geometry, checked(std::move(settings)), flux);
  set_flux(flux);
}

Solver::~Solver() = default;

void Solver::set_flux(std::span<const double> flux) {
  State& s = *state_;
  require_size(flux.size(), s.layout.inner_faces + s.layout.boundary_faces, "faces");
  spread_flux(s.layout, flux, {s.link_flux.data(), s.side_flux.data()});
  s.prepared = false;
}

void Solver::set_density(std::span<const double> cells) {
  State& s = *state_;
  put_cells(s.layout, {s.next_density.data()}, cells);
  if (!s.density_given && (!s.started || s.settings.continuity)) put_cells(s.layout, {s.density.data()}, cells);
}

void Solver::set_start_density(std::span<const double> cells) {
  put_cells(state_->layout, {state_->density.data()}, cells);
  state_->density_given = true;
}

void Solver::set_diffusivity(int species, FieldView rho_d) {
  const Group group = state_->group_of(species);
  put(state_->layout, group.diffusivity, group.stride, lane_of(state_->settings, species), rho_d);
  state_->properties_shared = false;
}

void Solver::set_enthalpy(int species, FieldView h) {
  require(state_->settings.enthalpies, "enthalpies must be announced in the settings");
  const Group group = state_->group_of(species);
  put(state_->layout, group.enthalpy, group.stride, lane_of(state_->settings, species), h);
  state_->properties_shared = false;
}

void Solver::set_thermal_diffusivity(FieldView alpha) {
  require(state_->settings.mixture(), "only a mixture has a thermal diffusivity");
  put(state_->layout, state_->alpha.view(), 1, 0, alpha);
  state_->properties_shared = false;
}

void Solver::set_turbulent_viscosity(FieldView mut) {
  put(state_->layout, state_->eddy.view(), 1, 0, mut, 1 / state_->settings.turbulent_schmidt);
  state_->properties_shared = false;
}

void Solver::set_temperature(std::span<const double> cells) {
  require(state_->chemistry.has_value(), "only reactions need a temperature");
  put_cells(state_->layout, {state_->temperature.data()}, cells);
}

void Solver::set_source(int species, std::span<const double> cells) {
  State& s = *state_;
  require(species != s.settings.inert, "the inert species takes no source");
  if (s.source.size() == 0) s.source = {s.layout.device, s.layout.stored() * s.layout.stride};
  put_cells(s.layout, {s.source.data() + lane_of(s.settings, species), s.layout.stride}, cells);
}

void Solver::set_conditions(int species, std::span<const Condition> conditions) {
  State& s = *state_;
  require_size(conditions.size(), s.layout.boundary_faces, "faces of the boundary");
  store_conditions(s.layout, conditions, s.group_of(species), lane_of(s.settings, species));
  s.prepared = false;
}

void Solver::set_values(int species, std::span<const double> cells, std::span<const double> boundary) {
  State& s = *state_;
  const Group group = s.group_of(species);
  const std::vector<double> unknown(boundary.empty() ? s.layout.boundary_faces : 0, std::nan(""));
  put(s.layout, group.values, group.stride, lane_of(s.settings, species),
      {cells, boundary.empty() ? unknown : boundary});
  s.history.forget(), s.prepared = false;
}

void Solver::close() { state_->prepare(), state_->close(); }

void Solver::continue_after(double step) {
  State& s = *state_;
  require(s.settings.time == TimeScheme::backward && step > 0, "only the backward scheme goes on after a step");
  s.step = step;
  copy(s.layout.device, s.history.level(1), s.history.level(0),
       static_cast<std::size_t>(s.layout.cells) * s.layout.stride);
  copy(s.layout.device, s.density_before.data(), s.density.data(), s.density.size());
}

void Solver::set_earlier_values(int species, std::span<const double> cells) {
  State& s = *state_;
  require(s.settings.time == TimeScheme::backward && species != s.settings.inert, "that species has no earlier values");
  put_cells(s.layout, {s.history.level(1) + lane_of(s.settings, species), s.layout.stride}, cells);
}

void Solver::set_earlier_density(std::span<const double> cells) {
  put_cells(state_->layout, {state_->density_before.data()}, cells);
}

Report Solver::advance(double step) {
  require(step > 0 && std::isfinite(step), "a step must be positive");
  state_->begin_step(step);
  state_->density_given = false;
  return state_->solve(true, go_on);
}

Report Solver::repeat() {
  require(state_->started, "there is no step to repeat");
  return state_->solve(false, go_on);
}

mesh::Field Solver::values(int species) {
  State& s = *state_;
  s.prepare();
  const Group group = s.group_of(species);
  const int lane = lane_of(s.settings, species);
  mesh::Field field{get_cells(s.layout, {group.values.cells + lane, group.stride}),
                    std::vector<double>(s.layout.boundary_faces)};
  if (s.layout.sides > 0)
    scatter(s.layout.device, {field.boundary.data()}, {group.values.sides + lane, group.stride}, s.layout.side_faces);
  return field;
}

std::vector<double> Solver::density() { return get_cells(state_->layout, {state_->density.data()}); }

std::vector<double> Solver::earlier_values(int species) {
  State& s = *state_;
  require(s.started && s.settings.time != TimeScheme::steady && species != s.settings.inert,
          "that species has no earlier values");
  return get_cells(s.layout, {s.history.level(1) + lane_of(s.settings, species), s.layout.stride});
}

std::vector<double> Solver::earlier_density() { return get_cells(state_->layout, {state_->density_before.data()}); }

MixtureFluxes Solver::mixture_fluxes() {
  State& s = *state_;
  require(s.settings.mixture(), "only a mixture has these terms");
  return {s.download(s.diffusive_flux.view()),
          s.download(s.enthalpy_flux.view()),
          {get_cells(s.layout, {s.heating.data()}), std::vector<double>(s.layout.boundary_faces)}};
}

void Solver::keep_terms(int species, Terms& terms) {
  lane_of(state_->settings, species);
  state_->wanted_terms = {species, &terms};
}

mesh::Ordering best_ordering(const Device& device, TimeScheme time, double mean_courant) {
  return device.is_gpu() && time != TimeScheme::steady && mean_courant < 4 ? mesh::Ordering::colors
                                                                           : mesh::Ordering::downstream;
}

}  // namespace tailrace::species
