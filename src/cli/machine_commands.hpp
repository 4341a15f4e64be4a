// `tailrace bench` and `tailrace info`.
#pragma once

#include "tailrace/commands/arguments.hpp"

namespace tailrace::cli {

void bench(std::vector<std::string> names, const commands::Shared& shared);
void info();

}  // namespace tailrace::cli
