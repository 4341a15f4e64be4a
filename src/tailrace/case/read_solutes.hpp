// The parts of a case file that are about species as fields.
#pragma once

#include "tailrace/case/case.hpp"
#include "tailrace/case/table.hpp"

namespace tailrace {

/// Whether there are species, and none has `particles`.
[[nodiscard]] bool has_solutes(const Value& root);

/// A table of values by species.
[[nodiscard]] Concentrations read_concentrations(const Value& value);

/// Fills in `c.solutes`, if it is there, once the rest of `c` is read.
void read_solutes(const Value& root, Case& c);

/// Throws InputError for more species than can be fields.
void require_species_count(std::size_t count, const std::string& place);

}  // namespace tailrace
