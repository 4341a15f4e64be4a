// Everything that the solver does to the lattice apart from stepping it.
#pragma once

#include "tailrace/flow/links.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace::flow {

/// The sum of the positions of some cells, and their number.
struct Cluster {
  Vec3 position;
  double count = 0;
  KERNEL friend Cluster operator+(const Cluster& a, const Cluster& b) {
    return {a.position + b.position, a.count + b.count};
  }
};

/// A new value for one of a pass's rules.
template <class T>
struct Patch {
  LinkRule<T> rule;
  std::uint32_t index;
};

/// The sources of the rules at `indices`, on `device`, for float and double.
template <class T>
void get_sources(const Device& device, View<const std::uint32_t> indices, const LinkRule<T>* rules, T* sources);
template <class T>
void set_sources(const Device& device, View<const std::uint32_t> indices, LinkRule<T>* rules, const T* sources);

/// They work in place: `pass.from` and `pass.to` are the same. All pointers are on `device`. Sums are over all its
/// ranks. Cells are counted from `origin`, and positions from the corner of the whole grid.
template <class Lattice, class T>
struct Kernels {
  Device device;
  Pass<Lattice, T> pass;
  int collision;  ///< its place in Collisions
  Cell origin;

  /// Sets cells, from the one at `first` in the order of Extent::index, to equilibrium.
  void set_equilibrium(View<const State> states, std::int64_t first) const;
  /// Copies the box into the halo beyond periodic sides.
  void wrap_halo() const;
  /// Copies whole rows, from `first_row` on, to `packed` without halo and padding, or back.
  void pack(std::int64_t first_row, int rows, T* packed) const;
  void unpack(std::int64_t first_row, int rows, const T* packed) const;

  /// Sums over `contacts`. Lever arms start at `pivot`, where whole numbers are cell centres. The densities are
  /// extrapolated half a cell against `inward`.
  [[nodiscard]] Exchange exchange(View<const Contact> contacts, Vec3 pivot, Cell inward) const;
  /// Moves the sources of the links of `contacts`, in `rules`, towards holding `excess_density`: by one share of the
  /// way in their mean, and by another in their pattern about it.
  void adapt(View<const Contact> contacts, double excess_density, double mean_share, double pattern_share,
             LinkRule<Real<T>>* rules) const;
  /// Moves what has arrived along the links of `contacts` half-way to what their rules would send.
  void ease(View<const Contact> contacts) const;
  void patch(View<const Patch<Real<T>>> patches, LinkRule<Real<T>>* rules) const;

  void read_states(View<const Cell> cells, State* out) const;
  [[nodiscard]] Census census() const;
  [[nodiscard]] Cluster find_diverged(int row_stride) const;
  /// As Solver::blend_into; a share of 1 does not read `out`.
  void blend_into(float* out, const Scales& scales, double share) const;
  /// As a FieldReader, from the cell `first` on.
  void read_fields(View<float> out, std::int64_t stride, Cell first, const Scales& scales) const;
};

}  // namespace tailrace::flow
