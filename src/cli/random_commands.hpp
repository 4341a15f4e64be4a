// `tailrace random`.
#pragma once

#include "tailrace/commands/arguments.hpp"

namespace tailrace::cli {

void random_command(const commands::RandomOptions& options, const commands::Shared& shared);

}  // namespace tailrace::cli
