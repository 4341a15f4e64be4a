#include "tailrace/species/border.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>

namespace tailrace::species {
namespace {

Halo host_halo(Device device, const mesh::Mesh& mesh) {
  device.gpu = Device::no_gpu;
  std::vector<Halo::Ghost> ghosts;
  ghosts.reserve(mesh.ghosts.size());
  for (const mesh::Ghost& ghost : mesh.ghosts) ghosts.push_back({ghost.rank, static_cast<std::uint32_t>(ghost.cell)});
  return {device, ghosts};
}

}  // namespace

Border::Border(const Device& device, const mesh::Geometry& geometry)
    : device_(device), geometry_(geometry), on_host_(host_halo(device, geometry.mesh)) {}

std::vector<int> Border::phases() const {
  const mesh::Mesh& mesh = geometry_.mesh;
  const mesh::CellFaces& faces = geometry_.cell_faces;
  const Communicator& all = ranks(device_);
  std::vector<std::pair<int, int>> waits;  // a cell, and a ghost that it follows
  for (int cell = 0; cell < mesh.cells && !all.first(); ++cell) {
    for (int i = faces.starts[cell]; i < faces.starts[cell + 1]; ++i) {
      const int other = faces.beyond[i];
      if (other >= mesh.cells && mesh.ghosts[other - mesh.cells].rank < all.rank()) waits.emplace_back(cell, other);
    }
  }
  std::vector<int> phases(mesh.cells + mesh.ghosts.size());
  for (bool moved = true; all.any(moved);) {
    on_host_.refresh(phases.data(), mesh.cells);
    moved = false;
    for (const auto& [cell, ghost] : waits) {
      if (phases[cell] <= phases[ghost]) phases[cell] = phases[ghost] + 1, moved = true;
    }
  }
  phases.resize(mesh.cells);
  return phases;
}

Halo Border::halo(std::span<const int> old_cells) const {
  const mesh::Mesh& mesh = geometry_.mesh;
  std::vector<std::uint32_t> places(mesh.cells + mesh.ghosts.size());
  for (int cell = 0; cell < mesh.cells; ++cell) places[old_cells[cell]] = cell;
  on_host_.refresh(places.data(), mesh.cells);
  std::vector<Halo::Ghost> ghosts(mesh.ghosts.size());
  for (std::size_t i = 0; i < ghosts.size(); ++i) ghosts[i] = {mesh.ghosts[i].rank, places[mesh.cells + i]};
  return {device_, ghosts};
}

}  // namespace tailrace::species
