#include "tailrace/flow/kernels.hpp"

#include "tailrace/compute/launch.hpp"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::flow {
namespace {

template <class T>
KERNEL CellLinks links_at(const Pass<T>& lattice, Cell c) {
  return lattice.links[lattice.layout.cell(c.x, c.y)];
}

template <class T>
KERNEL State state_at(const Pass<T>& lattice, Cell c) {
  return links_at(lattice, c).solid() ? State{} : state_of(lattice.layout.read(lattice.from, c));
}

template <class T>
struct SetEquilibrium {
  Pass<T> lattice;
  View<const State> states;
  int first_row;
  KERNEL void operator()(Cell c) const {
    UNROLLED
    for (int i = 0; i < D2Q9::q; ++i) {
      lattice.to[lattice.layout.population(i, c.x, first_row + c.y)] = static_cast<T>(equilibrium(i, states[c]));
    }
  }
};

/// Runs over the 2·halo columns (axis 0) or rows (axis 1) of the halo, corners included.
template <class T>
struct WrapHalo {
  Pass<T> lattice;
  int axis;
  KERNEL void operator()(Cell c) const {
    const Layout& layout = lattice.layout;
    Cell to{c.x - Layout::halo, c.y - Layout::halo};
    if (axis == 0 && to.x >= 0) to.x += layout.cells.x;
    if (axis == 1 && to.y >= 0) to.y += layout.cells.y;
    const Cell from = stencil::resolve(to, layout.cells, {stencil::Edge::wrap, stencil::Edge::wrap});
    for (int i = 0; i < D2Q9::q; ++i) {
      lattice.to[layout.population(i, to.x, to.y)] = lattice.to[layout.population(i, from.x, from.y)];
    }
  }
};

/// Momentum exchange (Ladd 1994): a link carries e (out + returned) to its surface.
template <class Collision, class T>
struct MeasureContact {
  Pass<T> lattice;
  View<const Contact> contacts;
  Exchange* out;
  KERNEL void operator()(Cell index) const {
    const Contact contact = contacts[index];
    const CellLinks links = links_at(lattice, contact.cell);
    const Populations<D2Q9, T> before = lattice.layout.read(lattice.from, contact.cell);
    Populations<D2Q9, T> leaving = before;
    Collision::collide(leaving, lattice.tau[contact.cell.x]);
    Populations<D2Q9, T> returned = leaving;
    apply_link_rules(returned, before, links, lattice.rules);

    Exchange exchange{{}, 0, state_of(before).excess_density};
    UNROLLED
    for (int i = 1; i < D2Q9::q; ++i) {
      if ((contact.directions & CellLinks::bit(i)) == 0) continue;
      const Cell e = D2Q9::step(i);
      const LinkRule<T> rule = lattice.rules[links.rule(i)];
      exchange.force = exchange.force + (1.0 * leaving[i] + returned[i]) * Vec2{1.0 * e.x, 1.0 * e.y};
      exchange.outflow += 1.0 * rule.absorbed * leaving[i] - rule.source;
    }
    out[index.x] = exchange;
  }
};

template <class T>
struct ReadState {
  Pass<T> lattice;
  View<const Cell> cells;
  State* out;
  KERNEL void operator()(Cell index) const { out[index.x] = state_at(lattice, cells[index]); }
};

/// No sound flow moves a cell a step or changes its density by nine tenths. NaN fails both comparisons.
template <class T>
struct FindDiverged {
  Pass<T> lattice;
  int row_stride;
  KERNEL Cluster operator()(Cell c) const {
    c.y *= row_stride;
    const State s = state_at(lattice, c);
    const bool sound = s.excess_density * s.excess_density < 0.81 && dot(s.velocity, s.velocity) < 1;
    return sound ? Cluster{} : Cluster{{c.x + 0.5, c.y + 0.5}, 1};
  }
};

/// Moves 14 values per cell.
template <class T>
struct WriteFields {
  Pass<T> lattice;
  Scales scales;
  FieldOutputs out;
  KERNEL void operator()(Cell c) const {
    const State s = state_at(lattice, c);
    out.pressure[c] = static_cast<float>(scales.pressure * sound_speed_squared * s.excess_density);
    out.velocity_x[c] = static_cast<float>(scales.speed * s.velocity.x);
    out.velocity_y[c] = static_cast<float>(scales.speed * s.velocity.y);
    out.solid[c] = links_at(lattice, c).solid() ? 1 : 0;
  }
};

}  // namespace

template <class T>
void Kernels<T>::set_equilibrium(View<const State> states, int first_row) const {
  for_each(device, states.size, SetEquilibrium<T>{lattice, states, first_row});
}

template <class T>
void Kernels<T>::wrap_halo() const {
  constexpr int both = 2 * Layout::halo;
  const Layout& layout = lattice.layout;
  if (layout.periodic[0]) for_each(device, {both, layout.cells.y + both}, WrapHalo<T>{lattice, 0});
  if (layout.periodic[1]) for_each(device, {layout.cells.x + both, both}, WrapHalo<T>{lattice, 1});
}

template <class T>
void Kernels<T>::measure_contacts(std::string_view collision, View<const Contact> contacts, Exchange* out) const {
  Collisions::visit(collision, [&](auto model) {
    for_each(device, contacts.size, MeasureContact<decltype(model), T>{lattice, contacts, out});
  });
}

template <class T>
void Kernels<T>::read_states(View<const Cell> cells, State* out) const {
  for_each(device, cells.size, ReadState<T>{lattice, cells, out});
}

template <class T>
Cluster Kernels<T>::find_diverged(int row_stride) const {
  const Extent n = lattice.layout.cells;
  return reduce(device, {n.x, (n.y + row_stride - 1) / row_stride}, FindDiverged<T>{lattice, row_stride});
}

template <class T>
void Kernels<T>::write_fields(const Scales& scales, const FieldOutputs& out) const {
  for_each(device, lattice.layout.cells, WriteFields<T>{lattice, scales, out});
}

template struct Kernels<float>;
template struct Kernels<double>;

}  // namespace tailrace::flow
