// The parts of a case file that are about molecules.
#pragma once

#include <filesystem>

#include "tailrace/case/case.hpp"
#include "tailrace/case/table.hpp"

namespace tailrace {

[[nodiscard]] bool has_particles(const Value& root);

/// true, a speed, or a table of either by species.
[[nodiscard]] Absorption read_absorption(const Value& value);

/// Fills in `c.particles`, if it is there, once the rest of `c` is read. Files are relative to `folder`.
void read_particles(const Value& root, const std::filesystem::path& folder, Case& c);

}  // namespace tailrace
