// Sparse systems in Matrix Market form, with every digit.
#pragma once

#include <fmt/format.h>

#include <span>

#include "tailrace/io/file.hpp"

namespace tailrace::io {

/// Each of `entries` has a row and a column, from 0, and a value.
template <class Entries>
void write_matrix(const std::filesystem::path& path, std::size_t rows, const Entries& entries) {
  OutputFile file(path);
  file.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", rows, entries.size()));
  for (const auto& [row, column, value] : entries) file.write(fmt::format("{} {} {}\n", row + 1, column + 1, value));
  file.commit();
}

inline void write_column(const std::filesystem::path& path, std::span<const double> values) {
  OutputFile file(path);
  file.write(fmt::format("%%MatrixMarket matrix array real general\n{} 1\n", values.size()));
  for (const double value : values) file.write(fmt::format("{}\n", value));
  file.commit();
}

}  // namespace tailrace::io
