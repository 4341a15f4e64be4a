// The TOML form of a Case.
#pragma once

#include <filesystem>
#include <string>

#include "tailrace/case/case.hpp"

namespace tailrace {

inline constexpr int case_format = 1;

class Value;

/// The whole of a case file whose format is known. Throws InputError.
[[nodiscard]] Value open_case_file(const std::filesystem::path& path);

/// `text` in quotes, whatever it holds.
[[nodiscard]] std::string toml_string(std::string_view text);

/// Also reads the files that it names, relative to its own folder. Throws InputError with the file and the line.
[[nodiscard]] Case read_case(const std::filesystem::path& path, Remarks& remarks);

/// Reading this gives the same numbers again. It names each solid's file by `copy_name`.
[[nodiscard]] std::string to_toml(const Case& c);

/// The name for the copy of a solid's file that lies beside a written case.
[[nodiscard]] std::string copy_name(const Solid& solid, const Solid::File& file);

/// The parts of that text which a checkpoint must agree with, to `digits` significant digits.
[[nodiscard]] std::string solids_toml(const Case& c, int digits);
[[nodiscard]] std::string boundaries_toml(const Case& c, int digits);
[[nodiscard]] std::string forcing_toml(const Case& c, int digits);
[[nodiscard]] std::string probes_toml(const Case& c, int digits);

}  // namespace tailrace
