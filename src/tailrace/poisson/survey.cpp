#include "tailrace/poisson/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/error.hpp"

namespace tailrace::poisson {

std::string format_index(Cell c, int dimensions) {
  return dimensions == 2 ? fmt::format("[{}, {}]", c.y, c.x) : fmt::format("[{}, {}, {}]", c.z, c.y, c.x);
}

// A slab that starts at a multiple of a high power of 2 can be halved that often without a seam.
Slabs slabs_for(const Communicator& all, Extent cells) {
  const auto fine = static_cast<unsigned>(cells[slowest_axis(cells)] / (8 * all.size()));
  return {all, cells, {.thinnest = 2, .multiple = static_cast<int>(std::bit_floor(std::max(fine, 2U)))}};
}

double reference_level(const Problem& problem, const Survey& survey) {
  double low = survey.least_fixed, high = survey.most_fixed;
  for (const Side& side : problem.sides) {
    if (side.kind == Side::Kind::robin && side.a > 0)
      low = std::min(low, side.c / side.a), high = std::max(high, side.c / side.a);
  }
  return low <= high ? std::clamp(0.0, low, high) : 0;
}

Survey check(const Device& device, const Problem& problem) {
  const Survey survey = survey_arrays(device, problem);
  const auto refuse = [&](std::int64_t cell, const Values& values, const std::string& name, std::string_view remedy) {
    if (cell == Survey::nowhere) return;
    double value = values.everywhere;
    std::string place;
    if (values.array != nullptr) {
      const Slabs slabs = problem.parts();
      const Cell at = problem.cells.cell(cell);
      if (slabs.owns(at)) copy(device, &value, values.array + cell - problem.cells.index(slabs.origin()), 1);
      value = slabs.ranks().each(value)[slabs.owner(at[slabs.axis()])];
      place = " at " + format_index(at, problem.dimensions);
    }
    const std::string what = std::isnan(value)   ? "NaN"
                             : std::isinf(value) ? "infinite"
                                                 : fmt::format("negative ({:g})", value);
    throw InputError(fmt::format("{}: the value{} is {}; {}", name, place, what, remedy));
  };
  refuse(survey.bad_conductivity, problem.conductivity, problem.conductivity_name,
         "a conductivity is a positive number, or 0 to mask a cell");
  refuse(survey.bad_source, problem.source, problem.source_name, "give a number for every cell, 0 for no source");
  refuse(survey.bad_fixed, problem.fixed, problem.fixed_name, "give a number, or NaN to leave a cell free");
  if (survey.most_conductivity == 0) {
    throw InputError(problem.conductivity_name +
                     ": it is 0 everywhere, which masks every cell; make it positive where u is wanted");
  }
  // Weights between coarse cells are held in single precision.
  if (constexpr double widest = 1e24; survey.most_conductivity > widest * survey.least_conductivity) {
    throw InputError(
        fmt::format("{}: it spans {:g} to {:g}, more than a factor of {:g}; use 0 for what does not conduct",
                    problem.conductivity_name, survey.least_conductivity, survey.most_conductivity, widest));
  }
  return survey;
}

}  // namespace tailrace::poisson
