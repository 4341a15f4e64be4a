#pragma once

#include <functional>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/grid/named_state.hpp"
#include "tailrace/particles/molecules.hpp"
#include "tailrace/particles/settings.hpp"

namespace tailrace::particles {

/// Runs `work`, which calls nothing collective. If it throws Overcrowded on any rank, all do.
void crowd_together(const Device& device, const std::function<void()>& work);

/// Owns the arrays of this rank's molecules, and makes room in them.
class Store {
 public:
  /// What the search for pairs adds to each slot.
  static constexpr int search_bytes = 12;

  Store(const Device& device, const Settings& settings);

  /// It lasts until the slots change.
  [[nodiscard]] Molecules molecules();
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return kinds_.size(); }
  [[nodiscard]] const Device& device() const { return device_; }

  /// Waits for the kernels, and sets the events and births back to zero.
  [[nodiscard]] Counters take_counters();

  /// Makes room for `count` more molecules, and moves none. All ranks call it, and all or none throw Overcrowded.
  void reserve(std::int64_t count);
  /// The same for slots that may stay unused, and so do not count against the limit.
  void make_room(std::int64_t count);
  /// Takes that many of the reserved slots into use.
  void extend(std::int64_t count) { size_ += static_cast<int>(count); }
  /// Keeps that many slots after those in use, and reserves further ones behind them.
  void admit_ghosts(int count) { ghosts_ = count; }
  /// Moves the first `births` of the reserved slots up to those in use.
  void dismiss_ghosts(int births);
  /// Fills the vacant slots from the end, if they are more than this share of all.
  void compact(double share = 0.125);

  /// All ranks call it. Loading gives each an equal part of the molecules, wherever they lie.
  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  template <class Visit>
  void for_each_array(Visit visit);
  void grow(std::int64_t slots);

  Device device_;
  std::uint64_t seed_;
  std::int64_t limit_;
  bool searched_;
  int size_ = 0, ghosts_ = 0;
  int population_ = 0;  ///< of all ranks, for a checkpoint
  Buffer<Spot> spots_;
  Buffer<Origin> origins_;
  Buffer<std::uint64_t> ids_;
  Buffer<std::uint32_t> births_;
  Buffer<std::uint8_t> kinds_;
  Buffer<random::MT607> twisters_;
  Buffer<random::Parameters> sets_;
  Buffer<Counters> counters_;
};

/// This rank's part of so many.
[[nodiscard]] inline std::int64_t equal_part(const Device& device, std::int64_t count) {
  return (count + ranks(device).rank()) / ranks(device).size();
}

}  // namespace tailrace::particles
