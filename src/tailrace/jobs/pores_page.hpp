#pragma once

#include <filesystem>

#include "tailrace/jobs/pores_sample.hpp"

namespace tailrace::jobs {

/// A picture's path is empty if it does not apply.
struct AxisSection {
  int axis;
  std::filesystem::path concentration = {}, flow = {}, paths = {};
  AxisTables tables;
};

struct PageContents {
  std::vector<std::filesystem::path> slices;
  std::vector<io::Column> diameters;
  std::vector<AxisSection> axes;
};

/// The HTML report of one scan, and that of several.
[[nodiscard]] std::string scan_page(const report::PoresSummary& summary, const PageContents& contents);
[[nodiscard]] std::string batch_page(const report::PoresSummary& summary);

}  // namespace tailrace::jobs
