#include "tailrace/jobs/species_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/foam/poly_mesh.hpp"

namespace tailrace::jobs {
namespace {

namespace fs = std::filesystem;
using foam::FieldFile;

/// Below what any case of this size takes.
double least_memory(const mesh::Mesh& mesh, int species) {
  return 100.0 * mesh.inner_faces() + 100.0 * mesh.cells * species;
}

mesh::Field uniform(const mesh::Mesh& mesh, double value) {
  return {std::vector(mesh.cells, value), std::vector(mesh.boundary_faces(), value)};
}

enum class Sign : std::uint8_t { any, not_negative, positive };

mesh::Field checked(const FieldFile& file, const mesh::Geometry& geometry, Dimension dimension, Sign sign) {
  foam::require_dimensions(file.root.at("dimensions"), dimension.mass, dimension.length, dimension.time);
  mesh::Field field = file.as_given(geometry);
  const auto least = std::ranges::min_element(field.cells);
  if (sign != Sign::any && (*least < 0 || (*least == 0 && sign == Sign::positive))) {
    file.root.at("internalField")
        .fail(fmt::format("cell {} holds {:g}; give values {}", least - field.cells.begin(), *least,
                          sign == Sign::positive ? "above 0" : "from 0 on"));
  }
  return field;
}

/// The stored values of the patches of one type, or else those of their cells. The rest is NaN, which has it evaluated.
std::vector<double> stored_boundary(const FieldFile& file, const mesh::Mesh& mesh, std::span<const double> cells,
                                    std::string_view type) {
  std::vector<double> boundary(mesh.boundary_faces(), std::nan(""));
  for (const mesh::Patch& patch : mesh.patches) {
    if (patch.kind != mesh::Patch::Kind::plain || type_of(*file.patch_entry(patch)) != type) continue;
    const auto first = boundary.begin() + (patch.start - mesh.inner_faces());
    for (int j = 0; j < patch.size; ++j) first[j] = cells[mesh.owner[patch.start + j]];
    if (const foam::Entry* value = file.patch_entry(patch)->find("value"))
      std::ranges::copy(values_of(*value, patch.size), first);
  }
  return boundary;
}

}  // namespace

SpeciesInput::SpeciesInput(const foam::Case& c, const Device& offered, bool required) : device(offered), case_(c) {
  mesh = foam::read_mesh(c.folder, [&](const char* name) {
    const fs::path path = c.latest({std::string("polyMesh/") + name}).value_or(c.folder / "constant/polyMesh" / name);
    if (!foam::find_file(path))
      throw InputError(path.string() + ": no such file; make the mesh first, as with blockMesh");
    return path;
  });
  if (!required && 1.0 * mesh.cells * c.settings.species < species::least_for_gpu) device = cpu_device(device.threads);
  if (const double needed = least_memory(mesh, c.settings.species); needed > static_cast<double>(free_memory(device))) {
    throw InputError(fmt::format(
        "{}: {} cells need more than {}, but {} has {} free; use a coarser mesh or another device", mesh.name,
        mesh.cells, format_bytes(needed), name(device), format_bytes(static_cast<double>(free_memory(device)))));
  }
  const mesh::Geometry geometry(mesh, device.threads);
  volumes = geometry.volumes;
  if (!geometry.folded_cells.empty()) {
    warnings.push_back(
        fmt::format("{}: the centre of cell {} lies outside one of its faces ({} such cells in all), which spoils the "
                    "results nearby; see checkMesh",
                    mesh.name, geometry.folded_cells[0], geometry.folded_cells.size()));
  }
  mesh::Field density = uniform(mesh, 1);
  if (c.settings.mixture()) {
    const FieldFile file = open_frozen("rho");
    density = checked(file, geometry, {.length = -3, .mass = 1}, Sign::positive), density_form = form_of(file);
  }
  read_flux(geometry, density);
  species::Settings settings = c.settings;
  settings.ordering = best_ordering(device, settings.time, find_courant(density));
  solver = std::make_unique<species::Solver>(device, geometry, std::move(settings), flux);
  solver->set_density(density.cells);
  boundary_density = std::move(density.boundary);
  read_species();
  read_properties(geometry);
  if (c.settings.time == species::TimeScheme::backward && c.clock.index > 0) read_earlier_step();
}

FieldFile SpeciesInput::open_frozen(const std::string& name, const char* type) const {
  return {case_.latest({name}).value_or(case_.at_start(name)), case_.folder, type};
}

SpeciesInput::Form SpeciesInput::form_of(const FieldFile& file) const {
  Form form{file.root.at("dimensions"), {}};
  for (const mesh::Patch& patch : mesh.patches)
    form.patches.push_back(patch.kind == mesh::Patch::Kind::plain ? *file.patch_entry(patch) : foam::Entry{});
  return form;
}

void SpeciesInput::read_flux(const mesh::Geometry& geometry, const mesh::Field& density) {
  const bool mixture = case_.settings.mixture();
  const std::optional<fs::path> source = case_.latest({"phi", "U"});
  if (!source)
    throw InputError(case_.at_start("U").string() + ": no such file; the case needs a velocity U or a flux phi");
  flux_was_formed = source->filename() == "U";
  if (flux_was_formed || (!mixture && case_.latest({"U"}))) {
    FieldFile file = open_frozen("U", "volVectorField");
    file.boundary_matters = flux_was_formed;
    velocity = checked(file, geometry, {.length = 1, .time = -1}, Sign::any), velocity_form = form_of(file);
  }
  if (!flux_was_formed) {
    const FieldFile file(*source, case_.folder, "surfaceScalarField");
    foam::require_dimensions(file.root.at("dimensions"), mixture ? 1 : 0, mixture ? 0 : 3, -1);
    flux = file.on_faces(mesh);
  } else if (velocity) {
    for (std::size_t i = 0; i < velocity->cells.size(); ++i) velocity->cells[i] *= density.cells[i / 3];
    for (std::size_t i = 0; i < velocity->boundary.size(); ++i) velocity->boundary[i] *= density.boundary[i / 3];
    flux = geometry.flux_of(*velocity);
  }
  if (mixture) velocity.reset();
}

/// Notes the largest, and returns the mean.
double SpeciesInput::find_courant(const mesh::Field& density) {
  std::vector<double> numbers(mesh.cells);
  for (int face = 0; face < mesh.faces(); ++face) {
    numbers[mesh.owner[face]] += std::abs(flux[face]);
    if (face < mesh.inner_faces()) numbers[mesh.neighbor[face]] += std::abs(flux[face]);
  }
  for (int cell = 0; cell < mesh.cells; ++cell)
    numbers[cell] *= 0.5 * case_.clock.step / (density.cells[cell] * volumes[cell]);
  courant = std::ranges::max(numbers);
  return std::reduce(numbers.begin(), numbers.end()) / mesh.cells;
}

void SpeciesInput::read_species() {
  const bool continued = case_.settings.mixture() && case_.clock.index > 0;
  std::vector<double> sums(mesh.cells);
  for (int i = 0; i < case_.settings.species; ++i) {
    const FieldFile file(case_.at_start(case_.names[i]), case_.folder, "volScalarField");
    const std::vector<double> cells = values_of(file.root.at("internalField"), mesh.cells);
    solver->set_conditions(i, read_conditions(file, mesh, i == case_.settings.inert));
    // OpenFOAM starts the one scalar's inletOutlet from its stored value, and never updates an inert species' mixed.
    const char* stored = !case_.settings.mixture()                ? "inletOutlet"
                         : continued && i == case_.settings.inert ? "mixed"
                                                                  : "";
    solver->set_values(i, cells, stored_boundary(file, mesh, cells, stored));
    forms.push_back(form_of(file));
    std::ranges::transform(sums, cells, sums.begin(), std::plus());
  }
  if (continued) solver->close();
  const auto worst = std::ranges::max_element(sums, {}, [](double sum) { return std::abs(sum - 1); });
  if (case_.settings.mixture() && std::abs(*worst - 1) > 1e-3) {
    warnings.push_back(fmt::format(
        "{}: the mass fractions of cell {} add up to {:.6g}; from the first step on, {} is what the others leave",
        case_.at_start("").parent_path().string(), worst - sums.begin(), *worst, case_.names[case_.settings.inert]));
  }
}

void SpeciesInput::read_properties(const mesh::Geometry& geometry) {
  const species::Settings& settings = case_.settings;
  if (!settings.mixture()) return solver->set_diffusivity(0, uniform(mesh, case_.diffusivity));
  const auto diffusivity = [&](const std::string& name) {
    return checked(open_frozen(name), geometry, {.length = -1, .mass = 1, .time = -1}, Sign::not_negative);
  };
  const mesh::Field alpha = diffusivity("alpha");
  solver->set_thermal_diffusivity(alpha);
  if (case_.latest({"mut"})) solver->set_turbulent_viscosity(diffusivity("mut"));
  for (int i = 0; i < settings.species; ++i) {
    solver->set_diffusivity(i, case_.unity_lewis ? alpha : diffusivity("rhoD_" + case_.names[i]));
    if (settings.enthalpies)
      solver->set_enthalpy(
          i, checked(open_frozen("ha_" + case_.names[i]), geometry, {.length = 2, .time = -2}, Sign::any));
  }
  if (std::ranges::any_of(settings.reactions, [](const species::Reaction& r) {
        return r.temperature_exponent != 0 || r.activation_temperature != 0;
      }))
    solver->set_temperature(checked(open_frozen("T"), geometry, {}, Sign::positive).cells);
}

void SpeciesInput::read_earlier_step() {
  solver->continue_after(case_.clock.stored_step);
  const auto earlier = [&](const std::string& name) -> std::vector<double> {
    const fs::path path = case_.at_start(name + "_0");
    if (foam::find_file(path))
      return values_of(FieldFile(path, case_.folder, "volScalarField").root.at("internalField"), mesh.cells);
    warnings.push_back(path.string() +
                       ": no such file, so the backward scheme takes the field to have been steady before, as OpenFOAM "
                       "does; to start afresh, remove uniform/time");
    return {};
  };
  for (int lane = 0; lane < case_.settings.solved(); ++lane) {
    const int i = case_.settings.species_in(lane);
    if (const std::vector<double> values = earlier(case_.names[i]); !values.empty())
      solver->set_earlier_values(i, values);
  }
  if (!case_.settings.continuity) return;
  if (const std::vector<double> values = earlier("rho"); !values.empty()) solver->set_earlier_density(values);
}

}  // namespace tailrace::jobs
