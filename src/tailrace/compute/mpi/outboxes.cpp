#include "tailrace/compute/mpi/outboxes.hpp"

#include <sys/resource.h>
#include <sys/shm.h>

#include <array>
#include <cstdint>
#include <vector>

namespace tailrace {

// System V's segments, unlike MPI's shared windows, need no room in /dev/shm, of which a container has little.
Outboxes::Outboxes(MPI_Comm node, int rank) {
  constexpr int most_ranks = 32;
  int size = 0;
  MPI_Comm_size(node, &size);
  if (size < 2 || size > most_ranks) return;
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const int own =
      addresses.rlim_cur == RLIM_INFINITY ? shmget(IPC_PRIVATE, slots * slot_bytes, SHM_NORESERVE | 0600) : -1;

  // Ranks in containers of their own may number their segments alike, so each is known by its maker too.
  const auto maker_of = [](int segment) {
    shmid_ds state{};
    return shmctl(segment, IPC_STAT, &state) == 0 ? state.shm_cpid : -1;
  };
  const std::array<int, 3> mine{rank, own, maker_of(own)};
  std::vector<std::array<int, 3>> all(size);
  MPI_Allgather(mine.data(), 3, MPI_INT, all.data(), 3, MPI_INT, node);
  for (const auto& [owner, segment, maker] : all) {
    if (maker < 0 || maker_of(segment) != maker || (segment == own && owner != rank)) continue;
    void* box = shmat(segment, nullptr, 0);
    if (reinterpret_cast<std::intptr_t>(box) != -1) boxes_[owner] = static_cast<std::byte*>(box);
  }
  int fewest = static_cast<int>(boxes_.size());
  MPI_Allreduce(MPI_IN_PLACE, &fewest, 1, MPI_INT, MPI_MIN, node);
  shmctl(own, IPC_RMID, nullptr);  // from now on it goes with the last process that has it
  if (fewest < size) detach();
}

Outboxes::~Outboxes() { detach(); }

void Outboxes::detach() {
  for (const auto& [rank, box] : boxes_) shmdt(box);
  boxes_.clear();
}

}  // namespace tailrace
