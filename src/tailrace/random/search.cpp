// Masks that serve one matrix well serve many others. So those of the first sets are improved at length, and each later
// set takes the best of these for its own matrix.
#include <algorithm>
#include <stdexcept>

#include "tailrace/random/parameters.hpp"

namespace tailrace::random {
namespace {

constexpr int pioneers = 96, climbs = 4, climbing_steps = 2500;
/// Tempering reaches the bits of each mask from these on.
constexpr int first_of_b = 7, first_of_c = 15;

Parameters best_of(std::span<const Parameters> trials) {
  std::vector<int> defects(trials.size());
  std::ranges::transform(trials, defects.begin(), equidistribution_defect);
  return trials[std::ranges::min_element(defects) - defects.begin()];
}

/// From dense random masks, flips a bit or two at a time and keeps what does no harm.
Parameters climb(std::uint32_t matrix_a, Philox draw) {
  const auto dense = [&](int first_bit) {
    const std::uint32_t some = draw();
    return (some | draw()) << first_bit;
  };
  Parameters best{matrix_a, dense(first_of_b), dense(first_of_c)};
  int least = equidistribution_defect(best);
  for (int step = 0; step < climbing_steps; ++step) {
    Parameters trial = best;
    for (int flip = 0; flip <= step % 2; ++flip) {
      const std::uint32_t bit = first_of_b + draw() % (64 - first_of_b - first_of_c);
      bit < 32 ? trial.mask_b ^= 1U << bit : trial.mask_c ^= 1U << (bit - 32 + first_of_c);
    }
    const int defect = equidistribution_defect(trial);
    if (defect <= least) best = trial, least = defect;
  }
  return best;
}

}  // namespace

std::vector<Parameters> search_parameters(int count, int threads) {
  if (count < 0 || count > most_sets) throw std::invalid_argument("MT607 has 65,536 ids");
  std::vector<Parameters> table(count);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int id = 0; id < std::min(count, pioneers); ++id) {
    const std::uint32_t matrix_a = find_matrix(static_cast<std::uint16_t>(id));
    std::array<Parameters, climbs> trials;
    for (int i = 0; i < climbs; ++i) trials[i] = climb(matrix_a, Philox(0, id, 1 + i));
    table[id] = best_of(trials);
  }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int id = pioneers; id < count; ++id) {
    const std::uint32_t matrix_a = find_matrix(static_cast<std::uint16_t>(id));
    std::array<Parameters, pioneers> trials;
    for (int i = 0; i < pioneers; ++i) trials[i] = {matrix_a, table[i].mask_b, table[i].mask_c};
    table[id] = best_of(trials);
  }
  return table;
}

}  // namespace tailrace::random
