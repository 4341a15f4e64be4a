#include <algorithm>

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/resolution.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

/// Along one axis: marks the pores whose row of three is all marked, or with `any`, partly. At first all are marked.
struct Filter {
  PoreView pores;
  int axis;
  bool any;
  const std::uint8_t* from;
  std::uint8_t* to;

  KERNEL void operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    const auto mark = [&](int pore) { return pore < 0 ? 0 : from != nullptr ? from[pore] : 1; };
    const int count =
        mark(each.x) + mark(pores.beside(c, unit(axis)).pore) + mark(pores.beside(c, unit(axis, -1)).pore);
    to[each.x] = count >= (any ? 1 : 3) ? 1 : 0;
  }
};

struct Power {
  double narrow = 0, faces = 0, detached = 0, drive = 0;
  KERNEL friend Power operator+(Power a, Power b) {
    return {a.narrow + b.narrow, a.faces + b.faces, a.detached + b.detached, a.drive + b.drive};
  }
};

/// A cluster's whole power is the sum of its velocities along the axis. Within it, each pore has half that of its
/// faces.
struct SumPower {
  PoreView pores, connected;
  int axis;
  const std::uint8_t* wide;
  const float* pressure;
  PerAxis<const float*> velocity;

  KERNEL Power operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    double power = 0;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      const Neighbor next = pores.beside(c, side::outward(side));
      if (next.pore < 0 || next.mirrored) continue;
      const double fall =
          1.0 * pressure[each.x] - pressure[next.pore] + (c + side::outward(side))[axis] - next.at[axis];
      power += (side % 2 == 0 ? -0.5 : 0.5) * fall * velocity[side / 2][each.x];
    }
    const double drive = velocity[axis][each.x];
    return {wide[each.x] == 0 ? power : 0, power, connected.find(c) < 0 ? drive : 0, drive};
  }
};

}  // namespace

Unresolved unresolved(const PoreSpace& space, const Flow& flow, const PoreSpace& connected, int axis, bool periodic) {
  const Device& device = space.device();
  const PoreView pores = space.view(edges_for(space.size(), axis, periodic));
  const Extent all{space.count()};
  Buffer<std::uint8_t> wide(device, space.held()), next(device, space.held());
  for (int pass = 0; pass < 6; ++pass, std::swap(wide, next)) {
    for_each(device, all, Filter{pores, pass % 3, pass >= 3, pass > 0 ? wide.data() : nullptr, next.data()});
    space.share(next.data());
  }
  const Power sum =
      sum_over(space, SumPower{pores,
                               connected.view(),
                               axis,
                               wide.data(),
                               flow.pressure.data(),
                               {flow.velocity[0].data(), flow.velocity[1].data(), flow.velocity[2].data()}});
  const auto share = [](double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0; };
  return {share(sum.narrow, sum.faces), share(sum.detached, sum.drive)};
}

}  // namespace tailrace::pores
