#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tailrace/array.hpp"

namespace tailrace {

/// What a run has found. docs/python.md lists the names of its fields.
struct TAILRACE_PUBLIC Result {
  /// Only one of several scans can be `refused`: a lone one is an InputError.
  enum class Status : std::uint8_t { ok, not_converged, diverged, refused, interrupted };
  using Columns = std::vector<std::pair<std::string, std::vector<double>>>;

  Status status = Status::ok;
  std::string failure;  ///< why the status is not ok
  std::string summary;  ///< the text of summary.json
  /// The labels and values that the command prints.
  std::vector<std::pair<std::string, std::string>> table;

  std::map<std::string, Array> fields;
  /// The CSV files and the pictures, by their names without extension. A picture is made into a PNG when it is called.
  std::map<std::string, Columns> histories;
  std::map<std::string, std::function<std::string()>> pictures;
  std::string main_picture;

  /// A number of the summary, such as "pores.x.permeability" or "flow.probes.0.pressure"; nothing if it is null.
  /// Throws InputError if there is no such number.
  [[nodiscard]] std::optional<double> figure(std::string_view key) const;
};

}  // namespace tailrace
