#include "tailrace/compute/launch.hpp"
#include "tailrace/species/fields.hpp"

namespace tailrace::species {
namespace {

struct Gather {
  Column to;
  const double* from;
  const int* picks;
  double factor;
  KERNEL void operator()(Cell c) const { to[c.x] = factor * from[picks[c.x]]; }
};

struct Compact {
  double* to;
  Column from;
  KERNEL void operator()(Cell c) const { to[c.x] = from[c.x]; }
};

struct SpreadFlux {
  const mesh::HalfFace* halves;
  const double* from;
  double* to;
  KERNEL void operator()(Cell c) const {
    const double flux = from[halves[c.x].face()] == 0 ? 0 : from[halves[c.x].face()];
    to[c.x] = halves[c.x].flipped() ? -flux : flux;
  }
};

struct StoreConditions {
  const Condition* conditions;
  const int* faces;
  Group group;
  int lane;
  KERNEL void operator()(Cell c) const {
    using enum Condition::Kind;
    const Condition condition = conditions[faces[c.x]];
    const std::ptrdiff_t at = std::ptrdiff_t{c.x} * group.stride + lane;
    group.kinds[at] = condition.kind, group.given[at] = condition.value, group.slope[at] = condition.gradient;
    group.fraction[at] = condition.kind == mixed ? condition.fraction : condition.kind == calculated ? 1 : 0;
    group.values.sides[at] = ::nan("");
  }
};

/// y runs over the species.
struct PrepareSides {
  Polyhedra faces;
  Group group;
  const int* cells;
  const double* flux;
  KERNEL void operator()(Cell c) const {
    const int side = c.x;
    const Slice<1> at{group.stride, c.y};
    if (group.kinds[at.offset(side)] == Condition::Kind::inlet_outlet)
      at.put(group.fraction, side, flux[side] < 0 ? 1 : 0);
    if (!std::isnan(at(group.values.sides, side)[0])) return;
    const SideRule<1> rule(group, at, side, faces.side(side).closeness);
    at.put(group.values.sides, side, rule.a * at(group.values.cells, cells[side]) + rule.b);
  }
};

struct CloseInertSides {
  Group solved, inert;
  KERNEL void operator()(Cell c) const {
    using enum Condition::Kind;
    double rest = 1;
    for (int lane = 0; lane < solved.stride; ++lane) rest -= Slice<1>{solved.stride, lane}(solved.values.sides, c.x)[0];
    const Condition::Kind kind = inert.kinds[c.x];
    double& value = inert.values.sides[c.x];
    if (kind != mixed) value = kind == inlet_outlet && inert.fraction[c.x] == 1 ? inert.given[c.x] : rest;
    if (value < 0) value = 0;
    if (kind == calculated) inert.given[c.x] = value;
  }
};

struct ConserveMass {
  Polyhedra faces;
  OnMesh<const double> flux;
  double step;
  const double* before;
  double* density;
  KERNEL void operator()(Cell c) const {
    double outflow = 0;
    for (auto [link, end] = faces.links(c.x); link < end; ++link) outflow += flux.cells[link];
    for (auto [side, end] = faces.sides(c.x); side < end; ++side) outflow += flux.sides[side];
    density[c.x] = before[c.x] - step * (outflow / faces.volume(c.x));
  }
};

struct FindGradient {
  Polyhedra faces;
  Group group;
  int lane;
  OnMesh<Vec3> result;
  KERNEL void operator()(Cell c) const {
    const Slice<1> at{group.stride, lane};
    const Vectors<1> gradient = gauss_gradient(faces, group, at, c.x);
    result.cells[c.x] = gradient.weighted_sum(1);
    for (auto [side, end] = faces.sides(c.x); side < end; ++side) {
      const SideRule<1> rule(group, at, side, faces.side(side).closeness);
      result.sides[side] =
          side_gradient(faces, side, gradient, rule.c * at(group.values.cells, c.x) + rule.e).weighted_sum(1);
    }
  }
};

struct ListLinks {
  Systems<Polyhedra> systems;
  const Vec3* diffusive_flux;
  int lane;
  double *fluxes, *entries;
  KERNEL void operator()(Cell c) const {
    const Slice<1> at{systems.stride, lane};
    for (auto [link, end] = systems.faces.links(c.x); link < end; ++link) {
      if (diffusive_flux != nullptr)
        fluxes[link] = correction_flux(systems.faces, diffusive_flux, diffusive_flux[c.x], link);
      entries[link] = systems.entry(at, link, systems.gamma(at, c.x))[0];
    }
  }
};

Extent row_of(std::size_t count) { return {static_cast<int>(count)}; }

}  // namespace

void gather(const Device& device, Column to, std::span<const double> from, const Buffer<int>& picks, double factor) {
  const Buffer<double> near = device.is_gpu() ? Buffer<double>(device, from) : Buffer<double>();
  for_each(device, row_of(picks.size()), Gather{to, device.is_gpu() ? near.data() : from.data(), picks.data(), factor});
}

void scatter(const Device& device, Column to, Column from, const Buffer<int>& picks) {
  Buffer<double> compact(device, picks.size());
  for_each(device, row_of(picks.size()), Compact{compact.data(), from});
  const std::vector<double> values = compact.download();
  const std::vector<int> places = picks.download();
  for (std::size_t i = 0; i < places.size(); ++i) to[places[i]] = values[i];
}

void spread_flux(const Layout& layout, std::span<const double> flux, OnMesh<double> to) {
  const Buffer<double> near(layout.device, flux);
  for_each(layout.device, {layout.links}, SpreadFlux{layout.faces().halves, near.data(), to.cells});
  for_each(layout.device, {layout.sides},
           Gather{{to.sides}, near.data() + layout.inner_faces, layout.side_faces.data(), 1});
}

void store_conditions(const Layout& layout, std::span<const Condition> conditions, const Group& group, int lane) {
  const Buffer<Condition> near(layout.device, conditions);
  for_each(layout.device, {layout.sides}, StoreConditions{near.data(), layout.side_faces.data(), group, lane});
}

void prepare_sides(const Layout& layout, const Group& group, const double* side_flux) {
  for_each(layout.device, {layout.sides, group.stride},
           PrepareSides{layout.faces(), group, layout.side_cells.data(), side_flux});
}

void close_inert_sides(const Layout& layout, const Group& solved, const Group& inert) {
  for_each(layout.device, {layout.sides}, CloseInertSides{solved, inert});
}

void conserve_mass(const Layout& layout, OnMesh<const double> flux, double step, const double* before,
                   double* density) {
  for_each(layout.device, {layout.cells}, ConserveMass{layout.faces(), flux, step, before, density});
}

void find_gradient(const Layout& layout, const Group& group, int lane, OnMesh<Vec3> gradient) {
  for_each(layout.device, {layout.cells}, FindGradient{layout.faces(), group, lane, gradient});
}

void list_links(const Layout& layout, const Systems<Polyhedra>& systems, const Vec3* diffusive_flux, int lane,
                double* fluxes, double* entries) {
  for_each(layout.device, {layout.cells}, ListLinks{systems, diffusive_flux, lane, fluxes, entries});
}

}  // namespace tailrace::species
