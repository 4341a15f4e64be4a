#pragma once

#include "tailrace/io/output.hpp"
#include "tailrace/jobs/pores_page.hpp"
#include "tailrace/jobs/pores_sample.hpp"

namespace tailrace::jobs {

/// The middle layer across `axis`: what is solid, what is connected and what is not.
[[nodiscard]] io::Image draw_phases(const PorousSample& sample, int axis);

/// Writes the results of one scan as they come, so that no axis holds memory while the next is solved.
class PoresFiles {
 public:
  /// `subfolder` is empty, or ends in a slash.
  PoresFiles(const PorousSample& sample, bool with_fields, io::Output& output, std::string subfolder);

  void write_structure(std::vector<io::Column> diameters);
  void write_axis(AxisResults results);
  void write_summary(const report::PoresSummary& summary);

 private:
  [[nodiscard]] std::filesystem::path save(const std::string& name, io::Image picture);
  void write_fields(const AxisResults& results);
  void draw_fields(const AxisResults& results, AxisSection& section);

  const PorousSample& sample_;
  bool with_fields_;
  io::Output& output_;
  std::string subfolder_;
  PageContents contents_;
};

}  // namespace tailrace::jobs
