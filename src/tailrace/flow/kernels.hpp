// Everything that the solver does to the lattice apart from stepping it.
#pragma once

#include <string_view>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace::flow {

/// The sum of the positions of some cells, and their number.
struct Cluster {
  Vec2 position;
  double count = 0;
  KERNEL friend Cluster operator+(const Cluster& a, const Cluster& b) {
    return {a.position + b.position, a.count + b.count};
  }
};

struct FieldOutputs {
  View<float> pressure, velocity_x, velocity_y, solid;
};

/// Each reads `lattice.from` unless it says otherwise. All pointers are on `device`.
template <class T>
struct Kernels {
  Device device;
  Pass<T> lattice;

  /// Sets rows of `lattice.to`, from `first_row` on, to equilibrium.
  void set_equilibrium(View<const State> states, int first_row) const;
  /// Copies the box into the halo of `lattice.to` beyond periodic sides.
  void wrap_halo() const;
  void measure_contacts(std::string_view collision, View<const Contact> contacts, Exchange* out) const;
  void read_states(View<const Cell> cells, State* out) const;
  [[nodiscard]] Cluster find_diverged(int row_stride) const;
  void write_fields(const Scales& scales, const FieldOutputs& out) const;
};

extern template struct Kernels<float>;
extern template struct Kernels<double>;

}  // namespace tailrace::flow
