// All the ranks that a launcher has started, from their start to their common end.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tailrace/compute/communicator.hpp"

namespace tailrace {

class World : public Communicator {
 public:
  /// How a rank ends.
  struct Ending {
    int status = 0;
    std::string error = {};  ///< set if it has failed by itself, and not by Halted
  };

  /// Makes every rank throw Halted at its next wait, and returns once all have stopped.
  virtual void halt() const = 0;
  /// The last that each rank does, also after `halt`. Returns the ending of the first rank that failed, or else that of
  /// the first rank.
  [[nodiscard]] virtual Ending agree(const Ending& own) const = 0;
  /// "Open MPI 4.1.4, CUDA-aware".
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// This process's rank, if mpirun or srun has started it as one of several. It asks only the environment.
[[nodiscard]] std::optional<int> launched_rank();

/// Starts MPI, until the result is destroyed. Exists only in the target tailrace_mpi.
[[nodiscard]] std::unique_ptr<World> start_mpi();

}  // namespace tailrace
