// Scripts are written against these keys: add to them freely, and change none.
#include <nlohmann/json.hpp>

#include "tailrace/base/version.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_format = 1;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json pair(Vec2 v) { return Json::array({v.x, v.y}); }

const char* status_name(Status status) {
  switch (status) {
    case Status::not_converged: return "not_converged";
    case Status::diverged: return "diverged";
    case Status::interrupted: return "interrupted";
    default: return "ok";
  }
}

void add_figures(Json& flow, const Summary& s) {
  const Summary::Figures& f = s.figures;
  const auto add = [&](const std::string& key, const std::optional<Estimate>& estimate) {
    flow[key] = estimate ? Json(estimate->value) : Json();
    flow[key + "_uncertainty"] = estimate ? or_null(estimate->uncertainty) : Json();
  };
  add("drag_coefficient", f.drag);
  add("lift_coefficient", f.lift);
  add("strouhal", f.strouhal);
  flow.update({{"lift_rms", or_null(f.lift_rms)},
               {"steady", f.steady},
               {"settled", f.settled},
               {"drag_per_span", or_null(f.drag_force)},
               {"lift_per_span", or_null(f.lift_force)},
               {"shedding_frequency", or_null(f.frequency)},
               {"pressure_drop", or_null(f.pressure_drop)},
               {"mass_imbalance", or_null(f.mass_imbalance)},
               {"probes", Json::array()}});
  for (const ProbeReading& p : s.probes) {
    flow["probes"].push_back({{"at", pair(p.at)}, {"pressure", p.pressure}, {"velocity", pair(p.velocity)}});
  }
}

/// A file's name need not be UTF-8, but JSON must be.
std::string printed(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string to_json(const Summary& s) {
  Json json{{"format", summary_format},
            {"version", version()},
            {"status", status_name(s.status)},
            {"warnings", s.warnings},
            {"run",
             {{"device", s.device},
              {"hardware", s.hardware},
              {"collision", s.collision},
              {"precision", s.precision},
              {"steps", s.dry_run ? 0 : s.steps},
              {"time_step", s.time_step},
              {"seconds", s.dry_run ? 0 : s.seconds},
              {"updates_per_second", s.updates_per_second},
              {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)}}},
            {"geometry",
             {{"cells", {s.grid.cells.x, s.grid.cells.y, s.grid.cells.z}},
              {"solid_cells", s.solid_cells},
              {"cell_size", s.grid.cell_size},
              {"origin", pair(s.grid.origin)}}},
            {"flow",
             {{"reynolds", s.reynolds},
              {"reference_length", s.reference_length},
              {"reference_speed", s.reference_speed},
              {"density", s.density},
              {"kinematic_viscosity", s.viscosity},
              {"blockage", s.blockage}}}};
  if (s.dry_run) {
    json["estimate"] = {{"steps", s.steps}, {"seconds", s.seconds}};
  } else {
    add_figures(json["flow"], s);
  }
  return printed(json);
}

std::string to_json(std::span<const Measurement> measurements) {
  Json list = Json::array();
  for (const Measurement& m : measurements) {
    list.push_back({{"name", m.name},
                    {"case", m.case_name},
                    {"device", m.device},
                    {"rate", m.rate},
                    {"unit", m.unit},
                    {"copy_limit_ratio", m.copy_limit_ratio}});
    if (m.kernel_ratio) list.back()["kernel_ratio"] = *m.kernel_ratio;
    if (m.bytes_per_cell) list.back()["bytes_per_cell"] = *m.bytes_per_cell;
  }
  return printed(list);
}

}  // namespace tailrace::report
