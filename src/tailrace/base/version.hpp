#pragma once

#include <string_view>

namespace tailrace {

[[nodiscard]] std::string_view version();

}  // namespace tailrace
