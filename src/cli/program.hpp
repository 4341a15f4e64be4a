#pragma once

#include <string>
#include <vector>

#include "tailrace/compute/world.hpp"

namespace tailrace::cli {

/// From here on the signal ends a run in good order, however often it comes: `timeout` and `make` pass on one that
/// their child has already had.
void stop_on(int signal);

/// The whole command, from the words after its name to the exit status.
[[nodiscard]] int run_program(const std::vector<std::string>& arguments);

/// The same on each of several ranks. They end with one status, and one of them says why.
[[nodiscard]] int run_on_ranks(const std::vector<std::string>& arguments, const World& world);

}  // namespace tailrace::cli
