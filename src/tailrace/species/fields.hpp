// The arrays of a solver on its device, and the small kernels that fill them and read them out.
#pragma once

#include "tailrace/species/assembly.hpp"
#include "tailrace/species/layout.hpp"

namespace tailrace::species {

template <class T>
struct Stored {
  Buffer<T> cells, sides;

  Stored() = default;
  Stored(const Layout& layout, std::size_t stride)
      : cells(layout.device, stride * layout.stored()), sides(layout.device, stride * layout.sides) {}

  [[nodiscard]] OnMesh<T> view() { return {cells.data(), sides.data()}; }
  [[nodiscard]] OnMesh<const T> read() const { return {cells.data(), sides.data()}; }
};

/// Every `stride`th value from `data` on: one species out of a group.
struct Column {
  double* data;
  int stride = 1;

  KERNEL double& operator[](int i) const { return data[std::ptrdiff_t{i} * stride]; }
};

/// to[i] = factor · from[picks[i]]. `from` may be on the host or the device.
void gather(const Device& device, Column to, std::span<const double> from, const Buffer<int>& picks, double factor = 1);

/// to[picks[i] × stride] = from[i], on the host; the rest of `to` stays.
void scatter(const Device& device, Column to, Column from, const Buffer<int>& picks);

/// From the mesh's faces to links and sides.
void spread_flux(const Layout& layout, std::span<const double> flux, OnMesh<double> to);

/// `conditions` has one for each face of the boundary.
void store_conditions(const Layout& layout, std::span<const Condition> conditions, const Group& group, int lane);

/// Sets the fraction where the flux decides it, and evaluates the sides whose value is NaN.
void prepare_sides(const Layout& layout, const Group& group, const double* side_flux);

/// The inert species takes what the others leave, unless its condition holds it.
void close_inert_sides(const Layout& layout, const Group& solved, const Group& inert);

/// density = before − step · ∇·φ.
void conserve_mass(const Layout& layout, OnMesh<const double> flux, double step, const double* before, double* density);

/// ∇Y of one species, as three values for each cell and side.
void find_gradient(const Layout& layout, const Group& group, int lane, OnMesh<Vec3> gradient);

/// For each link: phiUc, and one species' entry of the matrix.
void list_links(const Layout& layout, const Systems<Polyhedra>& systems, const Vec3* diffusive_flux, int lane,
                double* fluxes, double* entries);

}  // namespace tailrace::species
