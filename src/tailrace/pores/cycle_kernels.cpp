#include <algorithm>

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/cycles.hpp"

namespace tailrace::pores {
namespace {

constexpr int depth = Cycles::depth;

/// Until the cycle's own change is known, its place holds the first velocity, and whatever the density needs.
struct Cycle {
  LatticeView lattice;
  float* changes;
  std::int64_t pores;
  double* first_densities;
  int place;

  /// Part 0 is the density, and the others are the velocity.
  [[nodiscard]] KERNEL float* change(int cycle, int part) const { return changes + (4 * cycle + part) * pores; }
};

struct Start : Cycle {
  KERNEL void operator()(Cell c) const { lattice.add(c.x, {first_densities[c.x] = change(0, 0)[c.x], {}}); }
};

/// The lattice never damps a velocity whose sign flips from voxel to voxel and from step to step, and after an even
/// number of steps it looks steady. The mean of two steps is free of it.
struct Unstagger : Cycle {
  KERNEL void operator()(Cell c) const {
    const Vec3 before{change(place, 1)[c.x], change(place, 2)[c.x], change(place, 3)[c.x]};
    lattice.add(c.x, {0, 0.5 * (before - lattice.moments(c.x).velocity)});
  }
};

struct NoteDensity : Cycle {
  KERNEL void operator()(Cell c) const {
    change(place, 0)[c.x] = static_cast<float>(lattice.moments(c.x).density - first_densities[c.x]);
  }
};

struct Gathering : Cycle {
  KERNEL double operator()(Cell c) const {
    const double density = lattice.moments(c.x).density;
    const double gain = density - first_densities[c.x] - change(place, 0)[c.x];
    change(place, 0)[c.x] = static_cast<float>(gain);
    return flow::sound_speed_squared * density * gain;
  }
};

struct Tally {
  std::array<double, depth> products{};
  Vec3 velocity;
  double squares = 0, change_squares = 0;

  KERNEL friend Tally operator+(Tally a, const Tally& b) {
    UNROLLED
    for (int i = 0; i < depth; ++i) a.products[i] += b.products[i];
    a.velocity += b.velocity, a.squares += b.squares, a.change_squares += b.change_squares;
    return a;
  }
};

/// The change of the density includes its correction.
struct MeasureChange : Cycle {
  double density_weight;

  KERNEL Tally operator()(Cell c) const {
    const Moments m = lattice.moments(c.x);
    Tally tally{{}, m.velocity, dot(m.velocity, m.velocity)};
    UNROLLED
    for (int part = 0; part < 4; ++part) {
      float& own = change(place, part)[c.x];
      const double value = part == 0 ? m.density - first_densities[c.x] + own : m.velocity[part - 1] - own;
      tally.change_squares += part == 0 ? 0 : value * value;
      const auto rounded = static_cast<float>(value);
      const double weighted = (part == 0 ? density_weight : 1) * rounded;
      UNROLLED
      for (int i = 0; i < depth; ++i)
        tally.products[i] += i > place ? 0 : weighted * (i < place ? change(i, part)[c.x] : rounded);
      own = rounded;
    }
    return tally;
  }
};

/// Moves to the next iterate, and notes its moments.
struct Mix : Cycle {
  std::array<double, depth> factors;
  int next_place;

  KERNEL void operator()(Cell c) const {
    const Moments now = lattice.moments(c.x);
    Moments shift{first_densities[c.x] - now.density, {}};
    UNROLLED
    for (int i = 0; i < depth; ++i) {
      if (i > place) continue;
      shift.density += factors[i] * change(i, 0)[c.x];
      UNROLLED
      for (int a = 0; a < 3; ++a) shift.velocity[a] += (factors[i] - (i == place ? 1 : 0)) * change(i, a + 1)[c.x];
    }
    lattice.add(c.x, shift);
    first_densities[c.x] = now.density + shift.density;
    UNROLLED
    for (int a = 0; a < 3; ++a)
      change(next_place, a + 1)[c.x] = static_cast<float>(now.velocity[a] + shift.velocity[a]);
  }
};

}  // namespace

// In the length of a change, a pressure counts as much as the velocity that it would drive through a narrow throat.
Cycles::Cycles(const PoreSpace& space, Lattice& lattice, PressureCorrection correction, double viscosity)
    : device_(space.device()),
      pores_{space.count()},
      lattice_(lattice),
      correction_(std::move(correction)),
      density_weight_(0.002 / (viscosity * viscosity)),
      changes_(device_, std::size_t{4} * depth * pores_.x),
      first_densities_(device_, pores_.x) {
  correction_.guess(changes_.data());
  for_each(device_, pores_, Start{{lattice_.view(), changes_.data(), pores_.x, first_densities_.data(), 0}});
}

Cycles::Outcome Cycles::run(int pairs, double share) {
  const auto now = [&] {
    return Cycle{lattice_.view(), changes_.data(), pores_.x, first_densities_.data(),
                 static_cast<int>(anderson_.place())};
  };
  lattice_.step();
  for_each(device_, pores_, Unstagger{now()});
  for (int i = 2; i < 2 * pairs; ++i) lattice_.step();
  for_each(device_, pores_, NoteDensity{now()});
  lattice_.step();
  const double compression = ranks(device_).total(reduce(device_, pores_, Gathering{now()}));
  const double power = correction_.solve(now().change(now().place, 0), share);
  const Tally tally = ranks(device_).total(reduce(device_, pores_, MeasureChange{now(), density_weight_}));
  products_ = tally.products;
  return {tally.velocity, tally.squares, tally.change_squares, compression, power};
}

void Cycles::mix() {
  Mix kernel{{lattice_.view(), changes_.data(), pores_.x, first_densities_.data(), static_cast<int>(anderson_.place())},
             {},
             0};
  std::ranges::copy(anderson_.mix(products_), kernel.factors.begin());
  kernel.next_place = static_cast<int>(anderson_.place());
  for_each(device_, pores_, kernel);
}

}  // namespace tailrace::pores
