#pragma once

#include <string>
#include <vector>

namespace tailrace::cli {

/// The whole command, from the words after its name to the exit status.
[[nodiscard]] int run_program(const std::vector<std::string>& arguments);

}  // namespace tailrace::cli
