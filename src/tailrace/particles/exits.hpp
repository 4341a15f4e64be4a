// Counts the molecules that leave, by their age. All sums are integers, so their order does not matter.
#pragma once

#include "tailrace/particles/molecules.hpp"

namespace tailrace::particles {

__extension__ using Wide = __int128;

enum class Fate : std::uint8_t { carried_out, absorbed };

/// Ages are in ticks.
struct Ledger {
  static constexpr int ticks_per_step = 256;
  /// Ages below 64 ticks have a bin each, and each later doubling has 64.
  static constexpr int octave = 64, bins = 35 * octave;

  struct Account {
    Counter count = 0, ages = 0, squares_low = 0, squares_high = 0;

    friend Account operator+(const Account& a, const Account& b) {
      const Counter low = a.squares_low + b.squares_low, carry = low < a.squares_low ? 1 : 0;
      return {a.count + b.count, a.ages + b.ages, low, a.squares_high + b.squares_high + carry};
    }
  };

  int species = 0;
  Account* accounts = nullptr;   ///< by surface, species and fate
  Counter* histogram = nullptr;  ///< by species, fate and bin

  [[nodiscard]] KERNEL static int row(int kind, Fate fate) { return 2 * kind + static_cast<int>(fate); }
  [[nodiscard]] static constexpr Counter first_age(int bin) {
    return bin < octave ? bin : static_cast<Counter>(octave + bin % octave) << (bin / octave - 1);
  }

  /// Removes a molecule at `tick` within `step`.
  KERNEL void enter(const Molecules& m, int slot, int surface, Fate fate, std::uint32_t step, int tick) const {
    const int line = row(m.kinds[slot] & ~busy, fate);
    const Counter age = (Counter{2} * step - m.births[slot]) * (ticks_per_step / 2) + tick;
    int halvings = 0;
    while (age >> halvings >= Counter{2} * octave) ++halvings;
    atomic_add(histogram[line * bins + halvings * octave + static_cast<int>(age >> halvings)], 1);

    Account& account = accounts[2 * surface * species + line];
    const Wide square = static_cast<Wide>(age) * age;
    const auto low = static_cast<Counter>(square);
    const Counter carry = atomic_add(account.squares_low, low) + low < low ? 1 : 0;
    atomic_add(account.squares_high, static_cast<Counter>(square >> 64) + carry);
    atomic_add(account.ages, age);
    atomic_add(account.count, 1);
    m.remove(slot);
  }
};

}  // namespace tailrace::particles
