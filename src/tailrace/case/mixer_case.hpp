// What `tailrace mixer` is asked, whether by options or by the [mixer] table of a case file.
#pragma once

#include <filesystem>

#include "tailrace/case/solutes_case.hpp"
#include "tailrace/io/held.hpp"

namespace tailrace {

class Value;

struct MixerCase {
  std::filesystem::path chip;
  std::optional<double> pixel, depth, cell, unit, threshold, viscosity, density, time;
  bool invert = false, fields = true;
  /// As they are typed: "left1:0.5uL/min:dye=1", "right1", "dye=4e-10m^2/s", "A + B -> C:1e3 1/(M s)".
  std::vector<std::string> inlets, outlets, diffusivities, reactions, wall_reactions;
  std::optional<std::string> fluid, model;
  std::optional<std::int64_t> particles, seed, frames, max_steps;
  std::optional<std::filesystem::path> file;  ///< that the case was read from
  io::Held held;

  /// How to name a setting in a message: "--max-steps", or "case.toml: max_steps".
  [[nodiscard]] std::string place(std::string key) const;
};

struct MixerInlet {
  std::string port;
  bool by_pressure = false;
  double value = 0;
  Concentrations concentration;
};

/// These throw InputError.
[[nodiscard]] std::vector<MixerInlet> parse_inlets(const MixerCase& c);
/// The species that the inlets and the reactions name. One that has no diffusivity gets 0.
[[nodiscard]] SolutesCase parse_solutes(const MixerCase& c);
/// The one that names no species.
[[nodiscard]] std::optional<double> common_diffusivity(const MixerCase& c);

/// `root` is the whole of the file at `path`, and has a [mixer] table.
[[nodiscard]] MixerCase read_mixer_case(const Value& root, const std::filesystem::path& path);

[[nodiscard]] std::string to_toml(const MixerCase& c);

}  // namespace tailrace
