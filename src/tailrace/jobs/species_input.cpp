#include "tailrace/jobs/species_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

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

/// Each rank needs enough work for its GPU.
Device device_for(int cells, const foam::Case& c, Device offered, bool required) {
  if (!required && 1.0 * cells * c.settings.species < species::least_for_gpu * ranks(offered).size())
    offered.gpu = Device::no_gpu;
  return offered;
}

mesh::Mesh read_whole_mesh(const foam::Case& c, const Device& offered, bool required) {
  mesh::Mesh mesh = foam::read_mesh(c.folder, [&](const char* name) {
    const fs::path path = c.latest({std::string("polyMesh/") + name}).value_or(c.folder / "constant/polyMesh" / name);
    if (!foam::find_file(path))
      throw InputError(path.string() + ": no such file; make the mesh first, as with blockMesh");
    return path;
  });
  const Device device = device_for(mesh.cells, c, offered, required);
  const double needed = least_memory(mesh, c.settings.species) / ranks(device).size();
  if (const auto room = static_cast<double>(free_memory(device)); needed > room) {
    throw InputError(
        fmt::format("{}: {} cells need more than {}{}, but {} has {} free; use a coarser mesh or another device",
                    mesh.name, mesh.cells, format_bytes(needed), ranks(device).several() ? " on each rank" : "",
                    name(device), format_bytes(room)));
  }
  return mesh;
}

SpeciesInput::Form form_of(const FieldFile& file, const mesh::Mesh& mesh) {
  SpeciesInput::Form form{file.root.at("dimensions"), {}};
  for (const mesh::Patch& patch : mesh.patches)
    form.patches.push_back(patch.kind == mesh::Patch::Kind::plain ? *file.patch_entry(patch) : foam::Entry{});
  return form;
}

struct Courant {
  double largest = 0, mean = 0;
};

Courant find_courant(const mesh::Geometry& geometry, std::span<const double> flux, const mesh::Field& density,
                     double step) {
  const mesh::Mesh& mesh = geometry.mesh;
  std::vector<double> numbers(mesh.cells);
  for (int face = 0; face < mesh.faces(); ++face) {
    numbers[mesh.owner[face]] += std::abs(flux[face]);
    if (face < mesh.inner_faces()) numbers[mesh.neighbor[face]] += std::abs(flux[face]);
  }
  for (int cell = 0; cell < mesh.cells; ++cell)
    numbers[cell] *= 0.5 * step / (density.cells[cell] * geometry.volumes[cell]);
  return {std::ranges::max(numbers), std::reduce(numbers.begin(), numbers.end()) / mesh.cells};
}

/// How a species starts.
struct Start {
  std::vector<double> cells, boundary;
  std::vector<species::Condition> conditions;
  SpeciesInput::Form form;
};

/// Whether it is a mixture that an earlier run has left.
bool is_continued(const foam::Case& c) { return c.settings.mixture() && c.clock.index > 0; }

Start read_start(const foam::Case& c, const mesh::Mesh& mesh, int species) {
  const FieldFile file(c.at_start(c.names[species]), c.folder, "volScalarField");
  const bool inert = species == c.settings.inert;
  Start start;
  start.cells = values_of(file.root.at("internalField"), mesh.cells);
  start.conditions = read_conditions(file, mesh, inert);
  // OpenFOAM starts the one scalar's inletOutlet from its stored value, and never updates an inert species' mixed.
  const char* stored = !c.settings.mixture() ? "inletOutlet" : is_continued(c) && inert ? "mixed" : "";
  start.boundary = stored_boundary(file, mesh, start.cells, stored);
  start.form = form_of(file, mesh);
  return start;
}

}  // namespace

SpeciesInput::SpeciesInput(const foam::Case& c, const Device& offered, bool required)
    : part(offered, [&] { return read_whole_mesh(c, offered, required); }),
      device(device_for(part.counts().cells, c, offered, required)),
      volumes(part.geometry().volumes),
      case_(c) {
  if (ranks(device).first() && !part.whole().folded_cells.empty()) {
    const mesh::Geometry& whole = part.whole();
    warnings.push_back(
        fmt::format("{}: the centre of cell {} lies outside one of its faces ({} such cells in all), which spoils the "
                    "results nearby; see checkMesh",
                    whole.mesh.name, whole.folded_cells[0], whole.folded_cells.size()));
  }
  make_solver();
  part.drop_geometry();
  read_species();
  read_properties();
  if (c.settings.time == species::TimeScheme::backward && c.clock.index > 0) read_earlier_step();
  if (ranks(device).first()) patches = part.whole().mesh.patches, section_.emplace(part.whole().mesh);
  part.drop_whole();
}

io::Image SpeciesInput::paint(int species, const std::string& title, const std::string& when) {
  const std::vector<double> cells = part.collect_cells(solver->values(species).cells);
  return section_ ? section_->paint(cells, title, case_.names[species], when) : io::Image{};
}

FieldFile SpeciesInput::open_frozen(const std::string& name, const char* type) const {
  return {case_.latest({name}).value_or(case_.at_start(name)), case_.folder, type};
}

void SpeciesInput::make_solver() {
  const Communicator& all = ranks(device);
  mesh::Field density = on_first([&] { return read_density(); });
  flux = on_first([&] { return read_flux(density); });
  flux_was_formed = all.any(flux_was_formed);
  const Courant numbers =
      all.each(on_first([&] { return find_courant(part.whole(), flux, density, case_.clock.step); })).front();
  courant = numbers.largest;
  density = part.deal(std::move(density)), flux = part.deal_faces(std::move(flux));
  if (all.any(velocity.has_value())) velocity = part.deal(std::move(velocity).value_or(mesh::Field{}));

  species::Settings settings = case_.settings;
  settings.ordering = best_ordering(device, settings.time, numbers.mean);
  solver = std::make_unique<species::Solver>(device, part.geometry(), std::move(settings), flux);
  solver->set_density(density.cells);
  boundary_density = std::move(density.boundary);
}

mesh::Field SpeciesInput::read_density() {
  if (!case_.settings.mixture()) return uniform(part.whole().mesh, 1);
  const FieldFile file = open_frozen("rho");
  mesh::Field density = checked(file, part.whole(), {.length = -3, .mass = 1}, Sign::positive);
  density_form = form_of(file, part.whole().mesh);
  return density;
}

/// On the whole, as is the velocity that it leaves.
std::vector<double> SpeciesInput::read_flux(const mesh::Field& density) {
  const mesh::Geometry& whole = part.whole();
  const bool mixture = case_.settings.mixture();
  const std::optional<fs::path> source = case_.latest({"phi", "U"});
  if (!source)
    throw InputError(case_.at_start("U").string() + ": no such file; the case needs a velocity U or a flux phi");
  flux_was_formed = source->filename() == "U";
  if (flux_was_formed || (!mixture && case_.latest({"U"}))) {
    FieldFile file = open_frozen("U", "volVectorField");
    file.boundary_matters = flux_was_formed;
    velocity = checked(file, whole, {.length = 1, .time = -1}, Sign::any), velocity_form = form_of(file, whole.mesh);
  }
  std::vector<double> on_faces;
  if (!flux_was_formed) {
    const FieldFile file(*source, case_.folder, "surfaceScalarField");
    foam::require_dimensions(file.root.at("dimensions"), mixture ? 1 : 0, mixture ? 0 : 3, -1);
    on_faces = file.on_faces(whole.mesh);
  } else if (velocity) {
    for (std::size_t i = 0; i < velocity->cells.size(); ++i) velocity->cells[i] *= density.cells[i / 3];
    for (std::size_t i = 0; i < velocity->boundary.size(); ++i) velocity->boundary[i] *= density.boundary[i / 3];
    on_faces = whole.flux_of(*velocity);
  }
  if (mixture) velocity.reset();
  return on_faces;
}

void SpeciesInput::read_species() {
  std::vector<double> sums;
  for (int i = 0; i < case_.settings.species; ++i) {
    Start start = on_first([&] { return read_start(case_, part.whole().mesh, i); });
    sums.resize(start.cells.size());
    std::ranges::transform(sums, start.cells, sums.begin(), std::plus());
    solver->set_conditions(i, part.deal_boundary(std::move(start.conditions)));
    const mesh::Field values = part.deal({std::move(start.cells), std::move(start.boundary)});
    solver->set_values(i, values.cells, values.boundary);
    forms.push_back(std::move(start.form));
  }
  if (is_continued(case_)) solver->close();
  const auto worst = std::ranges::max_element(sums, {}, [](double sum) { return std::abs(sum - 1); });
  if (case_.settings.mixture() && worst != sums.end() && std::abs(*worst - 1) > 1e-3) {
    warnings.push_back(fmt::format(
        "{}: the mass fractions of cell {} add up to {:.6g}; from the first step on, {} is what the others leave",
        case_.at_start("").parent_path().string(), worst - sums.begin(), *worst, case_.names[case_.settings.inert]));
  }
}

void SpeciesInput::read_properties() {
  const species::Settings& settings = case_.settings;
  if (!settings.mixture()) return solver->set_diffusivity(0, uniform(part.mesh(), case_.diffusivity));
  const auto frozen = [&](const std::string& name, Dimension dimension, Sign sign) {
    return part.deal(on_first([&] { return checked(open_frozen(name), part.whole(), dimension, sign); }));
  };
  const auto diffusivity = [&](const std::string& name) {
    return frozen(name, {.length = -1, .mass = 1, .time = -1}, Sign::not_negative);
  };
  const mesh::Field alpha = diffusivity("alpha");
  solver->set_thermal_diffusivity(alpha);
  if (ranks(device).any(case_.latest({"mut"}).has_value())) solver->set_turbulent_viscosity(diffusivity("mut"));
  for (int i = 0; i < settings.species; ++i) {
    solver->set_diffusivity(i, case_.unity_lewis ? alpha : diffusivity("rhoD_" + case_.names[i]));
    if (settings.enthalpies)
      solver->set_enthalpy(i, frozen("ha_" + case_.names[i], {.length = 2, .time = -2}, Sign::any));
  }
  if (std::ranges::any_of(settings.reactions, [](const species::Reaction& r) {
        return r.temperature_exponent != 0 || r.activation_temperature != 0;
      }))
    solver->set_temperature(frozen("T", {}, Sign::positive).cells);
}

void SpeciesInput::read_earlier_step() {
  solver->continue_after(case_.clock.stored_step);
  const auto earlier = [&](const std::string& name) -> std::optional<std::vector<double>> {
    const fs::path path = case_.at_start(name + "_0");
    if (ranks(device).any(foam::find_file(path).has_value())) {
      return part.deal_cells(on_first([&] {
        return values_of(FieldFile(path, case_.folder, "volScalarField").root.at("internalField"), part.counts().cells);
      }));
    }
    warnings.push_back(path.string() +
                       ": no such file, so the backward scheme takes the field to have been steady before, as OpenFOAM "
                       "does; to start afresh, remove uniform/time");
    return {};
  };
  for (int lane = 0; lane < case_.settings.solved(); ++lane) {
    const int i = case_.settings.species_in(lane);
    if (const auto values = earlier(case_.names[i])) solver->set_earlier_values(i, *values);
  }
  if (!case_.settings.continuity) return;
  if (const auto values = earlier("rho")) solver->set_earlier_density(*values);
}

}  // namespace tailrace::jobs
