#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tailrace/case/case_file.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace {
namespace {

/// A file's name need not be UTF-8, but TOML must be.
std::size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead < 0x80   ? 1
                             : lead < 0xc2 ? 0
                             : lead < 0xe0 ? 2
                             : lead < 0xf0 ? 3
                             : lead < 0xf5 ? 4
                                           : 0;
  const auto follows = [](char c) { return (c & 0xc0) == 0x80; };
  return length > 0 && length <= text.size() && std::ranges::all_of(text.substr(1, length - 1), follows) ? length : 0;
}

class Writer {
 public:
  /// With 0 digits, numbers get as many as they need to be read back exactly.
  Writer(int dimensions, int digits) : dimensions_(dimensions), digits_(digits) {}

  [[nodiscard]] std::string of(double value) const {
    return digits_ == 0 ? fmt::format("{}", value + 0.0) : fmt::format("{:.{}g}", value + 0.0, digits_);
  }
  [[nodiscard]] std::string of(const Expression& e) const {
    return e.is_constant() ? of(e({}, 0)) : toml_string(e.text());
  }
  [[nodiscard]] std::string of(const VectorExpression& v) const { return list(v.components, dimensions_); }
  [[nodiscard]] std::string of(Vec3 v) const { return list(v, dimensions_); }
  [[nodiscard]] static std::string of(const std::string& text) { return toml_string(text); }
  [[nodiscard]] std::string viscosity(double kinematic) const { return toml_string(of(kinematic) + " m^2/s"); }
  [[nodiscard]] std::string about_axes(Vec3 v) const { return dimensions_ == 2 ? of(v.z) : of(v); }

  template <class Vector>
  [[nodiscard]] std::string list(const Vector& v, int count) const {
    return count == 2 ? fmt::format("[{}, {}]", of(v[0]), of(v[1]))
                      : fmt::format("[{}, {}, {}]", of(v[0]), of(v[1]), of(v[2]));
  }

  void heading(std::string_view name) { text += fmt::format("\n{}\n", name); }
  void raw(std::string_view key, std::string_view value) { text += fmt::format("{} = {}\n", key, value); }
  template <class T>
  void put(std::string_view key, const T& value) {
    raw(key, of(value));
  }
  template <class T>
  void put(std::string_view key, const std::optional<T>& value) {
    if (value) put(key, *value);
  }

  std::string text;

 private:
  int dimensions_, digits_;
};

struct FormWriter {
  Writer& out;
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

void write_time(Writer& out, const Case::Time& time) {
  out.heading("[time]");
  out.put("step", time.step);
  if (time.end != Case::Time::End::fixed) {
    out.raw("end", time.end == Case::Time::End::steady ? "\"steady\"" : "\"settled\"");
    out.put("limit", time.limit);
  } else if (time.steps) {
    out.raw("steps", std::to_string(*time.steps));
  } else {
    out.put("end", time.duration);
  }
  out.put("settling", time.settling);
  out.put("tolerance", time.tolerance);
}

void write_output(Writer& out, const Case::Output& output) {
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

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t length = sequence_length(text);
    const auto c = static_cast<unsigned char>(text[0]);
    const bool plain = length > 0 && c >= ' ' && c != '"' && c != '\\' && c != 0x7f;
    out += plain ? std::string(text.substr(0, length)) : fmt::format("\\u{:04x}", c);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out + '"';
}

std::string copy_name(const Solid& solid, const Solid::File& file) {
  const char* kind = io::is_stl(*file.bytes, file.name) ? "stl" : "dat";
  if (io::is_picture(*file.bytes)) kind = file.bytes->starts_with("\x89PNG") ? "png" : "jpg";
  return fmt::format("shapes/{}.{}", solid.name, kind);
}

std::string solids_toml(const Case& c, int digits) {
  Writer out(c.grid.dimensions, digits);
  for (const Solid& solid : c.solids) {
    out.heading("[[geometry.solid]]");
    out.put("name", solid.name);
    out.put("center", solid.center);
    out.put("depth", solid.depth);
    if (solid.rotate != Vec3{}) out.raw("rotate", out.about_axes(solid.rotate));
    if (solid.angular_velocity != Vec3{}) out.raw("angular_velocity", out.about_axes(solid.angular_velocity));
    if (solid.holds_fluid) out.raw("fluid", "\"inside\"");
    if (solid.walls == geometry::Walls::staircase) out.raw("walls", "\"staircase\"");
    std::visit(FormWriter{out, solid, c.grid.dimensions}, solid.form);
  }
  return out.text;
}

std::string boundaries_toml(const Case& c, int digits) {
  Writer out(c.grid.dimensions, digits);
  std::vector<Case::Boundary> all = c.boundaries;
  std::ranges::sort(all, {}, &Case::Boundary::where);
  for (const Case::Boundary& b : all) {
    std::string entry = fmt::format("{{ type = \"{}\"", b.type_name());
    if (b.velocity) entry += ", velocity = " + out.of(*b.velocity);
    if (b.sets_pressure()) entry += ", pressure = " + out.of(b.pressure);
    if (b.type == Case::Boundary::Type::flow_rate) entry += ", flow_rate = " + out.of(b.rate);
    out.raw(b.where, entry + " }");
  }
  return out.text;
}

std::string forcing_toml(const Case& c, int digits) {
  Writer out(c.grid.dimensions, digits);
  if (!c.flow.acceleration.is_zero()) out.put("acceleration", c.flow.acceleration);
  if (const Case::Sponge& s = c.flow.sponge; s.viscosity > 0) {
    out.raw("sponge",
            fmt::format("{{ viscosity = {}, middle = {}, width = {}{} }}", out.viscosity(s.viscosity), out.of(s.middle),
                        out.of(s.width), std::isfinite(s.begin) ? ", begin = " + out.of(s.begin) : ""));
  }
  return out.text;
}

std::string probes_toml(const Case& c, int digits) {
  Writer out(c.grid.dimensions, digits);
  for (const Case::Probe& probe : c.probes) {
    out.heading("[[probe]]");
    out.put("at", probe.at);
  }
  return out.text;
}

std::string to_toml(const Case& c) {
  Writer out(c.grid.dimensions, 0);
  out.text = "# The case as it was run, in SI units. `tailrace run` repeats it.\n";
  out.raw("format", std::to_string(case_format));
  out.put("title", c.name);
  out.heading("[geometry]");
  out.put("size", c.grid.cell_size * as_vector(c.grid.cells));
  out.put("origin", c.grid.origin);
  out.put("cell", c.grid.cell_size);

  out.heading("[fluid]");
  out.put("density", c.fluid.density);
  out.raw("viscosity", out.viscosity(c.fluid.viscosity));
  out.heading("[boundary]");
  out.text += boundaries_toml(c, 0);

  out.heading("[flow]");
  out.put("lattice", c.flow.lattice);
  out.put("collision", c.flow.collision);
  out.put("precision", std::string(name(c.flow.precision)));
  out.put("reference.length", c.flow.reference.length);
  out.put("reference.speed", c.flow.reference.speed);
  out.put("reference.area", c.flow.reference.area);
  out.text += forcing_toml(c, 0);
  if (!c.initial.velocity.is_zero() || c.initial.pressure) {
    out.heading("[initial]");
    out.put("velocity", c.initial.velocity);
    out.put("pressure", c.initial.pressure);
  }
  write_time(out, c.time);
  write_output(out, c.output);
  out.text += probes_toml(c, 0);
  for (const Case::Line& line : c.lines) {
    out.heading("[[line]]");
    out.put("name", line.name);
    out.put("from", line.from);
    out.put("to", line.to);
    out.raw("points", std::to_string(line.points));
  }
  return out.text + solids_toml(c, 0);
}

}  // namespace tailrace
