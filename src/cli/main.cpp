#include <csignal>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  using namespace tailrace;
  cli::stop_on(SIGUSR1);
  if constexpr (TAILRACE_HAS_MPI != 0) {
    if (launched_rank()) return cli::run_on_ranks({argv + 1, argv + argc}, *start_mpi());
  }
  return cli::run_program({argv + 1, argv + argc});
}
