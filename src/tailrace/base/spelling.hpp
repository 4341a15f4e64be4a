#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tailrace {

/// The end of a message about an unknown `word`: `did you mean "x"?` if one choice is close, or else all of them.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string_view> choices);

}  // namespace tailrace
