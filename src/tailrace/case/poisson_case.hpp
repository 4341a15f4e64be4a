// What `tailrace poisson` is asked, whether by options or by the [poisson] table of a case file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/io/held.hpp"
#include "tailrace/poisson/solver.hpp"

namespace tailrace {

class Value;

struct PoissonCase {
  /// A file, or else a number for all cells.
  struct Input {
    double number;
    std::string place;  ///< the option, or the line and key
    std::optional<std::filesystem::path> file = {};
  };
  struct Rule {
    std::string side;  ///< or "all", for those that have no rule of their own
    poisson::Side value;
    std::string place;
  };

  Input source{0, "--source"}, conductivity{1, "--conductivity"}, fixed{poisson::no_value, "--fixed"};
  std::vector<std::int64_t> shape;  ///< x first; needed only without a file
  std::vector<double> spacing{1};   ///< one for all axes, or one for each, x first
  std::vector<Rule> boundaries;
  std::optional<double> smooth, threshold;  ///< of the conductivity
  std::optional<std::string> method;
  std::optional<double> tolerance;
  std::optional<std::int64_t> max_iterations;
  Precision precision = Precision::float64;   ///< of solution.npy
  std::optional<std::filesystem::path> file;  ///< that the case was read from
  io::Held held;

  /// How to name a setting in a message: "--max-iterations", or "case.toml: max_iterations".
  [[nodiscard]] std::string place(std::string key) const;
};

/// A number, "nan", or else the name of a file in `folder`. Throws InputError, like the rest.
[[nodiscard]] PoissonCase::Input parse_poisson_input(const std::string& text, const std::string& place, io::Held held,
                                                     const std::filesystem::path& folder = {});

/// "left=fixed:1", "top=flux:0", "right=robin:1,2,3" or "all=periodic".
[[nodiscard]] PoissonCase::Rule parse_poisson_rule(std::string_view text, const std::string& place);

/// The rule of each side. A periodic side makes the opposite one periodic too.
[[nodiscard]] PerSide<poisson::Side> sides_of(const PoissonCase& c, int dimensions);

/// `root` is the whole of the file at `path`. Nothing if that has no [poisson] table.
[[nodiscard]] std::optional<PoissonCase> read_poisson_case(const Value& root, const std::filesystem::path& path);

/// Arrays can be large, so it names them by their full paths.
[[nodiscard]] std::string to_toml(const PoissonCase& c);

}  // namespace tailrace
