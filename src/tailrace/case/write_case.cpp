#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tailrace/case/toml_writer.hpp"
#include "tailrace/io/escape.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace {
namespace {

std::string absorption_toml(const TomlWriter& out, const Absorption& absorption) {
  std::vector<std::string> entries;
  for (const auto& [species, speed] : absorption.speeds) {
    std::string value = std::isinf(speed) ? "true" : out.of(speed);
    if (species.empty()) return value;
    entries.push_back(fmt::format("{} = {}", toml_string(species), value));
  }
  return fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

std::string concentrations_toml(const TomlWriter& out, const Concentrations& given) {
  std::vector<std::string> entries;
  entries.reserve(given.values.size());
  for (const auto& [species, value] : given.values) entries.push_back(fmt::format("{} = {}", species, out.of(value)));
  return fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

struct FormWriter {
  TomlWriter& out;
  const Solid& solid;
  int dimensions;

  void operator()(const Solid::Sphere& sphere) const {
    out.raw("shape", "\"sphere\"");
    out.put("radius", sphere.radius);
  }
  void operator()(const Solid::Cuboid& cuboid) const {
    out.raw("shape", "\"box\"");
    out.put("size", cuboid.size);
  }
  void operator()(const Solid::Cylinder& cylinder) const {
    out.raw("shape", "\"cylinder\"");
    out.put("radius", cylinder.radius);
    if (dimensions == 3) out.put("axis", cylinder.axis);
    out.put("length", cylinder.length);
  }
  void operator()(const Solid::Polygon& polygon) const {
    out.raw("shape", "\"polygon\"");
    std::vector<std::string> loops;
    for (const std::vector<Vec2>& loop : polygon.loops) {
      std::string& text = loops.emplace_back("[");
      for (std::size_t i = 0; i < loop.size(); ++i) {
        text += fmt::format("{}{},", i % 2 == 0 ? "\n  " : " ", out.list(std::array{loop[i].x, loop[i].y, 0.0}, 2));
      }
      text += "\n]";
    }
    out.raw("points", loops.size() == 1 ? loops[0] : fmt::format("[{}]", fmt::join(loops, ", ")));
  }
  void operator()(const Solid::File& file) const {
    out.raw("shape", "\"file\"");
    out.put("file", copy_name(solid, file));
    out.put(io::is_picture(*file.bytes) ? "pixel" : "unit", file.unit);
    if (!file.part.empty()) out.put("part", file.part);
    out.put("threshold", file.threshold);
    if (file.invert) out.raw("invert", "true");
  }
};

void write_flow(TomlWriter& out, const Case& c) {
  out.heading("[fluid]");
  out.put("density", c.fluid.density);
  out.raw("viscosity", out.viscosity(c.fluid.viscosity));

  out.heading("[flow]");
  out.put("lattice", c.flow.lattice);
  out.put("collision", c.flow.collision);
  out.put("precision", std::string(name(c.flow.precision)));
  out.put("step", c.lattice_step);
  out.put("reference.length", c.flow.reference.length);
  out.put("reference.speed", c.flow.reference.speed);
  out.put("reference.area", c.flow.reference.area);
  out.text += forcing_toml(c, 0);
  if (!c.initial.velocity.is_zero() || c.initial.pressure) {
    out.heading("[initial]");
    out.put("velocity", c.initial.velocity);
    out.put("pressure", c.initial.pressure);
  }
}

void write_time(TomlWriter& out, const Case::Time& time, bool species) {
  out.heading("[time]");
  out.put("step", time.step);
  if (time.end != Case::Time::End::fixed) {
    out.raw("end", time.end == Case::Time::End::steady ? "\"steady\"" : "\"settled\"");
  } else if (time.steps) {
    out.raw("steps", std::to_string(*time.steps));
  } else {
    out.put("end", time.duration);
  }
  if (species || time.end != Case::Time::End::fixed) out.put("limit", time.limit);
  out.put("settling", time.settling);
  out.put("tolerance", time.tolerance);
}

void write_output(TomlWriter& out, const Case::Output& output) {
  out.heading("[output]");
  if (output.frames) out.raw("frames", std::to_string(*output.frames));
  if (output.view)
    out.raw("view", fmt::format("{{ min = {}, max = {} }}", out.of(output.view->low), out.of(output.view->high)));
  out.put("vorticity_range", output.vorticity_range);
  out.put("sample_every", output.sample_every);
  out.put("fields_every", output.fields_every);
  out.put("average_from", output.average_from);
  out.put("checkpoint_every", output.checkpoint_every);
  if (!output.kinetic_energy) out.raw("kinetic_energy", "false");
}

}  // namespace

std::string setting_name(const std::optional<std::filesystem::path>& file, std::string key) {
  if (file) return file->string() + ": " + key;
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : io::valid_utf8(text)) {
    const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\' && c != 0x7f;
    out += plain ? std::string(1, c) : fmt::format("\\u{:04x}", int{c});
  }
  return out + '"';
}

std::string copy_name(const Solid& solid, const Solid::File& file) {
  std::string_view kind = io::is_stl(*file.bytes, file.name) ? "stl" : "dat";
  if (io::is_picture(*file.bytes)) kind = io::picture_extension(*file.bytes);
  return fmt::format("shapes/{}.{}", solid.name, kind);
}

std::map<std::string, std::string> copies_of(const Case& c) {
  std::map<std::string, std::string> copies;
  for (const Solid& solid : c.solids) {
    if (const auto* source = std::get_if<Solid::File>(&solid.form)) copies[copy_name(solid, *source)] = *source->bytes;
  }
  if (c.particles && !c.particles->settings.noise.table.empty())
    copies[table_copy_name] = random::encode_table(c.particles->settings.noise.table);
  return copies;
}

std::string solids_toml(const Case& c, int digits) {
  TomlWriter out(c.grid.dimensions, digits);
  for (const Solid& solid : c.solids) {
    out.heading("[[geometry.solid]]");
    out.put("name", solid.name);
    out.put("center", solid.center);
    out.put("depth", solid.depth);
    if (solid.rotate != Vec3{}) out.raw("rotate", out.about_axes(solid.rotate));
    if (solid.angular_velocity != Vec3{}) out.raw("angular_velocity", out.about_axes(solid.angular_velocity));
    if (solid.holds_fluid) out.raw("fluid", "\"inside\"");
    if (solid.walls == geometry::Walls::staircase) out.raw("walls", "\"staircase\"");
    if (!solid.absorption.speeds.empty()) out.raw("absorb", absorption_toml(out, solid.absorption));
    if (!solid.concentration.values.empty()) out.raw("concentration", concentrations_toml(out, solid.concentration));
    std::visit(FormWriter{out, solid, c.grid.dimensions}, solid.form);
  }
  return out.text;
}

std::string boundaries_toml(const Case& c, int digits) {
  TomlWriter out(c.grid.dimensions, digits);
  std::vector<Case::Boundary> all = c.boundaries;
  std::ranges::sort(all, {}, &Case::Boundary::where);
  for (const Case::Boundary& b : all) {
    std::string entry = fmt::format("{{ type = \"{}\"", b.type_name());
    if (b.velocity) entry += ", velocity = " + out.of(*b.velocity);
    if (b.sets_pressure()) entry += ", pressure = " + out.of(b.pressure);
    if (b.type == Case::Boundary::Type::flow_rate) entry += ", flow_rate = " + out.of(b.rate);
    if (!b.absorption.speeds.empty()) entry += ", absorb = " + absorption_toml(out, b.absorption);
    if (!b.concentration.values.empty()) entry += ", concentration = " + concentrations_toml(out, b.concentration);
    out.raw(b.where, entry + " }");
  }
  return out.text;
}

std::string forcing_toml(const Case& c, int digits) {
  TomlWriter out(c.grid.dimensions, digits);
  if (!c.flow.acceleration.is_zero()) out.put("acceleration", c.flow.acceleration);
  if (const Case::Sponge& s = c.flow.sponge; s.viscosity > 0) {
    out.raw("sponge",
            fmt::format("{{ viscosity = {}, middle = {}, width = {}{} }}", out.viscosity(s.viscosity), out.of(s.middle),
                        out.of(s.width), std::isfinite(s.begin) ? ", begin = " + out.of(s.begin) : ""));
  }
  return out.text;
}

std::string probes_toml(const Case& c, int digits) {
  TomlWriter out(c.grid.dimensions, digits);
  for (const Case::Probe& probe : c.probes) {
    out.heading("[[probe]]");
    out.put("at", probe.at);
  }
  return out.text;
}

std::string to_toml(const Case& c) {
  TomlWriter out(c.grid.dimensions, 0);
  out.text = "# The case as it was run, in SI units. `tailrace run` repeats it.\n";
  out.raw("format", std::to_string(case_format));
  out.put("title", c.name);
  out.heading("[geometry]");
  out.put("size", c.plain_size.value_or(c.grid.cell_size * as_vector(c.grid.cells)));
  out.put("origin", c.grid.origin);
  if (!c.plain_size) out.put("cell", c.grid.cell_size);

  out.heading("[boundary]");
  out.text += boundaries_toml(c, 0);
  if (c.flows()) write_flow(out, c);
  write_time(out, c.time, c.carries());
  write_output(out, c.output);
  out.text += probes_toml(c, 0);
  for (const Case::Line& line : c.lines) {
    out.heading("[[line]]");
    out.put("name", line.name);
    out.put("from", line.from);
    out.put("to", line.to);
    out.raw("points", std::to_string(line.points));
  }
  return out.text + particles_toml(c, 0) + solutes_toml(c, 0) + solids_toml(c, 0);
}

}  // namespace tailrace
