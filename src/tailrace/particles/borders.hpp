// What passes between the ranks' territories. All ranks call each function; with one rank none does anything.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/particles/store.hpp"
#include "tailrace/particles/territory.hpp"

namespace tailrace::particles {

class Borders {
 public:
  /// All that there is of a molecule, but for its twister.
  struct Parcel {
    Point at;
    Origin origin;
    std::uint64_t id;
    std::uint32_t birth;
    std::uint8_t kind;
  };

  Borders(const Device& device, const Territory& territory);

  /// Hands each molecule to the rank in whose territory it lies. Throws Overcrowded.
  void migrate(Store& store);

  /// Makes ghosts of the other ranks' molecules within `reach` of this one's territory: of those that have not reacted,
  /// and whose species has a 1 in `wanted`. Throws Overcrowded.
  void fetch_ghosts(Store& store, std::int32_t reach, const std::uint8_t* wanted);
  /// In an array with a value for each slot, gives the ghosts those of their originals. For kinds and claims.
  template <class T>
  void refresh(const Store& store, T* values);

 private:
  /// Lists the slots that go to each rank, and learns how many come.
  void plan(Store& store, std::int32_t reach, const std::uint8_t* wanted);
  /// Sends the listed molecules. Those that arrive take the first `reused` of their slots, and then new ones.
  void ship(Store& store, int reused);
  /// Sends the outbox, which has an entry for each listed slot.
  template <class T>
  void exchange(T* arrivals);

  Device device_;
  Territory territory_;
  std::vector<int> sent_, received_;  ///< by rank
  int leaving_ = 0, arriving_ = 0;    ///< their sums
  Buffer<Counter> cursors_;
  Buffer<int> slots_;
  Buffer<std::byte> outbox_, inbox_;
};

}  // namespace tailrace::particles
