#include "tailrace/io/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tailrace/io/escape.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace {

std::string heading(const Column& column) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return std::ranges::all_of(column.name, plain) && !column.name.starts_with('-') ? column.name : csv_text(column.name);
}

}  // namespace

void add_row(std::vector<Column>& columns, std::initializer_list<std::pair<const char*, double>> cells) {
  columns.resize(cells.size());
  for (auto column = columns.begin(); const auto& [name, value] : cells)
    column->name = name, (column++)->values.push_back(value);
}

void write_csv(const std::filesystem::path& path, std::span<const Column> columns) {
  OutputFile file(path);
  const auto write_line = [&](auto entry) {
    for (const Column& column : columns) file.write(entry(column) + (&column == &columns.back() ? '\n' : ','));
  };
  write_line(heading);
  for (std::size_t row = 0; row < columns.front().values.size(); ++row) {
    write_line([&](const Column& column) { return fmt::format("{:.10g}", column.values[row]); });
  }
  file.commit();
}

}  // namespace tailrace::io
