#pragma once

#include "tailrace/jobs/species_input.hpp"

namespace tailrace::jobs {

/// Fills the folder of the clock's present time, with all that a later run needs to start from it.
/// With `terms`, which the last solve must have left, they are written too.
/// All ranks call it. The first collects one field at a time and writes it; the others need no `folder`.
void write_time(const std::filesystem::path& folder, foam::Case& c, SpeciesInput& input, const species::Terms* terms);

}  // namespace tailrace::jobs
