// The pictures and the page of `tailrace mixer`. All ranks draw together, and only the first gets a picture.
#pragma once

#include "tailrace/channels/sections.hpp"
#include "tailrace/jobs/mixer_flow.hpp"
#include "tailrace/jobs/solute_page.hpp"
#include "tailrace/simulation/solute_recorder.hpp"

namespace tailrace::jobs {

namespace mixer_file {
inline constexpr const char *mixing = "mixing.csv", *residence = "residence.csv", *ports = "ports.png",
                            *speed = "speed.png", *pressure = "pressure.png", *shear = "wall_shear.png";
[[nodiscard]] inline std::string sections(const std::string& name) { return "sections_" + name + ".png"; }
}  // namespace mixer_file

[[nodiscard]] io::Image draw_ports(const MixerFlow& flow, const std::string& title);

/// Cross-sections along the way, on one scale and one below the other.
[[nodiscard]] io::Image draw_sections(const MixerFlow& flow, std::span<const channels::Cut> cuts,
                                      std::span<const double> cells, const std::string& name);

/// Speed, pressure and wall shear.
void write_flow_pictures(const MixerFlow& flow, const simulation::PlanView& view, io::Output& output);

[[nodiscard]] std::vector<io::FieldSource> flow_fields(const MixerFlow& flow);

struct MixerRecords {
  SoluteRecords solutes;
  std::vector<io::Column> mixing = {}, residence = {};
};

[[nodiscard]] std::string mixer_page(const std::string& title, const report::MixerSummary& summary,
                                     const MixerRecords& records);

}  // namespace tailrace::jobs
