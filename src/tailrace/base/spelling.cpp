#include "tailrace/base/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tailrace {
namespace {

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Levenshtein's distance, whatever the case of the letters.
std::size_t edits(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const bool same = lower_case(letter) == lower_case(b[j - 1]);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  word = word.substr(0, 200);
  const auto distance = [&](std::string_view choice) {
    const bool part = std::min(word.size(), choice.size()) >= 4 &&
                      (word.find(choice) != std::string_view::npos || choice.find(word) != std::string_view::npos);
    return std::min(edits(word, choice), part ? std::size_t{2} : word.size() + choice.size());
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest != choices.end() && distance(*nearest) <= (word.size() + 2) / 3) {
    return fmt::format("did you mean \"{}\"?", *nearest);
  }
  return fmt::format("choose from {}", fmt::join(choices, ", "));
}

}  // namespace tailrace
