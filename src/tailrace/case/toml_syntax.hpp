// What toml++ does not check, or does not explain.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tailrace {

/// Throws InputError for more bytes than a case file may have.
void require_case_size(std::uintmax_t bytes, const std::string& file);

/// Throws InputError for brackets or dotted keys that go too deep. toml++ recurses on those.
void require_shallow(std::string_view text, const std::string& file);

/// The cause and the remedy of a fault on a line of `text`, of which toml++ gave this `description`.
[[nodiscard]] std::string explain_syntax(std::string_view text, std::size_t line, std::string_view description);

}  // namespace tailrace
