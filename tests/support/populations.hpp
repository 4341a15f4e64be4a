#pragma once

#include <algorithm>
#include <vector>

#include "tailrace/flow/solver.hpp"

namespace tailrace::test {

/// `rows` rows of a solver's populations from `first` on, or all of them, as a checkpoint would hold them.
inline std::vector<double> populations(flow::Solver& solver, Precision precision, std::size_t first = 0,
                                       std::size_t rows = 0) {
  const NamedState state = solver.state().back();
  const auto read = [&]<class T>(T) {
    std::vector<T> values((rows == 0 ? state.records : rows) * state.record_bytes / sizeof(T));
    state.save(first, std::as_writable_bytes(std::span(values)));
    return std::vector<double>(values.begin(), values.end());
  };
  if (precision == Precision::float16) return read(Half{});
  return precision == Precision::float32 ? read(0.0F) : read(0.0);
}

/// The largest; infinite if either holds a NaN.
inline double difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : infinity;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::isnan(a[i] - b[i]) ? infinity : std::max(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

/// Each lattice of that many dimensions, with each collision that works on it.
inline std::vector<std::pair<std::string, std::string>> models(int dimensions) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const std::string_view lattice : flow::lattice_names(dimensions)) {
    for (const std::string_view collision : flow::collision_names()) {
      if (flow::works_on(collision, lattice)) all.emplace_back(lattice, collision);
    }
  }
  return all;
}

}  // namespace tailrace::test
