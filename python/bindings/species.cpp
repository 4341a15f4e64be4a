// Meshes, and the solver of species on them.
#include <nanobind/stl/array.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bridge.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/mesh/box.hpp"
#include "tailrace/mesh/check.hpp"
#include "tailrace/mesh/geometry.hpp"
#include "tailrace/species/solver.hpp"

namespace tailrace::python {
namespace {

using Reals = HostArray<double>;
using Indices = HostArray<int>;
using species::Solver;

template <class T>
nb::object rows_of(std::vector<T> values, std::int64_t width = 1) {
  std::vector<std::int64_t> shape{std::ssize(values) / width};
  if (width > 1) shape.push_back(width);
  return python::to_python(owning(std::move(values), shape));
}

/// The cells, and then the faces of the boundary.
nb::object rows_of(mesh::Field field) {
  field.cells.insert(field.cells.end(), field.boundary.begin(), field.boundary.end());
  return rows_of(std::move(field.cells), field.components);
}

struct Polyhedra {
  explicit Polyhedra(mesh::Mesh given) : mesh(std::move(given)), geometry(mesh, cpu_device().threads) {}

  /// The reverse of rows_of.
  [[nodiscard]] species::FieldView split(const Reals& rows, std::size_t width = 1) const {
    const std::size_t cells = width * mesh.cells;
    if (rows.size() != cells + width * mesh.boundary_faces()) throw InputError("a field does not fit the mesh");
    return {span_of(rows).first(cells), span_of(rows).subspan(cells)};
  }

  mesh::Mesh mesh;
  mesh::Geometry geometry;
};

/// A name, a number of faces, a Patch::Kind and a partner.
using PatchRow = std::tuple<std::string, int, int, int>;

Polyhedra* from_arrays(const Reals& points, const Indices& starts, const Indices& corners, const Indices& owner,
                       const Indices& neighbor, const std::vector<PatchRow>& patches) {
  const nb::gil_scoped_release release;
  const auto list = [](const Indices& given) { return std::vector(given.data(), given.data() + given.size()); };
  mesh::Mesh m;
  m.name = "the mesh", m.face_starts = list(starts), m.face_points = list(corners);
  m.owner = list(owner), m.neighbor = list(neighbor);
  for (const double* p = points.data(); p + 3 <= points.data() + points.size(); p += 3)
    m.points.push_back({p[0], p[1], p[2]});
  for (std::int64_t start = m.inner_faces(); const auto& [name, size, kind, partner] : patches) {
    m.patches.push_back({.name = name,
                         .kind = static_cast<mesh::Patch::Kind>(kind),
                         .start = static_cast<int>(start),
                         .size = size,
                         .partner = partner,
                         .place = "periodic"});
    start += size;
  }
  count_and_check(m);
  return new Polyhedra(std::move(m));
}

/// The corners, owners and neighbours of a box's faces, and the sizes of its patches.
nb::tuple box_faces(const std::array<int, 3>& cells) {
  mesh::Mesh box = mesh::make_box({cells[0], cells[1], cells[2]}, {{}, {1, 1, 1}});
  nb::dict patches;
  for (const mesh::Patch& patch : box.patches) patches[patch.name.c_str()] = patch.size;
  return nb::make_tuple(rows_of(std::move(box.face_points), 4), rows_of(std::move(box.owner)),
                        rows_of(std::move(box.neighbor)), patches);
}

void add_mesh(nb::module_& module) {
  module.def("box_faces", box_faces);
  nb::class_<Polyhedra>(module, "Mesh")
      .def(nb::new_(&from_arrays))
      .def("volumes", [](const Polyhedra& p) { return rows_of(p.geometry.volumes); })
      .def("centers", [](const Polyhedra& p) { return rows_of(flattened(p.geometry.centers), 3); })
      .def("areas", [](const Polyhedra& p) { return rows_of(flattened(p.geometry.areas), 3); })
      .def("face_centers", [](const Polyhedra& p) { return rows_of(flattened(p.geometry.face_centers), 3); })
      .def("folded_cells", [](const Polyhedra& p) { return p.geometry.folded_cells; })
      .def("flux_of", [](const Polyhedra& p, const Reals& vectors) {
        const auto [cells, boundary] = p.split(vectors, 3);
        return rows_of(p.geometry.flux_of({{cells.begin(), cells.end()}, {boundary.begin(), boundary.end()}, 3}));
      });
}

struct Transport {
  std::shared_ptr<const Polyhedra> polyhedra;
  Solver solver;
  std::string device;
  bool steady;
};

/// The schemes are numbered as their enumerations are.
Transport* make_transport(const std::shared_ptr<const Polyhedra>& polyhedra, int count, int inert, const Reals& flux,
                          int time, int convection, int limiter, bool continuity, double tolerance,
                          const std::string& request, int threads) {
  const CallersGpu callers_gpu;
  jobs::require_within(std::optional(threads), "threads", 0, Device::most_threads);
  const nb::gil_scoped_release release;
  species::Settings s{.species = count, .inert = inert, .continuity = continuity, .tolerances = {{tolerance}}};
  s.enthalpies = s.mixture(), s.time = static_cast<species::TimeScheme>(time), s.diffusion.correction = 1;
  const bool steady = s.time == species::TimeScheme::steady;
  s.convection = {.kind = static_cast<species::Convection::Kind>(convection),
                  .limiter = {.kind = limiter, .unit_range = s.mixture()},
                  .bounded = steady};
  const bool small = 1.0 * polyhedra->mesh.cells * count < species::least_for_gpu;
  const Device device = open_device(request == "auto" && small ? "cpu" : request, threads);
  s.ordering = best_ordering(device, s.time, 0);
  return new Transport{polyhedra, {device, polyhedra->geometry, s, span_of(flux)}, name(device), steady};
}

/// Whether it converged and stayed finite, and the residuals and iterations of each species.
nb::tuple advance(Transport& t, double step) {
  const species::Report report = Watch(nb::none()).run([&](const Monitor& monitor) {
    // A time step that was cut short would be wrong, but a steady iterate only less right.
    t.solver.go_on = [&] { return !t.steady || !monitor.should_stop(); };
    return t.solver.advance(step);
  });
  std::vector<double> figures;
  for (const species::Report::Solve& solve : report.species)
    figures.insert(figures.end(), {solve.initial_residual, solve.final_residual, solve.iterations});
  return nb::make_tuple(report.converged(), report.finite(), rows_of(std::move(figures), 3));
}

void set_conditions(Transport& t, int index, const Indices& kinds, const Reals& values) {
  std::vector<species::Condition> conditions(std::min(kinds.size(), values.size()));
  for (std::size_t face = 0; face < conditions.size(); ++face) {
    species::Condition& c = conditions[face];
    c.kind = static_cast<species::Condition::Kind>(kinds.data()[face]);
    (c.kind == species::Condition::Kind::gradient ? c.gradient : c.value) = values.data()[face];
  }
  t.solver.set_conditions(index, conditions);
}

}  // namespace

void add_species(nb::module_& module) {
  add_mesh(module);
  using T = Transport;
  nb::class_<T> solver(module, "SpeciesSolver");
  solver.def(nb::new_(&make_transport)).def_ro("device", &T::device);
  const auto method = [&](const char* name, auto function) {
    solver.def(name, function, nb::call_guard<CallersGpu>());
  };
  method("advance", advance);
  method("set_conditions", set_conditions);
  method("set_flux", [](T& t, const Reals& a) { t.solver.set_flux(span_of(a)); });
  method("set_density", [](T& t, const Reals& a) { t.solver.set_density(span_of(a)); });
  method("set_start_density", [](T& t, const Reals& a) { t.solver.set_start_density(span_of(a)); });
  method("set_values", [](T& t, int i, const Reals& a) { t.solver.set_values(i, span_of(a)); });
  method("set_source", [](T& t, int i, const Reals& a) { t.solver.set_source(i, span_of(a)); });
  method("set_diffusivity", [](T& t, int i, const Reals& a) { t.solver.set_diffusivity(i, t.polyhedra->split(a)); });
  method("set_enthalpy", [](T& t, int i, const Reals& a) { t.solver.set_enthalpy(i, t.polyhedra->split(a)); });
  method("set_thermal_diffusivity",
         [](T& t, const Reals& a) { t.solver.set_thermal_diffusivity(t.polyhedra->split(a)); });
  method("set_turbulent_viscosity",
         [](T& t, const Reals& a) { t.solver.set_turbulent_viscosity(t.polyhedra->split(a)); });
  method("values", [](T& t, int i) { return rows_of(t.solver.values(i)); });
  method("density", [](T& t) { return rows_of(t.solver.density()); });
  method("mixture_fluxes", [](T& t) {
    species::MixtureFluxes f = t.solver.mixture_fluxes();
    return nb::make_tuple(rows_of(std::move(f.diffusive_flux)), rows_of(std::move(f.enthalpy_flux)),
                          rows_of(std::move(f.heating)));
  });
}

}  // namespace tailrace::python
