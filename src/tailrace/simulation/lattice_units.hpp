// A case as the flow solver takes it.
#pragma once

#include "tailrace/flow/solver.hpp"
#include "tailrace/simulation/choices.hpp"

namespace tailrace::simulation {

[[nodiscard]] flow::Scales scales_of(const Case& c, const Drive& drive, const Choices& choices);

[[nodiscard]] flow::Settings in_lattice_units(const Case& c, const Domain& domain, const Drive& drive,
                                              const Choices& choices);

}  // namespace tailrace::simulation
