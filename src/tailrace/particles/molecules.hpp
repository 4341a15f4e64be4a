// The arrays of a cloud, as kernels see them. Nothing that a molecule does depends on its slot.
#pragma once

#include "tailrace/compute/atomic.hpp"
#include "tailrace/particles/space.hpp"
#include "tailrace/random/mt607.hpp"

namespace tailrace::particles {

/// With `link`, a search for neighbours finds all it needs of a molecule in one read.
struct alignas(16) Spot {
  Point at{};
  int link = 0;  ///< scratch space of the reactions
};

/// A slot's kind is a species, perhaps with `busy` added for one that has reacted in this step, or else `vacant`.
inline constexpr int vacant = 0x7f, busy = 0x80;

/// Each purpose has its own range of Philox's counter.
enum class Purpose : std::uint8_t { motion, decay, reaction, release, naming };

/// The random words of one molecule in one step.
struct Noise {
  std::uint64_t seed, id;
  std::uint32_t step, draw;
  random::MT607* twister;  ///< the molecule's own stream, if that generator is chosen

  KERNEL random::Block next() {
    if (twister == nullptr) return random::philox(seed, id, step, draw++);
    return {(*twister)(), (*twister)(), (*twister)(), (*twister)()};
  }
};

struct Counters {
  Counter vacancies = 0;  ///< among the slots in use
  Counter events = 0, births = 0;
};

struct Molecules {
  int size = 0;  ///< the slots in use
  Spot* spots = nullptr;
  Origin* origins = nullptr;
  std::uint64_t* ids = nullptr;
  std::uint32_t* births = nullptr;  ///< in half steps
  std::uint8_t* kinds = nullptr;
  random::MT607* twisters = nullptr;
  Counters* counters = nullptr;
  std::uint64_t seed = 0;
  const random::Parameters* sets = nullptr;
  std::uint32_t set_count = 0;
  int ghosts = 0;  ///< copies of other ranks' molecules, which follow the slots in use while pairs react

  [[nodiscard]] KERNEL Noise noise(int slot, std::uint64_t id, std::uint32_t step, Purpose purpose) const {
    return {seed, id, step, static_cast<std::uint32_t>(purpose) << 28, twisters == nullptr ? nullptr : twisters + slot};
  }
  [[nodiscard]] KERNEL Noise noise(int slot, std::uint32_t step, Purpose purpose) const {
    return noise(slot, ids[slot], step, purpose);
  }

  /// Gives a new slot its identity, and with it its noise.
  KERNEL void name(int slot, std::uint64_t id) const {
    ids[slot] = id;
    if (twisters != nullptr) twisters[slot] = random::MT607::stream(sets[id % set_count], seed, id);
  }

  /// Starts a molecule's age and displacement.
  KERNEL void settle(int slot, int kind, const Point& at, std::uint32_t birth) const {
    spots[slot] = {at};
    origins[slot] = {static_cast<float>(at[0]), static_cast<float>(at[1]), static_cast<float>(at[2])};
    births[slot] = birth;
    kinds[slot] = static_cast<std::uint8_t>(kind);
  }

  KERNEL void remove(int slot) const {
    kinds[slot] = vacant;
    atomic_add(counters->vacancies, 1);
  }
};

/// Spreads the bits of a number, one to one (the finaliser of SplitMix64; Steele, Lea & Flood 2014).
KERNEL std::uint64_t scrambled(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace tailrace::particles
