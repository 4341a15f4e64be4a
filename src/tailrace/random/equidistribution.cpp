// The top v bits of the outputs, as power series in 1/t, span a lattice with the unit vectors. The dimension of
// equidistribution is the least order among a reduced basis (Couture, L'Ecuyer & Tezuka 1993). A vector is held as a
// generator that yields its later terms, and the basis for v bits is reduced from that for v + 1 (Harase 2011).
#include <algorithm>
#include <bit>
#include <numeric>

#include "tailrace/random/parameters.hpp"

namespace tailrace::random {
namespace {

struct Series {
  MT607::State state{};
  std::uint32_t leading = 0;  ///< the first term that is not zero
  int order = 0;              ///< its place

  void add(const Series& other) {
    for (int i = 0; i < MT607::words; ++i) state[i] ^= other.state[i];
    leading ^= other.leading;
  }

  /// Moves on to the first term that has one of the bits in `mask`. False if there is none.
  bool normalize(const Parameters& parameters, std::uint32_t mask) {
    for (leading &= mask; leading == 0; ++order) {
      if (std::accumulate(state.begin() + 1, state.end(), state[0] >> 1, std::bit_or()) == 0) return false;
      const std::uint32_t next = parameters.twist(state[0], state[1], state[MT607::middle]);
      std::ranges::copy(std::span(state).subspan(1), state.begin());
      state.back() = next;
      leading = parameters.temper(next) & mask;
    }
    return true;
  }
};

}  // namespace

std::array<int, 32> equidistribution(const Parameters& parameters) {
  // The lowest bit in the leading term of basis[i] is bit i. Leaving out a bit thus frees one vector and no more.
  std::array<Series, 32> basis;
  for (int bit = 0; bit < 32; ++bit) basis[bit].leading = 1U << bit;
  Series spare{.state = {0x80000000}};
  std::array<int, 32> dimensions{};
  for (int lowest = 0; lowest < 32; ++lowest) {
    const std::uint32_t mask = ~0U << lowest;
    while (spare.normalize(parameters, mask)) {
      Series& pivot = basis[std::countr_zero(spare.leading)];
      if (spare.order > pivot.order) std::swap(spare, pivot);
      spare.add(pivot);
    }
    dimensions[31 - lowest] = std::ranges::min(std::span(basis).subspan(lowest), {}, &Series::order).order;
    spare = basis[lowest];
  }
  return dimensions;
}

int equidistribution_defect(const Parameters& parameters) {
  const std::array<int, 32> dimensions = equidistribution(parameters);
  int defect = 0;
  for (int v = 1; v <= 32; ++v) defect += MT607::degree / v - dimensions[v - 1];
  return defect;
}

}  // namespace tailrace::random
