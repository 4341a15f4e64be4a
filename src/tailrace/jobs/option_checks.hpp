// Checks of options, whichever door they came through.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/error.hpp"

namespace tailrace::jobs {

template <class Number>
void require_within(const std::optional<Number>& value, std::string_view option, double low, double high) {
  if (!value) return;
  const auto number = static_cast<double>(*value);
  if (number >= low && number <= high) return;
  throw InputError(
      fmt::format("{}: {:.8g} is out of range; give a value from {:.8g} to {:.8g}", option, number, low, high));
}

inline void require_among(const std::optional<std::string>& value, std::string_view option,
                          const std::vector<std::string_view>& choices) {
  if (value && std::ranges::find(choices, *value) == choices.end()) {
    throw InputError(fmt::format("{}: \"{}\" is unknown; choose {}", option, *value, fmt::join(choices, ", ")));
  }
}

}  // namespace tailrace::jobs
