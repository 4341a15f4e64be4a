#include "tailrace/channels/passages.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace::channels {
namespace {

using pores::PoreSpace;

PoreSpace space_on(const Device& device, const Slabs& slabs, std::span<const std::uint8_t> fluid) {
  if (!device.is_gpu()) return {device, slabs, fluid.data(), 1, 1};
  return {device, slabs, Buffer<std::uint8_t>(device, fluid).data(), 1, 1};
}

struct Rims {
  const Passages::Rim* rims;
  std::ptrdiff_t stride;  ///< between sides
  const double* from;
  double* to;

  [[nodiscard]] KERNEL std::ptrdiff_t face(int rim) const { return rims[rim].side * stride + rims[rim].cell; }
};

struct ReadRims : Rims {
  KERNEL void operator()(Cell c) const { to[c.x] = from[face(c.x)]; }
};

struct WriteRims : Rims {
  KERNEL void operator()(Cell c) const { to[face(c.x)] = from[c.x]; }
};

struct Gather {
  const int* places;
  const float* field;
  double factor;
  float* cells;

  KERNEL void operator()(Cell c) const { cells[c.x] = static_cast<float>(factor * field[places[c.x]]); }
};

}  // namespace

Passages::Passages(const Device& device, const Grid& grid, const Slabs& slabs, std::span<const std::uint8_t> fluid,
                   PerAxis<bool> periodic, const Survey& survey)
    : grid_(grid),
      host_space_(space_on(cpu_device(device.threads), slabs, fluid)),
      space_(space_on(device, slabs, fluid)),
      neighbors_(std::size_t{1} * sides() * cells()) {
  pores::Edges edges{};
  for (int a = 0; a < 3; ++a) edges[a] = periodic[a] ? pores::Edge::wrap : pores::Edge::solid;
  const pores::PoreView pores = host_space_.view(edges);
  const Voxels all = host_faces();
#pragma omp parallel for num_threads(device.threads) schedule(static)
  for (int cell = 0; cell < all.cells; ++cell) {
    const Cell c = pores.cell(cell);
    for (int side = 0; side < all.sides; ++side) {
      const int next = pores.beside(c, side::outward(side)).pore, kind = survey(c, side, next >= 0);
      neighbors_[all.face(cell, side)] = kind == through ? next : kind == wall ? Voxels::wall : Voxels::rim(kind);
    }
  }
  for (int side = 0; side < all.sides; ++side) {
    for (int cell = 0; cell < all.cells; ++cell) {
      int& next = neighbors_[all.face(cell, side)];
      if (next >= Voxels::wall) continue;
      rims_.push_back({cell, side, Voxels::rim(next)});
      next = Voxels::rim(static_cast<int>(rims_.size()) - 1);
    }
  }
  device_neighbors_ = {device, neighbors_}, device_rims_ = {device, rims_};
  note_ways();
}

void Passages::note_ways() {
  const Voxels all = host_faces();
  const int* places = host_space_.view().voxels;
  std::vector<std::uint8_t> own(slabs().size().count());
  for (int side = 0; side < all.sides; ++side) {
    for (int cell = 0; cell < all.cells; ++cell) own[places[cell]] |= all.neighbor(cell, side) >= 0 ? 1 << side : 0;
  }
  const int first = slabs().begin() - sight, last = slabs().end() + sight;
  seen_origin_[slabs().axis()] = first, seen_ = slabs().layers(last - first);
  ways_ = slabs().fetch<std::uint8_t>(own, first, last);
}

std::vector<double> Passages::rim_outflows(const double* fluxes) const {
  Buffer<double> values(device(), rims_.size());
  for_each(device(), {static_cast<int>(rims_.size())}, ReadRims{{device_rims_.data(), cells(), fluxes, values.data()}});
  return values.download();
}

void Passages::gather(const float* field, double factor, float* cells) const {
  for_each(device(), {space_.count()}, Gather{space_.view().voxels, field, factor, cells});
}

void Passages::set_rim_outflows(std::span<const double> outflows, double* fluxes) const {
  const Buffer<double> values(device(), outflows);
  for_each(device(), {static_cast<int>(rims_.size())},
           WriteRims{{device_rims_.data(), cells(), values.data(), fluxes}});
  synchronize(device());
}

}  // namespace tailrace::channels
