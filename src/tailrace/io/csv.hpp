#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tailrace::io {

struct Column {
  std::string name;
  std::vector<double> values;
};

/// A line of names, then a line for each row. The columns are equally long.
void write_csv(const std::filesystem::path& path, std::span<const Column> columns);

}  // namespace tailrace::io
