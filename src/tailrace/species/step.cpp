#include <algorithm>
#include <utility>

#include "tailrace/species/passes.hpp"
#include "tailrace/species/state.hpp"

namespace tailrace::species {
namespace {

template <class T>
const T& for_species(const std::vector<T>& values, int species) {
  return values.size() == 1 ? values[0] : values.at(species);
}

bool needs_gradients(const Settings& settings) {
  using enum Convection::Kind;
  return settings.diffusion.correction > 0 || settings.convection.kind == linear_upwind ||
         settings.convection.kind == limited;
}

/// Reactions end a step somewhere else than the transport does, so with them no guess is made from earlier steps.
int history_depth(const Settings& settings) {
  if (settings.time == TimeScheme::steady) return 1;
  return settings.reactions.empty() ? Extrapolate::depth : 2;
}

}  // namespace

GroupArrays::GroupArrays(const Layout& layout, const Settings& settings, int width)
    : stride(width), diffusivity(layout, width) {
  const std::size_t on_sides = diffusivity.sides.size();
  if (settings.enthalpies) enthalpy = {layout, static_cast<std::size_t>(width)};
  for (Buffer<double>* array : {&sides, &fraction, &given, &slope}) *array = {layout.device, on_sides};
  kinds = {layout.device, on_sides};
  if (needs_gradients(settings)) gradients = {layout.device, 3 * diffusivity.cells.size()};
}

Group GroupArrays::view(double* cells) {
  return {stride,       {cells, sides.data()}, diffusivity.view(), enthalpy.view(), fraction.data(),
          given.data(), slope.data(),          kinds.data(),       gradients.data()};
}

Solver::State::State(const Device& device, const mesh::Geometry& geometry, Settings given,
                     std::span<const double> face_flux)
    : settings(std::move(given)),
      layout(device, geometry, settings, face_flux),
      history(layout, history_depth(settings)),
      solved_arrays(layout, settings, layout.stride),
      inert_arrays(layout, settings, settings.mixture() ? 1 : 0),
      side_flux(device, layout.sides),
      eddy(layout, 1),
      means(device, layout.stride) {
  const std::size_t cells = layout.cells;
  for (Buffer<double>* array : {&link_flux, &kept, &carried}) *array = Buffer<double>(device, layout.links);
  if (settings.convection.kind == Convection::Kind::limited) limited_weights = Buffer<double>(device, layout.links);
  for (Buffer<double>* array : {&next_density, &density, &density_before, &density_earlier})
    *array = {device, std::vector(cells, 1.0)};
  if (settings.mixture()) {
    inert_values = {device, layout.stored()}, heating = {device, cells};
    alpha = {layout, 1}, diffusive_flux = {layout, 1}, enthalpy_flux = {layout, 1};
  }
  if (!settings.reactions.empty()) {
    chemistry.emplace(device, settings);
    temperature = {device, cells};
  }
  std::vector<double> factors(layout.stride);
  for (int lane = 0; lane < settings.solved(); ++lane)
    factors[lane] = for_species(settings.relaxation, settings.species_in(lane));
  if (std::ranges::max(factors) > 0) relaxation = {device, factors};
}

Systems<Polyhedra> Solver::State::systems() {
  return {layout.faces(),    layout.stride,    solved_arrays.diffusivity.cells.data(),
          eddy.cells.data(), kept.data(),      carried.data(),
          diagonal.data(),   right_side.data()};
}

void Solver::State::prepare() {
  if (std::exchange(prepared, true)) return;
  for (const Group& group : {solved(), inert()}) prepare_sides(layout, group, side_flux.data());
}

void Solver::State::begin_step(double length) {
  earlier_step = std::exchange(step, length), started = true;
  std::swap(density_earlier, density_before), std::swap(density_before, density);
}

void Solver::State::fill_ghosts() {
  for (const Group& group : {solved(), inert()}) layout.share(group.values.cells, group.stride);
  if (std::exchange(properties_shared, true)) return;
  for (const Group& group : {solved(), inert()})
    layout.share(group.diffusivity.cells, group.stride), layout.share(group.enthalpy.cells, group.stride);
  layout.share(eddy.cells.data()), layout.share(alpha.cells.data());
}

void Solver::State::find_explicit_terms() {
  if (needs_gradients(settings)) {
    pass(layout, StoreGradients<Polyhedra>{layout.faces(), solved(), inert()});
    for (const Group& group : {solved(), inert()}) layout.share(group.gradients, 3 * group.stride);
  }
  if (settings.mixture()) {
    pass(layout, MixtureTerms<Polyhedra>{layout.faces(), solved(), inert(), alpha.read(), settings.diffusion.correction,
                                         diffusive_flux.view(), enthalpy_flux.view(), heating.data()});
    layout.share(diffusive_flux.cells.data());
  }
  if (settings.convection.kind == Convection::Kind::limited)
    pass(layout, LimitWeights<Polyhedra>{layout.faces(), solved(), inert(), link_flux.data(),
                                         settings.convection.limiter, limited_weights.data()});
}

/// `age` is the level of the history at which the step starts. The backward scheme's first step is Euler's.
TimeDerivative Solver::State::time_derivative(int age) {
  TimeDerivative time{0, 0, 0, density.data(), density_before.data(), density_earlier.data(), nullptr, nullptr};
  if (settings.time == TimeScheme::steady) return time;
  time.now = time.before = 1 / step, time.values_before = history.level(age);
  if (settings.time == TimeScheme::backward && earlier_step > 0) {
    time.now += 1 / (step + earlier_step);
    time.earlier = step / (earlier_step * (step + earlier_step));
    time.before = time.now + time.earlier, time.values_earlier = history.level(age + 1);
  }
  return time;
}

std::vector<Residual> Solver::State::assemble(int age, std::vector<double>& norms) {
  const Totals totals = pass(layout, AddValues{layout.stride, history.level(0)});
  std::vector<double> mean(layout.stride);
  for (int lane = 0; lane < layout.stride; ++lane) mean[lane] = totals(0, lane) / layout.all_cells;
  copy(layout.device, means.data(), mean.data(), mean.size());

  using Kernel = Assemble<Polyhedra>;
  const Totals sums = pass(layout, Kernel{.systems = systems(),
                                          .solved = solved(),
                                          .flux = {link_flux.data(), side_flux.data()},
                                          .eddy_sides = eddy.sides.data(),
                                          .diffusive_flux = diffusive_flux.read(),
                                          .limited_weights = limited_weights.data(),
                                          .time = time_derivative(age),
                                          .source = source.data(),
                                          .convection = settings.convection,
                                          .limit = settings.diffusion.correction,
                                          .means = means.data(),
                                          .relaxation = relaxation.data()});
  std::vector<Residual> residuals;
  for (int lane = 0; lane < settings.solved(); ++lane) {
    const Tolerance& tolerance = for_species(settings.tolerances, settings.species_in(lane));
    norms.push_back(tolerance.scaled ? sums(Kernel::spread, lane) + 1e-20 : 1);
    residuals.push_back(
        {.value = sums(Kernel::residual, lane),
         .goal = std::max(tolerance.absolute * norms.back(), tolerance.relative * sums(Kernel::residual, lane)),
         .size = sums(Kernel::size, lane),
         .diagonal_size = sums(Kernel::diagonal_size, lane),
         .least_iterations = tolerance.least_iterations,
         .most_iterations = tolerance.most_iterations});
  }
  return residuals;
}

void Solver::State::close() {
  pass(layout, Close<Polyhedra>{layout.faces(), solved(), inert()});
  if (settings.mixture()) close_inert_sides(layout, solved(), inert());
}

Report Solver::State::solve(bool first, const std::function<bool()>& wanted) {
  const bool steady = settings.time == TimeScheme::steady;
  if (!linear) {
    for (Buffer<double>* array : {&diagonal, &right_side}) *array = {layout.device, layout.stored() * layout.stride};
    linear = std::make_unique<LinearSolver>(layout, steady ? Precision::float64 : Precision::float32);
  }
  prepare();
  if (settings.continuity && !steady)
    conserve_mass(layout, {link_flux.data(), side_flux.data()}, step, density_before.data(), next_density.data());
  copy(layout.device, density.data(), next_density.data(), density.size());

  fill_ghosts();
  find_explicit_terms();
  std::vector<double> norms;
  std::vector<Residual> residuals = assemble(first ? 0 : 1, norms);
  if (wanted_terms.second != nullptr) read_terms(wanted_terms.first, *std::exchange(wanted_terms.second, nullptr));

  Report report{std::vector<Report::Solve>(settings.species)};
  std::vector<bool> still;
  for (int lane = 0; lane < settings.solved(); ++lane) {
    report.species[settings.species_in(lane)] = {.initial_residual = residuals[lane].value / norms[lane],
                                                 .exact_at_start = residuals[lane].near_rounding()};
    still.push_back(!residuals[lane].wants_more() || chemistry);
  }
  if (first && !steady) history.advance(step, still);
  linear->solve(systems(), history.level(0), residuals, wanted);
  for (int lane = 0; lane < settings.solved(); ++lane) {
    Report::Solve& entry = report.species[settings.species_in(lane)];
    entry.final_residual = residuals[lane].value / norms[lane];
    entry.iterations = 0.5 * residuals[lane].products, entry.converged = residuals[lane].met();
  }

  close();
  if (report.finite() && chemistry) {
    Chemistry& reactions = *chemistry;
    const Mixture mixture{solved(), inert(), density.data(), temperature.data()};
    const auto unfinished = reactions.react(layout.cells, mixture, step);
    report.unfinished_reactions = ranks(layout.device).total(unfinished);
    close();
  }
  return report;
}

}  // namespace tailrace::species
