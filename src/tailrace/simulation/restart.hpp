// Saves a run, and takes it up again.
#pragma once

#include <filesystem>

#include "tailrace/io/checkpoint.hpp"
#include "tailrace/simulation/record.hpp"

namespace tailrace::simulation {

/// What a checkpoint must agree with in a case whose choices have been made.
[[nodiscard]] io::Traits case_traits(const Case& c);

void save_checkpoint(const std::filesystem::path& path, Simulation& simulation, Record& record);

/// Takes over the earlier run's choices, where `c` leaves them open.
void adopt_choices(const io::Checkpoint& checkpoint, Case& c);

/// Throws InputError if the checkpoint is damaged or belongs to another case.
void load_checkpoint(io::Checkpoint& checkpoint, Simulation& simulation, Record& record);

}  // namespace tailrace::simulation
