#include "tailrace/flow/kernels.hpp"

#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/exact_sums.hpp"
#include "tailrace/flow/field_window.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::flow {
namespace {

template <class Lattice, class T>
KERNEL CellLinks links_at(const Pass<Lattice, T>& pass, Cell c) {
  return pass.links[pass.layout.cell(c)];
}

template <class Lattice, class T>
KERNEL State state_at(const Pass<Lattice, T>& pass, Cell c) {
  return links_at(pass, c).solid() ? State{} : state_of(pass.read(c), pass.force.vector);
}

/// A cut cell's populations in the coming step: before the collision, after it, and with the link rules applied.
template <class Lattice, class T>
struct Rehearsal {
  Populations<Lattice, Real<T>> before, leaving, returned;

  // One copy serves all its callers, which keeps the build short.
  NOT_INLINED Rehearsal(const Pass<Lattice, T>& pass, int collision, Cell c) : before(pass.read(c)), leaving(before) {
    const Real<T> tau = pass.tau[c.x];
    visit_collision<Lattice>(collision, [&](auto model) { decltype(model)::collide(leaving, tau); }, Collisions{});
    if (pass.force.acts) pass.force.push(leaving);
    returned = leaving = as_stored<T>(leaving);
    apply_link_rules(returned, before, pass.rules_of(links_at(pass, c)));
    returned = as_stored<T>(returned);
  }
};

template <class Lattice, class T>
struct SetEquilibrium {
  Pass<Lattice, T> pass;
  View<const State> states;
  std::int64_t first;
  KERNEL void operator()(Cell index) const {
    State state = states[index];
    state.velocity = state.velocity - 0.5 / (1 + state.excess_density) * pass.force.vector;
    const Cell c = pass.layout.cells.cell(first + index.x);
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) {
      *pass.target(i, c) = static_cast<T>(equilibrium(Direction::of<Lattice>(i), state));
    }
  }
};

/// Runs over the 2·halo columns (axis 0) or rows (axis 1) of the halo, corners included.
template <class Lattice, class T>
struct WrapHalo {
  Pass<Lattice, T> pass;
  int axis;
  KERNEL void operator()(Cell c) const {
    const Layout<Lattice>& layout = pass.layout;
    Cell to{c.x - layout.halo, c.y - layout.halo};
    if (axis == 0 && to.x >= 0) to.x += layout.cells.x;
    if (axis == 1 && to.y >= 0) to.y += layout.cells.y;
    const Cell from = stencil::resolve(to, layout.cells, {stencil::Edge::wrap, stencil::Edge::wrap});
    for (int i = 0; i < Lattice::q; ++i) *pass.target(i, to) = *pass.source(i, from);
  }
};

/// Runs over x, direction and row. It unpacks if `Value` is constant.
template <class Lattice, class T, class Value>
struct Repack {
  Pass<Lattice, T> pass;
  std::int64_t first_row;
  View<Value> packed;
  KERNEL void operator()(Cell c) const {
    const Extent n = pass.layout.cells;
    const Cell cell{c.x, static_cast<int>((first_row + c.z) % n.y), static_cast<int>((first_row + c.z) / n.y)};
    if constexpr (std::is_const_v<Value>) {
      *pass.target(c.y, cell) = packed[c];
    } else {
      packed[c] = links_at(pass, cell).solid() ? T{} : *pass.source(c.y, cell);
    }
  }
};

/// Momentum exchange (Ladd 1994): a link carries e (out + returned) to its surface.
template <class Lattice, class T>
struct MeasureContact {
  Pass<Lattice, T> pass;
  int collision;
  View<const Contact> contacts;
  Vec3 pivot;
  Cell inward, origin;
  KERNEL ExactSums<8> operator()(Cell index) const {
    const auto [cell, directions] = contacts[index];
    const Rehearsal<Lattice, T> step(pass, collision, cell);
    Exchange exchange;
    for (int i = 1; i < Lattice::q; ++i) {
      if (!directions.has(i)) continue;
      exchange.force += (1.0 * step.leaving[i] + step.returned[i]) * as_vector(Lattice::step(i));
      exchange.outflow += 1.0 * step.leaving[i] - step.returned[i];
    }
    exchange.torque = cross(as_vector(cell + origin) - pivot, exchange.force);
    exchange.excess_density = Moments(step.before).excess_density;
    const bool room = inward.x + inward.y + inward.z != 0 && pass.layout.cells.contains(cell + inward);
    if (room && !pass.cuts_of(links_at(pass, cell)).has(Lattice::direction(inward))) {
      exchange.excess_density = 1.5 * exchange.excess_density - 0.5 * state_at(pass, cell + inward).excess_density;
    }
    const Vec3 force = exchange.force, torque = exchange.torque;
    const double terms[]{force.x,  force.y,  force.z,          torque.x,
                         torque.y, torque.z, exchange.outflow, exchange.excess_density};
    return ExactSums<8>(terms);
  }
};

/// Sums what the links lack of the pressure rule, and their weights.
template <class Lattice, class T>
struct Adapt {
  Pass<Lattice, T> pass;
  int collision;
  View<const Contact> contacts;
  double target;
  double share, shift;  ///< a source gains this share of its lack, and this shift times its weight
  LinkRule<Real<T>>* rules;
  KERNEL ExactSums<2> operator()(Cell index) const {
    const auto [cell, directions] = contacts[index];
    const Rehearsal<Lattice, T> step(pass, collision, cell);
    const PressureTerm pressure(step.leaving);
    LinkRule<Real<T>>* own = rules + (pass.rules_of(links_at(pass, cell)) - pass.rules);
    double sums[2]{};
    for (int i = 1; i < Lattice::q; ++i) {
      if (!directions.has(i)) continue;
      const double weight = Lattice::weight(i);
      const double lack =
          2 * weight * target + pressure(i, step.leaving, step.before) - step.leaving[i] - step.returned[i];
      own[i].source += static_cast<Real<T>>(share * lack + shift * weight);
      sums[0] += lack, sums[1] += weight;
    }
    return ExactSums<2>(sums);
  }
};

template <class Lattice, class T>
struct Ease {
  Pass<Lattice, T> pass;
  int collision;
  View<const Contact> contacts;
  KERNEL void operator()(Cell index) const {
    const auto [cell, directions] = contacts[index];
    const Rehearsal<Lattice, T> step(pass, collision, cell);
    for (int i = 1; i < Lattice::q; ++i) {
      if (directions.has(i)) *pass.target(opposite(i), cell) = T((step.before[opposite(i)] + step.returned[i]) / 2);
    }
  }
};

template <class T>
struct ApplyPatch {
  View<const Patch<T>> patches;
  LinkRule<T>* rules;
  KERNEL void operator()(Cell index) const { rules[patches[index].index] = patches[index].rule; }
};

template <class T>
struct GetSource {
  const std::uint32_t* indices;
  const LinkRule<T>* rules;
  T* sources;
  KERNEL void operator()(Cell c) const { sources[c.x] = rules[indices[c.x]].source; }
};

template <class T>
struct SetSource {
  const std::uint32_t* indices;
  LinkRule<T>* rules;
  const T* sources;
  KERNEL void operator()(Cell c) const { rules[indices[c.x]].source = sources[c.x]; }
};

template <class Lattice, class T>
struct ReadState {
  Pass<Lattice, T> pass;
  View<const Cell> cells;
  State* out;
  KERNEL void operator()(Cell index) const { out[index.x] = state_at(pass, cells[index]); }
};

/// A Census on its way.
struct Counted {
  ExactSums<4> sums;  ///< of the kinetic energy and the momentum
  double top_speed_squared = 0, top_excess_squared = 0;

  KERNEL friend Counted operator+(const Counted& a, const Counted& b) {
    return {a.sums + b.sums, std::max(a.top_speed_squared, b.top_speed_squared),
            std::max(a.top_excess_squared, b.top_excess_squared)};
  }
};

template <class Lattice, class T>
struct TakeCensus {
  Pass<Lattice, T> pass;
  KERNEL Counted operator()(Cell c) const {
    const auto [excess, u] = state_at(pass, c);
    const Vec3 momentum = (1 + excess) * u;
    const double terms[]{0.5 * dot(u, u), momentum.x, momentum.y, Lattice::dimensions == 3 ? momentum.z : 0};
    return {ExactSums<4>(terms), dot(u, u), excess * excess};
  }
};

/// No sound flow moves a cell a step or changes its density by nine tenths. NaN fails both comparisons.
template <class Lattice, class T>
struct FindDiverged {
  Pass<Lattice, T> pass;
  int first_row, row_stride;
  Cell origin;
  KERNEL Cluster operator()(Cell c) const {
    c.y = first_row + c.y * row_stride;
    const State s = state_at(pass, c);
    const bool sound = s.excess_density * s.excess_density < 0.81 && dot(s.velocity, s.velocity) < 1;
    return sound ? Cluster{} : Cluster{as_vector(c + origin), 1};
  }
};

template <class Lattice, class T>
struct BlendFields {
  Pass<Lattice, T> pass;
  float* out;
  Scales scales;
  double share;
  KERNEL void operator()(Cell c) const {
    const State s = state_at(pass, c);
    const Extent n = pass.layout.cells;
    UNROLLED
    for (int k = 0; k <= Lattice::dimensions; ++k) {
      const double now = k == 0 ? scales.pressure_at(s.excess_density) : scales.speed * s.velocity[k - 1];
      float& value = out[k * n.count() + n.index(c)];
      value = static_cast<float>(share == 1 ? now : value + share * (now - value));
    }
  }
};

template <class Lattice, class T>
struct ReadFields {
  Pass<Lattice, T> pass;
  View<float> out;
  std::int64_t stride;
  Cell first;
  stencil::Edge edge;
  Scales scales;
  KERNEL void operator()(Cell c) const {
    constexpr int d = Lattice::dimensions;
    float* to = &out[c];
    c = c + first;
    c.z = stencil::resolve(c.z, pass.layout.cells.z, edge);
    const State s = state_at(pass, c);
    UNROLLED
    for (int a = 0; a < d; ++a) to[a * stride] = static_cast<float>(scales.speed * s.velocity[a]);
    to[d * stride] = static_cast<float>(scales.pressure_at(s.excess_density));
    to[(d + 1) * stride] = links_at(pass, c).solid() ? 1 : 0;
  }
};

}  // namespace

template <class T>
void get_sources(const Device& device, View<const std::uint32_t> indices, const LinkRule<T>* rules, T* sources) {
  for_each(device, indices.size, GetSource<T>{indices.data, rules, sources});
}

template <class T>
void set_sources(const Device& device, View<const std::uint32_t> indices, LinkRule<T>* rules, const T* sources) {
  for_each(device, indices.size, SetSource<T>{indices.data, rules, sources});
}

template void get_sources(const Device&, View<const std::uint32_t>, const LinkRule<float>*, float*);
template void get_sources(const Device&, View<const std::uint32_t>, const LinkRule<double>*, double*);
template void set_sources(const Device&, View<const std::uint32_t>, LinkRule<float>*, const float*);
template void set_sources(const Device&, View<const std::uint32_t>, LinkRule<double>*, const double*);

template <class Lattice, class T>
void Kernels<Lattice, T>::set_equilibrium(View<const State> states, std::int64_t first) const {
  for_each(device, states.size, SetEquilibrium<Lattice, T>{pass, states, first});
}

template <class Lattice, class T>
void Kernels<Lattice, T>::wrap_halo() const {
  if constexpr (constexpr int both = 2 * Layout<Lattice>::halo; both > 0) {
    const Layout<Lattice>& layout = pass.layout;
    if (layout.periodic[0]) for_each(device, {both, layout.cells.y + both}, WrapHalo<Lattice, T>{pass, 0});
    if (layout.periodic[1]) for_each(device, {layout.cells.x + both, both}, WrapHalo<Lattice, T>{pass, 1});
  }
}

template <class Lattice, class T>
void Kernels<Lattice, T>::pack(std::int64_t first_row, int rows, T* packed) const {
  const Extent size{pass.layout.cells.x, Lattice::q, rows};
  for_each(device, size, Repack<Lattice, T, T>{pass, first_row, {packed, size}});
}

template <class Lattice, class T>
void Kernels<Lattice, T>::unpack(std::int64_t first_row, int rows, const T* packed) const {
  const Extent size{pass.layout.cells.x, Lattice::q, rows};
  for_each(device, size, Repack<Lattice, T, const T>{pass, first_row, {packed, size}});
}

template <class Lattice, class T>
Exchange Kernels<Lattice, T>::exchange(View<const Contact> contacts, Vec3 pivot, Cell inward) const {
  const MeasureContact<Lattice, T> kernel{pass, collision, contacts, pivot, inward, origin};
  const ExactSums<8> sums = ranks(device).total(reduce(device, contacts.size, kernel));
  return {{sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]}, sums[6], sums[7]};
}

template <class Lattice, class T>
void Kernels<Lattice, T>::adapt(View<const Contact> contacts, double excess_density, double mean_share,
                                double pattern_share, LinkRule<Real<T>>* rules) const {
  Adapt<Lattice, T> kernel{pass, collision, contacts, excess_density, 0, 0, rules};
  const ExactSums<2> lack = ranks(device).total(reduce(device, contacts.size, kernel));
  kernel.share = pattern_share;
  kernel.shift = (mean_share - pattern_share) * lack[0] / lack[1];
  static_cast<void>(reduce(device, contacts.size, kernel));
}

template <class Lattice, class T>
void Kernels<Lattice, T>::ease(View<const Contact> contacts) const {
  for_each(device, contacts.size, Ease<Lattice, T>{pass, collision, contacts});
}

template <class Lattice, class T>
void Kernels<Lattice, T>::patch(View<const Patch<Real<T>>> patches, LinkRule<Real<T>>* rules) const {
  for_each(device, patches.size, ApplyPatch<Real<T>>{patches, rules});
}

template <class Lattice, class T>
void Kernels<Lattice, T>::read_states(View<const Cell> cells, State* out) const {
  for_each(device, cells.size, ReadState<Lattice, T>{pass, cells, out});
}

template <class Lattice, class T>
Census Kernels<Lattice, T>::census() const {
  const Counted all = ranks(device).total(reduce(device, pass.layout.cells, TakeCensus<Lattice, T>{pass}));
  return {all.sums[0], {all.sums[1], all.sums[2], all.sums[3]}, all.top_speed_squared, all.top_excess_squared};
}

template <class Lattice, class T>
Cluster Kernels<Lattice, T>::find_diverged(int row_stride) const {
  const Extent n = pass.layout.cells;
  const int first_row = (row_stride - origin.y % row_stride) % row_stride;
  return ranks(device).total(reduce(device, {n.x, (n.y - first_row + row_stride - 1) / row_stride, n.z},
                                    FindDiverged<Lattice, T>{pass, first_row, row_stride, origin}));
}

template <class Lattice, class T>
void Kernels<Lattice, T>::blend_into(float* out, const Scales& scales, double share) const {
  for_each(device, pass.layout.cells, BlendFields<Lattice, T>{pass, out, scales, share});
}

template <class Lattice, class T>
void Kernels<Lattice, T>::read_fields(View<float> out, std::int64_t stride, Cell first, const Scales& scales) const {
  for_each(device, out.size, ReadFields<Lattice, T>{pass, out, stride, first, edge_of(pass.layout, 2), scales});
}

template struct Kernels<D2Q9, Half>;
template struct Kernels<D2Q9, float>;
template struct Kernels<D2Q9, double>;
template struct Kernels<D3Q19, Half>;
template struct Kernels<D3Q19, float>;
template struct Kernels<D3Q19, double>;
template struct Kernels<D3Q27, Half>;
template struct Kernels<D3Q27, float>;
template struct Kernels<D3Q27, double>;

}  // namespace tailrace::flow
