// Finds, judges and stores parameter sets for MT607. docs/random.md has the methods.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/random/mt607.hpp"

namespace tailrace::random {

/// Whether the characteristic polynomial is primitive, so that the period is 2⁶⁰⁷ − 1.
[[nodiscard]] bool has_full_period(std::uint32_t matrix_a);

/// A matrix_a of full period whose low 16 bits are `id`.
[[nodiscard]] std::uint32_t find_matrix(std::uint16_t id);

/// At v − 1: the most consecutive outputs whose top v bits are jointly uniform. The period must be full.
[[nodiscard]] std::array<int, 32> equidistribution(const Parameters& parameters);

/// By how much those fall short of ⌊607/v⌋, in all.
[[nodiscard]] int equidistribution_defect(const Parameters& parameters);

inline constexpr int most_sets = 1 << 16;

/// The sets with the ids from 0 on. A set does not depend on `count` or `threads`.
[[nodiscard]] std::vector<Parameters> search_parameters(int count, int threads);

/// The first 32,768 sets of that search.
[[nodiscard]] std::span<const Parameters> standard_table();

/// The bytes of a MersenneTwister.dat file, and back. Reading proves each set's period and that no two share a matrix;
/// it throws InputError, beginning with `name`.
[[nodiscard]] std::string encode_table(std::span<const Parameters> table);
[[nodiscard]] std::vector<Parameters> decode_table(std::string_view bytes, std::string_view name, int threads);

}  // namespace tailrace::random
