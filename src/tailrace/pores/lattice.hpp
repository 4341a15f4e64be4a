// Incompressible flow on the pores alone: D3Q19 with two relaxation times, in lattice units.
// The populations are kept once (Bailey et al. 2009). One step of a pair takes them from a pore's own slots, and the
// other from its neighbours', and each puts them back where it found their opposites.
// A link to another rank is stepped as a wall, and the two ranks then swap what it has sent back.
#pragma once

#include "tailrace/flow/lattice.hpp"
#include "tailrace/pores/rank_links.hpp"
#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

/// A pore's density, which is three times its pressure, and its velocity.
struct Moments {
  double density = 0;
  Vec3 velocity;
};

/// sum + sign · term, for a sign of −1, 0 or 1 that is known once loops are unrolled.
template <class T>
KERNEL T add_signed(T sum, int sign, T term) {
  return sign == 0 ? sum : sign > 0 ? sum + term : sum - term;
}

/// The populations before a collision. They are doubles, because a pore's pressure can be a million times its velocity.
struct LatticeView {
  using Velocities = flow::D3Q19;
  static constexpr int q = Velocities::q, group = 8;
  double* populations;
  const std::uint32_t* sources;  ///< null while each pore's populations lie in its own slots
  Vec3 force;

  /// The slots of a few pores lie together, so that a step walks through one array and not nineteen.
  [[nodiscard]] KERNEL static std::uint32_t slot(std::uint32_t pore, int i) {
    return pore / group * (q * group) + i * group + pore % group;
  }
  /// Likewise in `sources`, where the population at rest needs no entry.
  [[nodiscard]] KERNEL static std::uint32_t link(std::uint32_t pore, int i) {
    return slot(pore, i - 1) - pore / group * group;
  }

  [[nodiscard]] KERNEL double& population(int pore, int i) const {
    return populations[sources != nullptr && i > 0 ? sources[link(pore, i)] : slot(pore, i)];
  }

  [[nodiscard]] KERNEL Moments moments(int pore) const {
    Moments m{0, 0.5 * force};
    UNROLLED
    for (int i = 0; i < q; ++i) {
      const double f = population(pore, i);
      m.density += f;
      UNROLLED
      for (int a = 0; a < 3; ++a) m.velocity[a] = add_signed(m.velocity[a], Velocities::velocity(i, a), f);
    }
    return m;
  }

  /// As an equilibrium.
  KERNEL void add(int pore, const Moments& m) const {
    UNROLLED
    for (int i = 0; i < q; ++i)
      population(pore, i) += Velocities::weight(i) * (m.density + 3 * dot(as_vector(Velocities::step(i)), m.velocity));
  }
};

struct Collision;

class Lattice {
 public:
  /// Slots are numbered in 32 bits.
  static constexpr int most_pores = 226'000'000;

  struct Physics {
    double viscosity = 1;
    Vec3 force = {};
    double drag = 0;     ///< a further force, against the velocity and over it
    double inertia = 0;  ///< the factor of u·∇u
    /// Of the two times, less ½ each. At 3/16 a flat wall lies exactly half-way (Ginzburg & Adler 1994).
    double magic_product = 3.0 / 16;
    bool squeezes = true;  ///< whether fluid passes between two solids that share only an edge

    /// The velocity over the momentum before a collision.
    [[nodiscard]] double slowing() const { return 1 / (1 + drag / 2); }
    [[nodiscard]] double flux_factor() const { return inertia * slowing() * slowing(); }
  };

  /// At rest. One axis may have mirrors. Across a mirror the pressure changes its sign, which holds it at 0 on that
  /// side.
  Lattice(const PoreSpace& space, Edges edges, const Physics& physics);

  void step();
  [[nodiscard]] LatticeView view() { return {populations_.data(), away_ ? sources_.data() : nullptr, physics_.force}; }
  [[nodiscard]] Collision collision() const;

 private:
  Device device_;
  int pores_;  ///< in whole groups
  Physics physics_;
  bool away_ = false;  ///< after an odd number of steps
  Buffer<double> populations_;
  Buffer<std::uint32_t> sources_;   ///< for each slot, that of the other end of its link; a wall sends it back
  Buffer<std::uint32_t> mirrored_;  ///< the slots whose links cross a mirror
  RankLinks between_ranks_;
};

}  // namespace tailrace::pores
