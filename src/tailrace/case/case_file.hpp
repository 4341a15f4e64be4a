// The TOML form of a Case.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tailrace/case/case.hpp"
#include "tailrace/io/held.hpp"

namespace tailrace {

inline constexpr int case_format = 1;
/// Every whole number up to here survives as a double, in TOML and in JSON.
inline constexpr double most_seed = 9e15;

class Value;

/// The whole of a case file whose format is known. Throws InputError.
[[nodiscard]] Value open_case_file(const std::filesystem::path& path, io::Held held = {});

/// How to name a setting in a message: "--max-steps", or if it came from a file, "case.toml: max_steps".
[[nodiscard]] std::string setting_name(const std::optional<std::filesystem::path>& file, std::string key);

/// `text` in quotes, whatever it holds.
[[nodiscard]] std::string toml_string(std::string_view text);

/// `root` is the whole of the file at `path`. Also reads the files that it names, relative to its own folder.
/// Throws InputError with the file and the line.
[[nodiscard]] Case read_case(const Value& root, const std::filesystem::path& path, Remarks& remarks);

/// Takes over the fluid, the boundaries, the acceleration and the solids that `changes` names, as a case file would.
/// Throws InputError.
void amend_case(Case& c, const Value& changes, Remarks& remarks);

/// Reading this gives the same numbers again. It names each solid's file by `copy_name`.
[[nodiscard]] std::string to_toml(const Case& c);

/// The name for the copy of a solid's file that lies beside a written case, and for that of a table for MT607.
[[nodiscard]] std::string copy_name(const Solid& solid, const Solid::File& file);
inline constexpr const char* table_copy_name = "mt607.dat";

/// The bytes of all those copies, by their names.
[[nodiscard]] std::map<std::string, std::string> copies_of(const Case& c);

/// The parts of that text which a checkpoint must agree with, to `digits` significant digits.
[[nodiscard]] std::string solids_toml(const Case& c, int digits);
[[nodiscard]] std::string boundaries_toml(const Case& c, int digits);
[[nodiscard]] std::string forcing_toml(const Case& c, int digits);
[[nodiscard]] std::string probes_toml(const Case& c, int digits);
[[nodiscard]] std::string particles_toml(const Case& c, int digits);
[[nodiscard]] std::string solutes_toml(const Case& c, int digits);

}  // namespace tailrace
