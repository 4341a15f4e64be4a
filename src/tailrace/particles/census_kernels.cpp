#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/census.hpp"
#include "tailrace/particles/exits.hpp"

namespace tailrace::particles {
namespace {

struct Moments {
  Wide count = 0;
  std::array<Wide, 3> sums{}, squares{};

  KERNEL friend Moments operator+(Moments a, const Moments& b) {
    a.count += b.count;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) a.sums[axis] += b.sums[axis], a.squares[axis] += b.squares[axis];
    return a;
  }
};

struct Measure {
  Molecules m;
  int species;

  KERNEL Moments operator()(Cell c) const {
    Moments one;
    if ((m.kinds[c.x] & ~busy) != species) return one;
    one.count = 1;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const auto d = m.spots[c.x].at[axis] - static_cast<std::int64_t>(m.origins[c.x][axis]);
      one.sums[axis] = d, one.squares[axis] = static_cast<Wide>(d) * d;
    }
    return one;
  }
};

struct Select {
  Molecules m;
  int first;
  double share, quantum, half_step;
  Vec3 corner;
  std::uint32_t now;
  Molecule* out;

  KERNEL void operator()(Cell c) const {
    const int slot = first + c.x;
    if (m.kinds[slot] == vacant || random::high_word(scrambled(m.ids[slot])) * 0x1p-32 >= share) return;
    const Point& p = m.spots[slot].at;
    out[atomic_add(m.counters->events, 1)] = {corner + quantum * Vec3{1.0 * p[0], 1.0 * p[1], 1.0 * p[2]}, m.ids[slot],
                                              static_cast<float>(half_step * (now - m.births[slot])),
                                              m.kinds[slot] & ~busy};
  }
};

}  // namespace

Census take_census(Store& store, const Terrain& terrain, int species) {
  const Moments total =
      ranks(store.device()).total(reduce(store.device(), {store.size()}, Measure{store.molecules(), species}));
  Census census{static_cast<std::int64_t>(total.count), Vec3::all(NAN), Vec3::all(NAN)};
  for (int axis = 0; axis < 3 && census.count > 0; ++axis) {
    const double scale = terrain.quantum() / static_cast<double>(census.count);
    census.mean_displacement[axis] = scale * static_cast<double>(total.sums[axis]);
    census.mean_square_displacement[axis] = scale * terrain.quantum() * static_cast<double>(total.squares[axis]);
  }
  return census;
}

std::vector<Molecule> list_molecules(Store& store, const Terrain& terrain, double share, std::int64_t steps,
                                     double step) {
  constexpr int piece = 1 << 19;
  const Vec3 middle = terrain.corner() + terrain.quantum() * Vec3{0.5, 0.5, terrain.space().dimensions == 3 ? 0.5 : 0};
  Buffer<Molecule> chosen(store.device(), std::min(piece, store.size()));
  std::vector<Molecule> all;
  all.reserve(static_cast<std::size_t>(std::min(share, 1.0) * store.size()));
  for (int first = 0; first < store.size(); first += piece) {
    for_each(store.device(), {std::min(piece, store.size() - first)},
             Select{store.molecules(), first, share, terrain.quantum(), step / 2, middle,
                    static_cast<std::uint32_t>(2 * steps), chosen.data()});
    const std::size_t count = store.take_counters().events;
    all.resize(all.size() + count);
    copy(store.device(), all.data() + all.size() - count, chosen.data(), count);
  }
  std::ranges::sort(all, {}, &Molecule::id);
  return all;
}

}  // namespace tailrace::particles
