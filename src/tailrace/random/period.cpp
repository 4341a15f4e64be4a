// With B = t¹⁹ + t⁹ over GF(2), and a_i the bits of matrix_a, the characteristic polynomial of MT607 is
// φ = B³¹ (t¹⁸ + t⁸ + a_0) + Σ a_i B^(31 − i). As 607 and 2⁶⁰⁷ − 1 are prime, it is primitive if it is irreducible.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "tailrace/random/parameters.hpp"

namespace tailrace::random {
namespace {

constexpr int degree = MT607::degree;

/// Bit i is the coefficient of t^i.
struct Polynomial {
  std::array<std::uint64_t, degree / 64 + 1> words{};

  [[nodiscard]] bool operator[](int i) const { return (words[i / 64] >> (i % 64) & 1) != 0; }
  friend bool operator==(const Polynomial&, const Polynomial&) = default;
  friend Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (std::size_t i = 0; i < a.words.size(); ++i) a.words[i] ^= b.words[i];
    return a;
  }
  /// Times t^n, for n from 1 to 63.
  [[nodiscard]] Polynomial raised(int n) const {
    Polynomial result{{words[0] << n}};
    for (std::size_t i = 1; i < words.size(); ++i) result.words[i] = words[i] << n | words[i - 1] >> (64 - n);
    return result;
  }
};

Polynomial characteristic(std::uint32_t matrix_a) {
  Polynomial phi{{1U << 18 | 1U << 8 | (matrix_a & 1)}};
  for (int i = 1; i < 32; ++i)
    phi = phi.raised(MT607::words) + phi.raised(MT607::middle) + Polynomial{{matrix_a >> i & 1}};
  return phi;
}

/// Squaring modulo φ is linear, so it is a sum of one entry for each group of four coefficients.
class Squarer {
 public:
  explicit Squarer(const Polynomial& phi) : table_(degree / 4 + 1) {
    Polynomial square{{1}};
    for (std::array<Polynomial, 16>& group : table_) {
      for (int bit = 1; bit < 16; bit *= 2) {
        for (int rest = 0; rest < bit; ++rest) group[bit + rest] = group[rest] + square;
        for (int twice = 0; twice < 2; ++twice) {
          square = square.raised(1);
          if (square[degree]) square = square + phi;
        }
      }
    }
  }

  Polynomial operator()(const Polynomial& p) const {
    Polynomial sum;
    for (std::size_t i = 0; i < table_.size(); ++i) sum = sum + table_[i][p.words[i / 16] >> (4 * (i % 16)) & 15];
    return sum;
  }

 private:
  std::vector<std::array<Polynomial, 16>> table_;
};

/// Rejects 24 candidates in 25, by their small factors. φ is affine in the bits of matrix_a, and so are its remainders.
class Sieve {
 public:
  Sieve() {
    std::vector<std::uint32_t> primes;
    for (std::uint32_t p = 2; p < 2U << largest_degree; ++p) {
      const auto divides = [&](std::uint32_t factor) { return remainder({{p}}, largest_degree, factor) == 0; };
      const auto small = std::ranges::lower_bound(primes, 2U << largest_degree / 2);
      if (std::none_of(primes.begin(), small, divides)) primes.push_back(p);
    }
    const auto remainders = [&](const Polynomial& p) {
      std::vector<std::uint16_t> all(primes.size());
      std::ranges::transform(primes, all.begin(), [&](std::uint32_t prime) { return remainder(p, degree, prime); });
      return all;
    };
    constant_ = remainders(characteristic(0));
    for (int i = 0; i < 32; ++i) of_bit_[i] = remainders(characteristic(1U << i) + characteristic(0));
  }

  [[nodiscard]] bool passes(std::uint32_t matrix_a) const {
    std::vector<std::uint16_t> sum = constant_;
    for (; matrix_a != 0; matrix_a &= matrix_a - 1)
      std::ranges::transform(sum, of_bit_[std::countr_zero(matrix_a)], sum.begin(),
                             [](std::uint16_t a, std::uint16_t b) -> std::uint16_t { return a ^ b; });
    return std::ranges::count(sum, 0) == 0;
  }

 private:
  static constexpr int largest_degree = 14;

  static std::uint16_t remainder(const Polynomial& p, int top, std::uint32_t divisor) {
    std::uint32_t rest = 0;
    for (int i = top; i >= 0; --i) {
      rest = 2 * rest + (p[i] ? 1 : 0);
      rest = std::min(rest, rest ^ divisor);
    }
    return static_cast<std::uint16_t>(rest);
  }

  std::vector<std::uint16_t> constant_;
  std::array<std::vector<std::uint16_t>, 32> of_bit_;
};

}  // namespace

// If t^(2⁶⁰⁷) = t, each factor of φ is simple and has the degree 1 or 607, and the first cannot add up to 607.
bool has_full_period(std::uint32_t matrix_a) {
  const Squarer square(characteristic(matrix_a));
  const Polynomial t{{2}};
  Polynomial power = t;
  for (int i = 0; i < degree; ++i) power = square(power);
  return power == t;
}

std::uint32_t find_matrix(std::uint16_t id) {
  static const Sieve sieve;
  constexpr std::uint32_t candidates = 1U << 15;
  const Block order = philox(0, id, 0, 0);
  for (std::uint32_t i = 0; i < candidates; ++i) {
    const std::uint32_t matrix_a = 1U << 31 | (order[0] + i * (order[1] | 1)) % candidates << 16 | id;
    if (sieve.passes(matrix_a) && has_full_period(matrix_a)) return matrix_a;
  }
  throw std::logic_error("no matrix of full period has the id " + std::to_string(id));
}

}  // namespace tailrace::random
