// `tailrace random`. Each function returns the exit status.
#pragma once

#include <cstdint>
#include <optional>

#include "cli/commands.hpp"

namespace tailrace::cli {

struct RandomOptions {
  std::filesystem::path table;
  std::optional<std::string> generator;
  std::optional<std::int64_t> streams, seed, count;
};

[[nodiscard]] int make_table(const RandomOptions& options, const Shared& shared);
[[nodiscard]] int check_table(const RandomOptions& options, const Shared& shared);
[[nodiscard]] int write_words(const RandomOptions& options);

}  // namespace tailrace::cli
