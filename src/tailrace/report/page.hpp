#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "tailrace/report/plot.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::report {

/// One self-contained HTML page, built from top to bottom. All text is escaped.
class Page {
 public:
  Page(std::string_view title, std::string_view subtitle);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// To a file, by its path from the page's folder.
  void link(std::string_view text, std::string_view path);
  void warnings(std::span<const std::string> texts);
  /// Large figures side by side.
  void headlines(std::span<const Row> rows);
  void table(std::span<const Row> rows);
  void plot(const Plot& plot);
  /// Embeds a PNG, GIF or MP4 that lies beside the page; one that is too large is loaded from there instead.
  void media(const std::filesystem::path& file, std::string_view description);

  [[nodiscard]] std::string html() const;

 private:
  std::string text_;
};

}  // namespace tailrace::report
