// Scripts are written against these keys: add to them freely, and change none.
#include <nlohmann/json.hpp>

#include "tailrace/base/version.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/report/mixer_summary.hpp"
#include "tailrace/report/particle_summary.hpp"
#include "tailrace/report/poisson_summary.hpp"
#include "tailrace/report/pores_summary.hpp"
#include "tailrace/report/species_summary.hpp"

namespace tailrace::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_format = 1;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }
Json vector(Vec3 v, const Grid& grid) {
  return grid.dimensions == 2 ? Json::array({v.x, v.y}) : Json::array({v.x, v.y, v.z});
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
  flow.update({{"lift_rms", or_null(f.lift_rms)}, {"steady", f.steady}, {"settled", f.settled}});
  if (s.grid.dimensions == 2)
    flow.update({{"drag_per_span", or_null(f.drag_force)}, {"lift_per_span", or_null(f.lift_force)}});
  flow.update({{"shedding_frequency", or_null(f.frequency)},
               {"pressure_drop", or_null(f.pressure_drop)},
               {"flow_rate", or_null(f.flow_rate)},
               {"mass_imbalance", or_null(f.mass_imbalance)},
               {"kinetic_energy", or_null(f.kinetic_energy)},
               {"mean_velocity", f.mean_velocity ? vector(*f.mean_velocity, s.grid) : Json()},
               {"top_speed", or_null(f.top_speed)},
               {"averaged_from", or_null(f.averaged_from)}});
}

void add_measurements(Json& flow, const Summary& s) {
  flow.update({{"bodies", Json::object()}, {"ports", Json::object()}, {"probes", Json::array()}});
  for (const Summary::Body& b : s.bodies) {
    flow["bodies"][b.name] = {
        {"force", vector(b.load.force, s.grid)},
        {"torque", s.grid.dimensions == 2 ? Json(b.load.torque.z) : vector(b.load.torque, s.grid)},
        {"drag_coefficient", b.coefficients.x},
        {"lift_coefficient", b.coefficients.y},
        {"peak_drag_coefficient", b.peak_coefficients.x},
        {"peak_lift_coefficient", b.peak_coefficients.y},
        {"volume", b.volume}};
  }
  for (const Summary::Port& p : s.ports) {
    flow["ports"][p.name] = {
        {"type", p.type}, {"area", p.area}, {"flow_rate", p.flow.flow_rate}, {"pressure", p.flow.pressure}};
    if (p.type == "wall") flow["ports"][p.name]["force"] = vector(p.flow.force, s.grid);
  }
  for (const Summary::Probe& p : s.probes) {
    flow["probes"].push_back({{"at", vector(p.at, s.grid)},
                              {"pressure", p.last.pressure},
                              {"velocity", vector(p.last.velocity, s.grid)},
                              {"mean_pressure", p.mean.pressure},
                              {"mean_velocity", vector(p.mean.velocity, s.grid)}});
  }
}

template <class AnySummary>
Json heading(const AnySummary& s) {
  return {{"format", summary_format},
          {"version", version()},
          {"status", status_name(s.status)},
          {"warnings", s.warnings},
          {"run", {{"device", s.device}, {"hardware", s.hardware}}}};
}

/// The keys of `run` that a flow and its molecules share.
template <class AnySummary>
Json stepping_of(const AnySummary& s) {
  return {{"steps", s.dry_run ? 0 : s.steps},
          {"time_step", s.time_step},
          {"time", s.dry_run ? 0 : static_cast<double>(s.steps) * s.time_step},
          {"resumed_from", s.resumed_from ? Json(*s.resumed_from) : Json()},
          {"seconds", s.dry_run ? 0 : s.seconds},
          {"updates_per_second", s.updates_per_second},
          {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)}};
}

template <class AnySummary>
Json geometry_of(const AnySummary& s) {
  return {{"cells", {s.grid.cells.x, s.grid.cells.y, s.grid.cells.z}},
          {"solid_cells", s.solid_cells},
          {"cell_size", s.grid.cell_size},
          {"fluid_volume", s.fluid_volume},
          {"origin", vector(s.grid.origin, s.grid)}};
}

void add_response(Json& json, const std::string& name, const Response& response, const char* steps) {
  json.update({{name + "_error", response.error},
               {name + "_converged", response.converged},
               {name + "_seconds", response.seconds},
               {steps, response.steps}});
}

Json axis_of(const ScanFigures& scan, const AxisFigures& f, int axis, bool with_permeability) {
  Json json{{"percolates", f.percolates},
            {"connected_porosity", f.connected_porosity},
            {"throat_diameter", or_null(f.throat_diameter)}};
  if (f.diffusion) {
    const double relative = f.diffusion->column[axis];
    json.update({{"tortuosity", or_null(f.tortuosity)},
                 {"connected_tortuosity", or_null(f.connected_tortuosity)},
                 {"formation_factor", f.tortuosity ? Json(1 / relative) : Json()},
                 {"relative_diffusivity", relative},
                 {"effective_diffusivity", relative * scan.diffusivity}});
    add_response(json, "tortuosity", *f.diffusion, "iterations");
  }
  if (with_permeability) json["permeability"] = nullptr;
  if (f.flow) {
    json.update(
        {{"permeability", f.flow->column[axis]}, {"permeability_millidarcy", f.flow->column[axis] / millidarcy}});
    add_response(json, "permeability", *f.flow, "steps");
  }
  if (!f.dispersion.empty()) json["peclet_length"] = f.peclet_length;
  for (const DispersionFigures& d : f.dispersion) {
    json["dispersion"].push_back(
        {{"peclet", d.peclet},
         {"longitudinal", d.longitudinal.value * scan.diffusivity},
         {"longitudinal_uncertainty", d.longitudinal.uncertainty.value_or(0) * scan.diffusivity},
         {"transverse", d.transverse.value * scan.diffusivity},
         {"transverse_uncertainty", d.transverse.uncertainty.value_or(0) * scan.diffusivity},
         {"from_breakthrough", d.from_breakthrough ? Json(*d.from_breakthrough * scan.diffusivity) : Json()},
         {"steps", d.steps},
         {"settled", d.settled}});
  }
  return json;
}

void add_tensor(Json& pores, const std::string& name, const std::optional<Tensor>& tensor, const Grid& grid) {
  if (!tensor) return;
  for (int a = 0; a < grid.dimensions; ++a) pores[name + "_tensor"].push_back(vector(tensor->rows[a], grid));
  Json& principal = pores["principal_" + name];
  for (const auto& [value, direction] : tensor->principal)
    principal.push_back({{"value", value}, {"direction", vector(direction, grid)}});
}

Json scan_of(const ScanFigures& scan, const PoresSummary& s) {
  const Grid& grid = scan.grid;
  Json pores{{"scan", scan.file},         {"pore", scan.choice},
             {"periodic", scan.periodic}, {"diffusivity", scan.diffusivity},
             {"porosity", scan.porosity}, {"connected_porosity", scan.connected_porosity}};
  if (!s.dry_run) {
    pores.update({{"specific_surface", scan.specific_surface},
                  {"voxel_surface", scan.voxel_surface},
                  {"pore_diameter", nullptr},
                  {"seconds", scan.seconds}});
  }
  if (const auto& d = scan.diameters)
    pores["pore_diameter"] = {
        {"mean", d->mean}, {"d10", d->d10}, {"d50", d->d50}, {"d90", d->d90}, {"max", d->largest}};
  for (int a = 0; a < 3; ++a) {
    if (const auto& figures = scan.axes[a])
      pores[std::string{"xyz"[a]}] = axis_of(scan, *figures, a, s.with_permeability && !s.dry_run);
  }
  add_tensor(pores, "diffusivity", scan.tensor(&AxisFigures::diffusion, scan.diffusivity), grid);
  add_tensor(pores, "permeability", scan.tensor(&AxisFigures::flow), grid);
  return {{"geometry",
           {{"cells", {grid.cells.x, grid.cells.y, grid.cells.z}},
            {"solid_cells", grid.cells.count() - scan.pore_voxels},
            {"cell_size", grid.cell_size},
            {"origin", vector(grid.origin, grid)}}},
          {"pores", pores}};
}

Json solutes_of(std::span<const SoluteFigures> species, bool of_mixer) {
  Json all = Json::object();
  for (const SoluteFigures& s : species) {
    Json& json = all[s.name] = {{"diffusivity", s.diffusivity},
                                {"min", s.least},
                                {"max", s.most},
                                {"mean", s.mean},
                                {"amount", s.amount},
                                {"inflow", s.inflow},
                                {"outflow", s.outflow},
                                {"imbalance", or_null(s.imbalance)},
                                {"inlet_mean", or_null(s.inlet_mean)},
                                {"outlet_mean", or_null(s.outlet_mean)},
                                {"conversion", or_null(s.conversion)},
                                {"mixing_index", or_null(s.mixing_index)},
                                {"area_mixing_index", or_null(s.area_mixing_index)},
                                {"iterations", s.iterations},
                                {"converged", s.converged},
                                {"surfaces", Json::object()}};
    for (const SoluteFigures::Surface& surface : s.surfaces)
      json["surfaces"][surface.name] = {{"inflow", surface.inflow}, {"concentration", or_null(surface.concentration)}};
    if (!of_mixer) {
      json["probes"] = s.probes;
      continue;
    }
    const std::optional<Estimate>& index = s.particle_mixing_index;
    json.update({{"peclet", or_null(s.peclet)},
                 {"inert_mixing_index", or_null(s.inert_mixing_index)},
                 {"particle_mixing_index", index ? Json(index->value) : Json()},
                 {"particle_mixing_index_uncertainty", index ? or_null(index->uncertainty) : Json()},
                 {"settling_cell_size", or_null(s.settling_cell_size)}});
  }
  return all;
}

Json flow_of(const MixerSummary& s) {
  Json json{{"model", s.model},     {"reynolds", or_null(s.reynolds)},    {"peclet", or_null(s.peclet)},
            {"density", s.density}, {"kinematic_viscosity", s.viscosity}, {"ports", Json::object()}};
  for (const MixerSummary::Port& p : s.ports) {
    json["ports"][p.name] = {{"type", p.type},
                             {"area", p.area},
                             {"flow_rate", or_null(p.flow_rate)},
                             {"pressure", or_null(p.pressure)},
                             {"resistance", or_null(p.resistance)}};
  }
  if (s.dry_run) return json;
  const MixerSummary::Flow f = s.flow.value_or(MixerSummary::Flow{});
  json["steady"] = f.steady;
  for (const auto& [key, value] : {std::pair{"error", f.error},
                                   {"pressure_drop", f.pressure_drop},
                                   {"flow_rate", f.flow_rate},
                                   {"resistance", f.pressure_drop / f.flow_rate},
                                   {"mass_imbalance", f.mass_imbalance},
                                   {"mean_speed", f.mean_speed},
                                   {"top_speed", f.top_speed},
                                   {"mean_wall_shear", f.mean_shear},
                                   {"max_wall_shear", f.top_shear},
                                   {"path_length", f.path_length}})
    json[key] = s.flow ? Json(value) : Json();
  return json;
}

/// A file's name need not be UTF-8, but JSON must be.
std::string printed(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string to_json(const Summary& s) {
  Json json = heading(s);
  json["run"].update({{"lattice", s.lattice},
                      {"collision", s.collision},
                      {"precision", s.precision},
                      {"relaxation_time", s.relaxation_time}});
  json["run"].update(stepping_of(s));
  json.update({{"geometry", geometry_of(s)},
               {"flow",
                {{"reynolds", or_null(s.reynolds())},
                 {"reference_length", s.reference_length},
                 {"reference_speed", or_null(s.reference_speed)},
                 {"reference_area", or_null(s.reference_area)},
                 {"density", s.density},
                 {"kinematic_viscosity", s.viscosity},
                 {"blockage", or_null(s.blockage)}}}});
  if (s.dry_run) {
    json["estimate"] = {{"steps", s.steps}, {"seconds", s.seconds}};
  } else {
    add_figures(json["flow"], s);
    add_measurements(json["flow"], s);
  }
  return printed(json);
}

std::string to_json(const PoissonSummary& s) {
  const Grid grid{s.cells, s.spacing.x, {}, s.dimensions};
  const bool cubic = s.spacing.y == s.spacing.x && (s.dimensions == 2 || s.spacing.z == s.spacing.x);
  const std::int64_t steps = s.dry_run ? 0 : s.iterations;
  Json json = heading(s);
  json["run"].update(
      {{"precision", s.precision},
       {"steps", steps},
       {"seconds", s.seconds},
       {"updates_per_second", static_cast<double>(steps * s.cells.count()) / (s.dry_run ? 1 : s.seconds)},
       {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)}});
  json.update({{"geometry",
                {{"cells", {s.cells.x, s.cells.y, s.cells.z}},
                 {"solid_cells", s.masked_cells},
                 {"fixed_cells", s.fixed_cells},
                 {"cell_size", cubic ? Json(s.spacing.x) : Json()},
                 {"spacing", vector(s.spacing, grid)}}},
               {"poisson",
                {{"method", s.method},
                 {"tolerance", s.tolerance},
                 {"floating_regions", s.floating_regions},
                 {"imbalance", s.imbalance}}}});
  if (s.dry_run) {
    json["estimate"] = {{"steps", s.iterations}, {"seconds", s.solver_seconds}};
    return printed(json);
  }
  json["poisson"].update({{"iterations", s.iterations},
                          {"residual", s.residual},
                          {"scaled_residual", s.scaled_residual},
                          {"seconds", s.solver_seconds},
                          {"min", s.least},
                          {"max", s.most},
                          {"mean", s.mean}});
  for (int side = 0; side < 2 * s.dimensions; ++side)
    json["poisson"]["inflow"][std::string(side::names[side])] = s.inflow[side];
  return printed(json);
}

std::string to_json(const SpeciesSummary& s) {
  Json json = heading(s);
  json["run"].update({{"precision", "double"},
                      {"steps", s.dry_run ? 0 : s.steps},
                      {"time_step", s.time_step},
                      {"start_time", s.start_time},
                      {"time", s.time},
                      {"courant", s.steady ? Json() : Json(s.courant)},
                      {"seconds", s.seconds},
                      {"reading_seconds", s.reading_seconds},
                      {"updates_per_second", s.updates_per_second()},
                      {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)},
                      {"time_folders", s.written}});
  json["geometry"] = {{"cells", {s.cells, 1, 1}}, {"faces", s.faces}, {"fluid_volume", s.volume}};
  if (s.dry_run) json["estimate"] = {{"steps", s.steps}, {"seconds", s.solver_seconds}};
  const auto if_known = [&](double value) { return s.status == Status::diverged ? Json() : Json(value); };
  for (const SpeciesSummary::Species& each : s.species) {
    json["species"][each.name] = {{"min", if_known(each.least)},
                                  {"max", if_known(each.most)},
                                  {"mean", if_known(each.mean)},
                                  {"outlet_mean", or_null(each.outlet_mean)},
                                  {"initial_residual", or_null(each.initial_residual)},
                                  {"final_residual", or_null(each.final_residual)},
                                  {"iterations", each.iterations}};
  }
  return printed(json);
}

std::string to_json(const ParticleSummary& s) {
  Json json = heading(s);
  json["run"].update(stepping_of(s));
  json["geometry"] = geometry_of(s);
  if (s.flow) json["flow"] = Json::parse(to_json(*s.flow))["flow"];
  if (s.dry_run) json["estimate"] = {{"steps", s.steps}, {"seconds", s.seconds}};
  Json particles{{"generator", s.generator},
                 {"seed", s.seed},
                 {"counts", Json::object()},
                 {"mean_residence_time", or_null(s.mean_age(false))},
                 {"mean_first_passage_time", or_null(s.mean_age(true))},
                 {"exits", Json::array()},
                 {"reactions", Json::array()}};
  for (const ParticleSummary::Species& each : s.species) {
    particles["counts"][each.name] = each.count;
    particles["released"][each.name] = each.released;
    particles["mean_displacement"][each.name] = each.count > 0 ? vector(each.mean_displacement, s.grid) : Json();
    particles["mean_square_displacement"][each.name] = each.count > 0 ? Json(each.mean_square_displacement) : Json();
  }
  for (const ParticleSummary::Exit& exit : s.exits) {
    particles["exits"].push_back({{"surface", exit.surface},
                                  {"species", exit.species},
                                  {"absorbed", exit.absorbed},
                                  {"count", exit.count},
                                  {"mean_age", exit.mean_age},
                                  {"age_variance", exit.age_variance}});
  }
  for (const ParticleSummary::Reaction& reaction : s.reactions) {
    particles["reactions"].push_back({{"equation", reaction.equation},
                                      {"binding_radius", or_null(reaction.binding_radius)},
                                      {"unbinding_radius", or_null(reaction.unbinding_radius)}});
  }
  json["particles"] = particles;
  return printed(json);
}

std::string to_json(const PoresSummary& s) {
  Json json = heading(s);
  std::int64_t steps = 0;
  double updates = 0;
  for (const ScanFigures& scan : s.scans) {
    for (const std::optional<AxisFigures>& figures : scan.axes) {
      const std::int64_t made = figures.value_or(AxisFigures{}).flow.value_or(Response{}).steps;
      steps += made, updates += static_cast<double>(made * scan.pore_voxels);
    }
  }
  json["run"].update({{"steps", steps},
                      {"seconds", s.dry_run ? 0 : s.seconds},
                      {"updates_per_second", updates / s.seconds},
                      {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)}});
  if (s.dry_run) json["estimate"] = {{"seconds", s.seconds}};
  for (const ScanFigures& scan : s.scans) {
    if (scan.folder.empty()) {
      json.update(scan_of(scan, s));
      continue;
    }
    json["scans"].push_back({{"scan", scan.file}, {"folder", scan.folder}, {"status", status_name(scan.status)}});
    if (scan.refusal.empty()) json["scans"].back().update(scan_of(scan, s));
  }
  return printed(json);
}

std::string to_json(const SoluteSummary& s) {
  Json json = heading(s);
  json["run"].update(stepping_of(s));
  json["geometry"] = geometry_of(s);
  if (s.flow) json["flow"] = Json::parse(to_json(*s.flow))["flow"];
  if (s.dry_run) json["estimate"] = {{"steps", s.steps}, {"seconds", s.seconds}};
  json["species"] = solutes_of(s.species, false);
  return printed(json);
}

std::string to_json(const MixerSummary& s) {
  Json json = heading(s);
  const auto updates = static_cast<double>(s.steps * (s.grid.cells.count() - s.solid_cells));
  json["run"].update({{"steps", s.steps},
                      {"time", or_null(s.time)},
                      {"seconds", s.dry_run ? 0 : s.seconds},
                      {"updates_per_second", updates / s.seconds},
                      {"memory_bytes", static_cast<std::int64_t>(s.memory_bytes)}});
  for (const auto& [stage, seconds] : s.stages) json["run"]["stage_seconds"][stage] = seconds;
  json["geometry"] = geometry_of(s);
  json["geometry"].update(
      {{"depth", or_null(s.depth)}, {"width", s.width}, {"hydraulic_diameter", s.hydraulic_diameter}});
  json["flow"] = flow_of(s);
  if (s.dry_run) json["estimate"] = {{"seconds", s.seconds}};
  if (!s.species.empty()) json["species"] = solutes_of(s.species, true);
  if (const auto& p = s.particles) {
    json["particles"] = {{"count", p->count},
                         {"seed", p->seed},
                         {"diffusivity", p->diffusivity},
                         {"space_time", p->space_time},
                         {"mean_residence_time", or_null(p->mean)},
                         {"mean_residence_time_uncertainty", or_null(p->uncertainty)},
                         {"residence_time_variance", or_null(p->variance)},
                         {"t10", or_null(p->quantiles[0])},
                         {"t50", or_null(p->quantiles[1])},
                         {"t90", or_null(p->quantiles[2])},
                         {"share_not_out", p->not_out}};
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
    if (m.seconds) list.back().update({{"seconds", *m.seconds}, {"iterations", m.iterations}});
    if (m.bytes_per_cell) list.back()["bytes_per_cell"] = *m.bytes_per_cell;
    if (m.bytes_per_particle) list.back()["bytes_per_particle"] = *m.bytes_per_particle;
  }
  return printed(list);
}

}  // namespace tailrace::report

std::optional<double> tailrace::Result::figure(std::string_view key) const {
  using report::Json;
  const Json all = Json::parse(summary, nullptr, false);
  const Json* value = &all;
  for (const std::string_view word : split(key, '.')) {
    const std::string part(word);
    const bool listed = value->is_array() && !part.empty() && part.size() < 10 &&
                        part.find_first_not_of("0123456789") == std::string::npos && std::stoul(part) < value->size();
    if (!listed && !value->contains(part))
      throw InputError(std::string(key) + ": the summary has no \"" + part + "\" there; see its text for the keys");
    value = listed ? &(*value)[std::stoul(part)] : &(*value)[part];
  }
  if (value->is_null()) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>() ? 1 : 0;
  if (!value->is_number()) throw InputError(std::string(key) + ": this is no number; name one of its parts");
  return value->get<double>();
}
