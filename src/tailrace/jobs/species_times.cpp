#include "tailrace/jobs/species_times.hpp"

#include <algorithm>
#include <utility>

#include "tailrace/io/matrix_market.hpp"

namespace tailrace::jobs {
namespace {

using Form = SpeciesInput::Form;

Form calculated(const char* dimensions) {
  return {foam::text_entry("dimensions", fmt::format("[{} 0 0 0 0]", dimensions)), {}};
}

struct FieldWriter {
  const std::filesystem::path& folder;
  std::string time;
  const SpeciesInput& input;
  foam::Format format;

  [[nodiscard]] bool writes() const { return ranks(input.device).first(); }

  void cells(const std::string& name, mesh::Field field, const Form& form) const {
    field = input.part.collect(std::move(field));
    if (!writes()) return;
    write_object(folder / name, field.components == 1 ? "volScalarField" : "volVectorField", time,
                 field_entries(input.patches, form.dimensions, field.cells, field.boundary, field.components, false,
                               form.patches),
                 format);
  }
  void faces(const std::string& name, std::vector<double> values, const Form& form) const {
    values = input.part.collect_faces(std::move(values));
    if (!writes()) return;
    const int inner = input.part.counts().inner_faces;
    write_object(folder / name, "surfaceScalarField", time,
                 field_entries(input.patches, form.dimensions, std::span(values).first(inner),
                               std::span(values).subspan(inner), 1, true),
                 format);
  }
  void system(const std::string& name, const species::Terms& terms) const {
    using Entry = species::Terms::Entry;
    std::vector<Entry> matrix = terms.matrix;
    for (Entry& e : matrix) e = {input.part.number_of(e.row), input.part.number_of(e.column), e.value};
    matrix = ranks(input.device).collected(std::move(matrix));
    const std::vector<double> right_side = input.part.collect_cells(terms.right_side);
    if (!writes()) return;
    std::ranges::sort(matrix, {}, [](const Entry& e) { return std::pair(e.row, e.column); });
    io::write_matrix(folder / (name + "_A.mtx"), right_side.size(), matrix);
    io::write_column(folder / (name + "_b.mtx"), right_side);
  }
};

void write_terms(const FieldWriter& write, const foam::Case& c, species::Solver& solver, const species::Terms& terms) {
  const std::string& name = c.names[c.matrix_species];
  write.cells("grad_" + name, terms.gradient,
              {foam::text_entry("dimensions", c.settings.mixture() ? "[0 -1 0 0 0 0 0]" : "[0 -1 0 1 0 0 0]"), {}});
  if (c.matrix_species != c.settings.inert) write.system(name, terms);
  if (!c.settings.mixture()) return;
  const species::MixtureFluxes fluxes = solver.mixture_fluxes();
  write.cells("sumYDiffError", fluxes.diffusive_flux, calculated("1 -2 -1"));
  write.cells("hDiffCorrFlux", fluxes.enthalpy_flux, calculated("1 0 -3"));
  write.cells("diffAlphaD", fluxes.heating, calculated("1 -1 -3"));
  write.faces("phiUc", terms.correction_flux, calculated("1 0 -1"));
}

}  // namespace

void write_time(const std::filesystem::path& folder, foam::Case& c, SpeciesInput& input, const species::Terms* terms) {
  const FieldWriter write{folder, c.clock.name(), input, c.clock.format};
  species::Solver& solver = *input.solver;
  const species::Settings& settings = c.settings;
  const bool two_levels = settings.time == species::TimeScheme::backward;
  for (int i = 0; i < settings.species; ++i) {
    const mesh::Field field = solver.values(i);
    write.cells(c.names[i], field, input.forms[i]);
    if (two_levels && i != settings.inert)
      write.cells(c.names[i] + "_0", {solver.earlier_values(i), field.boundary}, input.forms[i]);
  }
  if (settings.continuity) {
    write.cells("rho", {solver.density(), input.boundary_density}, input.density_form);
    if (two_levels) write.cells("rho_0", {solver.earlier_density(), input.boundary_density}, input.density_form);
  }
  if (input.velocity) write.cells("U", *input.velocity, input.velocity_form);
  // A flux that was formed with the first density could not be formed again from a later one.
  if (!settings.mixture() || (settings.continuity && input.flux_was_formed))
    write.faces("phi", input.flux, calculated(settings.mixture() ? "1 0 -1" : "0 3 -1"));
  if (terms != nullptr) write_terms(write, c, solver, *terms);
  if (write.writes()) write_object(folder / "uniform/time", "dictionary", write.time + "/uniform", c.clock.state(), {});
}

}  // namespace tailrace::jobs
