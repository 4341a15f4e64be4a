#include "tailrace/compute/launch.hpp"
#include "tailrace/poisson/survey.hpp"

namespace tailrace::poisson {
namespace {

KERNEL bool is_finite(double value) { return value > -infinity && value < infinity; }

struct Inspect {
  Extent cells;
  std::int64_t first;  ///< of them, among all
  Values source, conductivity, fixed;

  KERNEL Survey operator()(Cell c) const {
    const std::int64_t i = cells.index(c);
    const double k = conductivity[i], held = fixed[i];
    const bool is_fixed = held >= -infinity;
    Survey survey;
    if (k > 0) survey.least_conductivity = survey.most_conductivity = k;
    if (k > 0 && is_fixed) survey.least_fixed = survey.most_fixed = held;
    survey.masked = k == 0 ? 1 : 0;
    survey.fixed = is_fixed ? 1 : 0;
    survey.masked_and_fixed = survey.masked * survey.fixed;
    if (k != 0 && !is_finite(source[i])) survey.bad_source = first + i;
    if (k < 0 || !is_finite(k)) survey.bad_conductivity = first + i;
    if (is_fixed && !is_finite(held)) survey.bad_fixed = first + i;
    return survey;
  }
};

struct CountBadSources {
  Extent cells;
  Values source;
  KERNEL std::int64_t operator()(Cell c) const { return is_finite(source[cells.index(c)]) ? 0 : 1; }
};

}  // namespace

Survey survey_arrays(const Device& device, const Problem& p) {
  const Slabs slabs = p.parts();
  const Extent own = slabs.size();
  const Inspect inspect{own, p.cells.index(slabs.origin()), p.source, p.conductivity, p.fixed};
  // Where only the source varies, and is sound, one cell speaks for all.
  if (p.conductivity.array != nullptr || p.fixed.array != nullptr ||
      (p.source.array != nullptr && reduce(device, own, CountBadSources{own, p.source}) > 0)) {
    return slabs.ranks().total(reduce(device, own, inspect));
  }
  Survey survey = reduce(device, {1}, inspect);
  for (std::int64_t* count : {&survey.masked, &survey.fixed, &survey.masked_and_fixed}) *count *= own.count();
  return slabs.ranks().total(survey);
}

}  // namespace tailrace::poisson
