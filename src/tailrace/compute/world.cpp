#include "tailrace/compute/world.hpp"

#include <array>
#include <cstdlib>

namespace tailrace {

std::optional<int> launched_rank() {
  struct Names {
    const char *rank, *size;
  };
  // Open MPI's mpirun; srun with PMI-2, and Hydra; srun with PMIx.
  constexpr std::array launchers{Names{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, Names{"PMI_RANK", "PMI_SIZE"},
                                 Names{"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};
  const auto number = [](const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : -1;
  };
  for (const Names& names : launchers) {
    if (const int rank = number(names.rank); rank >= 0)
      return number(names.size) > 1 ? std::optional(rank) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace tailrace
