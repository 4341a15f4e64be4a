// The values of options, from their texts. Each function throws InputError, beginning with `option`.
#pragma once

#include <string>
#include <vector>

#include "tailrace/base/lists.hpp"
#include "tailrace/base/vec.hpp"
#include "tailrace/compute/device.hpp"

namespace tailrace::commands {

/// The words of a command as they were meant: a unit that the shell has parted from its number is joined to it again.
/// Throws InputError for the dashes and quotes of a word processor, which no shell knows.
[[nodiscard]] std::vector<std::string> as_meant(const std::vector<std::string>& words);

[[nodiscard]] std::int64_t parse_count(const std::string& text, const std::string& option);
/// "10", "10deg" or "10°".
[[nodiscard]] double parse_degrees(std::string_view text, const std::string& option);
[[nodiscard]] Vec3 parse_turn(const std::string& text, const std::string& option);
[[nodiscard]] Precision parse_precision(const std::string& text, const std::string& option);
[[nodiscard]] int parse_threads(const std::string& text, const std::string& option);
[[nodiscard]] std::vector<double> parse_lengths(const std::string& text, const std::string& option);
/// These two take one value or several, so that "1,5" could mean either.
[[nodiscard]] std::vector<double> parse_spacing(const std::string& text, const std::string& option);
[[nodiscard]] std::vector<double> parse_peclet_numbers(const std::string& text, const std::string& option);
[[nodiscard]] std::vector<std::int64_t> parse_shape(const std::string& text, const std::string& option);
[[nodiscard]] std::string parse_word(const std::string& text, const std::string& option);

}  // namespace tailrace::commands
