#pragma once

#include <set>

#include <filesystem>

#include "tailrace/case/case.hpp"
#include "tailrace/case/table.hpp"

namespace tailrace {

/// Sets the grid and the solids from [geometry]. Files are relative to `folder`. Unless it `needs_cells`, a box that
/// has no solids has none.
void read_geometry(const Value& table, const std::filesystem::path& folder, bool needs_cells, Case& c,
                   Remarks& remarks);

/// Each solid of [geometry] replaces the one of its name, or is added. Files are relative to the current folder.
void amend_solids(const Value& table, Case& c, Remarks& remarks);

/// The table's `name`, or else `fallback`. It is fit for a file's name, and is new to `taken`, which gains it.
[[nodiscard]] std::string read_name(const Value& table, const std::string& fallback, std::set<std::string>& taken);

}  // namespace tailrace
