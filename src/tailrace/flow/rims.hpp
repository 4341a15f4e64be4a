// What joins a rank's slab to those of its neighbours.
//
// The slab is stepped as if nothing lay beyond it, which spoils a layer at each cut face with every step. Meanwhile the
// neighbours' outer layers arrive. A small lattice across each face, its rim, then makes the same steps. It has a halo
// of the neighbour's layers and twice as many of the slab's, so its middle third comes out right, and mends the slab.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/flow/part.hpp"

namespace tailrace::flow {

/// The layers of a halo, and so the steps between two exchanges, if no slab is thinner than `layers`. It is as deep as
/// whole passes, except that on a CPU the rims, whose work is all extra, keep to a sixteenth of a slab each.
[[nodiscard]] inline int halo_depth(bool on_gpu, int dimensions, double layers) {
  const double deepest = dimensions == 3 ? (on_gpu ? 2 : deepest3d) : (on_gpu ? 24 : Layout<D2Q9>::halo);
  const double room = std::min({deepest, layers / 2, on_gpu ? deepest : std::max(layers / 48, 2.0)});
  int depth = std::max(static_cast<int>(room), 1);
  while (48 % depth != 0) --depth;  // rules change, and samples are taken, at multiples of that
  return depth;
}

/// Where a rank's lattices lie.
struct Division {
  Slabs slabs;
  bool periodic;  ///< across the slabs
  int depth;      ///< of the halos

  [[nodiscard]] int thickness() const { return slabs.end() - slabs.begin(); }
  [[nodiscard]] bool has_rim(int face) const { return slabs.neighbor(face, periodic).has_value(); }
  /// That of the slab, and then those of its rims.
  [[nodiscard]] std::vector<Band> bands() const {
    std::vector<Band> all{{slabs.begin(), thickness()}};
    if (has_rim(0)) all.push_back({slabs.begin() - depth, 3 * depth});
    if (has_rim(1)) all.push_back({slabs.end() - 2 * depth, 3 * depth});
    return all;
  }

  /// The `count` layers inside a face, counted in the slab or in the rim, and those beyond it.
  [[nodiscard]] Band in_slab(int face, int count) const { return {face == 0 ? 0 : thickness() - count, count}; }
  [[nodiscard]] Band in_rim(int face, int count) const { return {face == 0 ? depth : 2 * depth - count, count}; }
  [[nodiscard]] Band beyond(int face, int count) const { return {face == 0 ? depth - count : 2 * depth, count}; }
};

/// One rank has none. All ranks call what exchanges layers.
template <class Lattice, class T>
class Rims {
 public:
  /// `links` are those of the division's bands after the first.
  Rims(const Device& device, const geometry::Voxels& voxels, const Settings& settings, const Division& division,
       std::span<Links<Lattice>> links)
      : device_(device), division_(division) {
    for (int face = 0; face < 2; ++face) {
      if (!division.has_rim(face)) continue;
      parts_[face] = std::make_unique<Part<Lattice, T>>(device.alone(), voxels, settings,
                                                        face == 0 ? links.front() : links.back());
    }
  }

  /// Calls `visit(face, rim)`.
  template <class Visit>
  void for_each(Visit visit) {
    for (int face = 0; face < 2; ++face) {
      if (parts_[face]) visit(face, *parts_[face]);
    }
  }

  /// No more `steps` than the halos are deep.
  void advance(Part<Lattice, T>& slab, int steps) {
    const std::unique_ptr<Transfer> transfer = start(slab, steps, populations);
    slab.advance(steps);
    transfer->finish();
    for_each([&](int face, Part<Lattice, T>& rim) {
      rim.advance(steps);
      const std::span<T> mended = rim.populations(division_.in_rim(face, steps));
      copy(device_, slab.populations(division_.in_slab(face, steps)).data(), mended.data(), mended.size());
    });
  }

  /// Brings the first layer beyond each face up to date.
  void look_beyond(Part<Lattice, T>& slab) { start(slab, 1, populations)->finish(); }

  /// Gives the rims the sources of the links that adapt, which only a cell's own rank moves.
  void share_outlets(Part<Lattice, T>& slab) {
    if (!division_.slabs.ranks().several() || !slab.surfaces().adapts()) return;
    slab.surfaces().list_sources();
    start(slab, division_.depth, sources)->finish();
    for_each([](int /*face*/, Part<Lattice, T>& rim) { rim.surfaces().adopt_sources(); });
  }

 private:
  static std::span<T> populations(Part<Lattice, T>& part, Band band) { return part.populations(band); }
  static std::span<Real<T>> sources(Part<Lattice, T>& part, Band band) { return part.surfaces().sources(band); }

  /// Starts to fill the rims with the `values` that so many steps depend on.
  template <class Values>
  [[nodiscard]] std::unique_ptr<Transfer> start(Part<Lattice, T>& slab, int steps, Values values) {
    std::array<Slabs::Face, 2> faces{};
    for_each([&](int face, Part<Lattice, T>& rim) {
      const auto own = values(rim, division_.in_rim(face, 2 * steps));
      copy(device_, own.data(), values(slab, division_.in_slab(face, 2 * steps)).data(), own.size());
      faces[face] = {std::as_bytes(values(rim, division_.in_rim(face, steps))),
                     std::as_writable_bytes(values(rim, division_.beyond(face, steps)))};
    });
    return division_.slabs.exchange(device_, division_.periodic, faces[0], faces[1]);
  }

  Device device_;
  Division division_;
  std::array<std::unique_ptr<Part<Lattice, T>>, 2> parts_;
};

}  // namespace tailrace::flow
