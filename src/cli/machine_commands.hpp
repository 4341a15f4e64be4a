// `tailrace bench` and `tailrace info`.
#pragma once

#include "tailrace/commands/arguments.hpp"
#include "tailrace/compute/world.hpp"

namespace tailrace::cli {

void bench(std::vector<std::string> names, const commands::Shared& shared, const Communicator& all);
/// `world` is null without MPI.
void info(const World* world);

}  // namespace tailrace::cli
