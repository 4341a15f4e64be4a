#include <algorithm>

#include "tailrace/species/state.hpp"

namespace tailrace::species {
namespace {

template <class T>
std::vector<T> fetch(const Device& device, const T* from, int count) {
  std::vector<T> values(count);
  copy(device, values.data(), from, values.size());
  return values;
}

/// Several links may join the same two cells.
void sort_and_merge(std::vector<Terms::Entry>& entries) {
  const auto place = [](const Terms::Entry& e) { return std::pair(e.row, e.column); };
  std::ranges::sort(entries, {}, place);
  std::size_t kept = 0;
  for (const Terms::Entry& entry : entries) {
    if (kept > 0 && place(entries[kept - 1]) == place(entry)) {
      entries[kept - 1].value += entry.value;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

mesh::Field Solver::State::download(OnMesh<Vec3> vectors) const {
  mesh::Field field{std::vector<double>(3 * static_cast<std::size_t>(layout.cells)),
                    std::vector<double>(3 * static_cast<std::size_t>(layout.boundary_faces)), 3};
  for (int a = 0; a < 3 && layout.cells > 0; ++a) {
    scatter(layout.device, {field.cells.data() + a, 3}, {reinterpret_cast<double*>(vectors.cells) + a, 3},
            layout.old_cells);
    if (layout.sides > 0)
      scatter(layout.device, {field.boundary.data() + a, 3}, {reinterpret_cast<double*>(vectors.sides) + a, 3},
              layout.side_faces);
  }
  return field;
}

void Solver::State::read_terms(int species, Terms& to) {
  const Device& device = layout.device;
  const int lane = std::max(settings.lane(species), 0);
  const Polyhedra faces = layout.faces();
  Stored<Vec3> gradient(layout, 1);
  find_gradient(layout, group_of(species), lane, gradient.view());
  to = {.gradient = download(gradient.view()), .matrix = {}, .right_side = {}, .correction_flux = {}};

  Buffer<double> link_fluxes(device, layout.links), link_entries(device, layout.links);
  list_links(layout, systems(), diffusive_flux.cells.data(), lane, link_fluxes.data(), link_entries.data());
  if (settings.mixture()) {
    to.correction_flux.resize(layout.inner_faces + layout.boundary_faces);
    const std::vector<mesh::HalfFace> halves = fetch(device, faces.halves, layout.links);
    const std::vector<double> fluxes = link_fluxes.download();
    for (int link = 0; link < layout.links; ++link) {
      if (!halves[link].flipped()) to.correction_flux[halves[link].face()] = fluxes[link];
    }
    const std::vector<Side> sides = fetch(device, faces.side_list, layout.sides);
    const std::vector<Vec3> j = diffusive_flux.sides.download();
    const std::vector<int> side_faces = layout.side_faces.download();
    for (int i = 0; i < layout.sides; ++i)
      to.correction_flux[layout.inner_faces + side_faces[i]] = sides[i].area * dot(j[i], sides[i].normal);
  }
  if (species == settings.inert) return;

  std::vector<double> on_diagonal(layout.cells);
  to.right_side.resize(layout.cells);
  scatter(device, {on_diagonal.data()}, {diagonal.data() + lane, layout.stride}, layout.old_cells);
  scatter(device, {to.right_side.data()}, {right_side.data() + lane, layout.stride}, layout.old_cells);
  const std::vector<int> old = layout.old_cells.download(), starts = fetch(device, faces.link_starts, layout.cells + 1);
  const std::vector<int> neighbors = fetch(device, faces.neighbors, layout.links);
  const std::vector<double> entries = link_entries.download();
  const auto in_mesh = [&](int cell) { return cell < layout.cells ? old[cell] : cell; };
  for (int cell = 0; cell < layout.cells; ++cell) {
    to.matrix.push_back({old[cell], old[cell], on_diagonal[old[cell]]});
    for (int link = starts[cell]; link < starts[cell + 1]; ++link)
      to.matrix.push_back({old[cell], in_mesh(neighbors[link]), entries[link]});
  }
  sort_and_merge(to.matrix);
}

}  // namespace tailrace::species
