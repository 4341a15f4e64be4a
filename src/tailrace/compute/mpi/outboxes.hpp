// Memory that the ranks of a machine share. A GPU copies a halo into it and another copies it out, where MPI would
// make the processors copy it twice more.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <map>

namespace tailrace {

/// Each rank has an outbox of equal slots. Those that are never used take no memory.
class Outboxes {
 public:
  static constexpr int slots = 256;
  static constexpr std::size_t slot_bytes = std::size_t{4} << 20;

  /// All ranks of `node` make it together, with their numbers in the world. If one fails, none has an outbox.
  Outboxes(MPI_Comm node, int rank);
  ~Outboxes();
  Outboxes(const Outboxes&) = delete;
  Outboxes& operator=(const Outboxes&) = delete;

  [[nodiscard]] bool has(int rank) const { return boxes_.contains(rank); }
  [[nodiscard]] std::byte* slot(int rank, int index) const { return boxes_.at(rank) + index * slot_bytes; }

 private:
  void detach();

  std::map<int, std::byte*> boxes_;
};

}  // namespace tailrace
