#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/read_geometry.hpp"
#include "tailrace/case/read_particles.hpp"
#include "tailrace/case/read_solutes.hpp"
#include "tailrace/case/toml_syntax.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace {
namespace {

using Type = Case::Boundary::Type;
using End = Case::Time::End;

void read_positive(const Value& table, std::string_view key, const QuantityKind& kind, std::optional<double>& target) {
  if (const auto value = table.find(key)) target = value->positive(kind);
}

double read_viscosity(const Value& value, double density) {
  const Dimension dimension = value.is_text() ? dimension_of(value.text()).value_or(Dimension{}) : Dimension{};
  if (value.is_text() && value.text().find("MPa") != std::string::npos)
    throw value.error("is in megapascals; write mPa for millipascals, or give it in Pa s");
  if (dimension == quantity::dynamic_viscosity.dimension) return value.positive(quantity::dynamic_viscosity) / density;
  const double kinematic = value.positive(quantity::kinematic_viscosity);
  if (dimension == Dimension{}) {
    throw value.error(fmt::format(
        R"(needs its unit, as it may be kinematic or dynamic; write "{0:g} m^2/s" or "{0:g} Pa s")", kinematic));
  }
  return kinematic;
}

/// What the table leaves out is that of the `earlier` fluid, if there is one.
Fluid read_fluid(const Value& table, std::optional<Fluid> earlier = {}) {
  table.allow({"name", "density", "viscosity"});
  if (const auto name = table.find("name")) {
    table.forbid({"density", "viscosity"}, "contradicts the fluid's name, which sets it");
    Words names(named_fluids.size());
    std::ranges::transform(named_fluids, names.begin(), &NamedFluid::name);
    return named_fluids[name->choice(names)].fluid;
  }
  const double density =
      earlier && !table.find("density")
          ? earlier->density
          : table.need("density", R"("1000 kg/m^3"; or give name = "water")").positive(quantity::density);
  if (earlier && !table.find("viscosity")) return {density, earlier->viscosity};
  return {density, read_viscosity(table.need("viscosity", "\"1 mPa s\""), density)};
}

/// Two more words stand for walls, by what they do to molecules.
void read_type(const Value& word, Case::Boundary& b) {
  Words types(Case::Boundary::type_names.begin(), Case::Boundary::type_names.end());
  types.insert(types.end(), {"reflecting", "absorbing"});
  const std::size_t type = word.choice(types);
  b.type = type < Case::Boundary::type_names.size() ? static_cast<Type>(type) : Type::wall;
  if (types[type] == "absorbing") b.absorption = {{{"", infinity}}, word.place()};
}

void read_surface(const Value& entry, const Value& type, const std::string& contradiction, Case::Boundary& b) {
  read_type(type, b);
  if (b.type == Type::periodic || type.text() == "reflecting") entry.forbid({"absorb", "concentration"}, contradiction);
  if (const auto given = entry.find("concentration")) b.concentration = read_concentrations(*given);
  if (const auto absorb = entry.find("absorb")) b.absorption = read_absorption(*absorb);
}

Case::Boundary read_boundary(const Value& entry, int dimensions) {
  Case::Boundary b{.where = entry.key(), .place = entry.place()};
  if (entry.is_text()) {
    read_type(entry, b);
    if (b.type != Type::velocity && b.type != Type::flow_rate && b.type != Type::equilibrium) return b;
    throw entry.error(fmt::format("needs a value too; write {{ type = \"{}\", {} = ... }}", b.type_name(),
                                  b.type == Type::flow_rate ? "flow_rate" : "velocity"));
  }
  entry.allow({"type", "velocity", "pressure", "flow_rate", "absorb", "concentration"});
  const Value type = entry.need("type", entry.find("absorb") ? "\"wall\"" : "\"velocity\"");
  const std::string reason = fmt::format("contradicts the type \"{}\"", excerpt(type.text()));
  read_surface(entry, type, reason, b);
  if (!b.sets_pressure()) entry.forbid({"pressure"}, reason);
  if (b.type != Type::flow_rate) entry.forbid({"flow_rate"}, reason);
  if (b.type == Type::velocity || b.type == Type::equilibrium) {
    static_cast<void>(entry.need("velocity", dimensions == 2 ? "[\"1 m/s\", 0]" : "[\"1 m/s\", 0, 0]"));
  } else if (b.type != Type::wall && b.type != Type::outflow) {
    entry.forbid({"velocity"}, reason);
  }

  if (const auto velocity = entry.find("velocity"))
    b.velocity = velocity->vector_expression(quantity::speed, dimensions);
  if (b.type == Type::wall && b.velocity && b.velocity->is_zero()) b.velocity.reset();
  if (const auto pressure = entry.find("pressure")) {
    b.pressure =
        b.type == Type::outflow ? pressure->quantity(quantity::pressure) : pressure->expression(quantity::pressure);
  }
  if (b.type == Type::flow_rate) {
    const Value rate = entry.need("flow_rate", dimensions == 2 ? "\"2 mm^2/s\"" : "\"0.5 uL/min\"");
    b.rate = rate.expression(dimensions == 2 ? quantity::plane_flow_rate : quantity::flow_rate);
    if (b.rate.uses_position())
      throw rate.error("is that of the whole port, and can depend only on t; for a profile use type \"velocity\"");
  }
  return b;
}

void require_pairs(const std::vector<Case::Boundary>& all) {
  std::set<std::string_view> joined;
  for (const Case::Boundary& b : all) {
    if (b.type == Type::periodic) joined.insert(b.where);
  }
  for (const Case::Boundary& b : all) {
    const auto side =
        std::ranges::find_if(side::names, [&](std::string_view name) { return b.where.starts_with(name); });
    const std::string_view opposite = side::names[(side - side::names.begin()) ^ 1];
    if (b.where != *side && (b.type == Type::periodic || joined.contains(*side))) {
      throw InputError(fmt::format("{}: {} is a port, but a side is periodic as a whole or not at all; name {} alone",
                                   b.place, b.where, *side));
    }
    if (b.type == Type::periodic && !joined.contains(opposite)) {
      throw InputError(
          fmt::format("{}: {} is periodic, but {} is not; make both periodic, or neither", b.place, b.where, opposite));
    }
  }
}

std::vector<Case::Boundary> read_boundaries(const Value& table, int dimensions) {
  Words names(side::names.begin(), side::names.begin() + std::ptrdiff_t{2} * dimensions);
  const Words sides = names;
  names.emplace_back("all");
  std::vector<Case::Boundary> all;
  for (const Value& entry : table.entries()) {
    if (entry.key() == "all") continue;
    const std::string stem = entry.key().substr(0, entry.key().find_last_not_of("0123456789") + 1);
    if (std::ranges::count(sides, stem) == 0) {
      const bool lacking = std::ranges::count(side::names, stem) > 0;
      throw InputError(fmt::format("{}: unknown key \"{}\" in boundary; {}", entry.place(), excerpt(entry.key()),
                                   lacking ? "a 2D case has no such side" : suggest(entry.key(), names)));
    }
    all.push_back(read_boundary(entry, dimensions));
  }
  if (const auto rest = table.find("all")) {
    Case::Boundary b = read_boundary(*rest, dimensions);
    for (const std::string_view side : sides) {
      b.where = side;
      if (!table.find(side)) all.push_back(b);
    }
  }
  require_pairs(all);
  return all;
}

void read_model(const Value& table, int dimensions, Case::Flow& flow) {
  const Words lattices = flow::lattice_names(dimensions), collisions = flow::collision_names();
  if (const auto lattice = table.find("lattice")) flow.lattice = lattices[lattice->choice(lattices)];
  if (const auto collision = table.find("collision")) {
    flow.collision = collisions[collision->choice(collisions)];
    const std::string lattice = flow.lattice.value_or(std::string(lattices.back()));
    if (!flow::works_on(*flow.collision, lattice)) {
      throw collision->error(fmt::format("\"{}\" does not work on {}; choose another{}", *flow.collision, lattice,
                                         flow.lattice ? ", or leave lattice out" : ""));
    }
  }
  if (const auto precision = table.find("precision")) {
    flow.precision = static_cast<Precision>(
        precision->choice({name(Precision::float32), name(Precision::float64), name(Precision::float16)}));
  }
}

void read_flow(const Value& table, Case& c) {
  const int dimensions = c.grid.dimensions;
  table.allow({"reference", "acceleration", "collision", "lattice", "precision", "sponge", "step"});
  if (c.carries()) {
    read_positive(table, "step", quantity::time, c.lattice_step);
  } else {
    table.forbid({"step"}, "belongs in [time], unless there are species with a step of their own");
  }
  read_model(table, dimensions, c.flow);
  if (const auto reference = table.find("reference")) {
    reference->allow({"length", "speed", "area"});
    if (dimensions == 2) reference->forbid({"area"}, "has no meaning in 2D, where forces are per depth");
    read_positive(*reference, "length", quantity::length, c.flow.reference.length);
    read_positive(*reference, "speed", quantity::speed, c.flow.reference.speed);
    read_positive(*reference, "area", quantity::area, c.flow.reference.area);
  }
  if (const auto acceleration = table.find("acceleration")) {
    c.flow.acceleration = acceleration->vector_expression(quantity::acceleration, dimensions);
    if (c.flow.acceleration.uses_position())
      throw acceleration->error("is the same everywhere, and can depend only on t");
  }
  if (const auto sponge = table.find("sponge")) {
    sponge->allow({"viscosity", "middle", "width", "begin"});
    c.flow.sponge = {read_viscosity(sponge->need("viscosity", "\"1e-2 m^2/s\""), c.fluid.density),
                     sponge->need("middle", "\"9 m\"").quantity(quantity::length),
                     sponge->need("width", "\"0.5 m\"").positive(quantity::length)};
    if (const auto begin = sponge->find("begin")) c.flow.sponge.begin = begin->quantity(quantity::length);
  }
}

Case::Initial read_initial(const Value& table, int dimensions) {
  table.allow({"velocity", "pressure"});
  Case::Initial initial;
  initial.place = table.place();
  if (const auto velocity = table.find("velocity"))
    initial.velocity = velocity->vector_expression(quantity::speed, dimensions);
  if (const auto pressure = table.find("pressure")) initial.pressure = pressure->expression(quantity::pressure);
  return initial;
}

/// With `species`, the limit is that of their flow.
Case::Time read_time(const Value& table, bool species) {
  table.allow({"end", "steps", "step", "limit", "tolerance", "settling"});
  Case::Time time;
  time.place = table.place();
  if (const auto steps = table.find("steps")) {
    table.forbid({"end"}, "contradicts steps, which also says when to stop");
    time.steps = steps->count(1, 1'000'000'000'000);
    time.end = End::fixed;
  } else if (const auto end = table.find("end")) {
    if (end->is_text() && end->text() != "pi" && std::ranges::all_of(end->text(), is_letter)) {
      time.end = end->choice({"steady", "settled"}) == 0 ? End::steady : End::settled;
    } else {
      time.duration = end->positive(quantity::time);
      time.end = End::fixed;
    }
  }
  if (time.end == End::fixed && !species)
    table.forbid({"limit"}, "is for a run that stops by itself, and this one has a fixed end");
  read_positive(table, "step", quantity::time, time.step);
  read_positive(table, "limit", quantity::time, time.limit);
  read_positive(table, "settling", quantity::time, time.settling);
  if (const auto tolerance = table.find("tolerance")) time.tolerance = tolerance->positive(quantity::number);
  return time;
}

Case::Line read_line(const Value& table, const Case& c, std::set<std::string>& taken) {
  table.allow({"name", "from", "to", "points"});
  Case::Line line{.name = read_name(table, std::to_string(c.lines.size() + 1), taken),
                  .from = table.need("from", "[0, 0]").vector(quantity::length, c.grid.dimensions),
                  .to = table.need("to", "[1, 0]").vector(quantity::length, c.grid.dimensions),
                  .place = table.place()};
  constexpr int most = 100'000;
  const std::optional<Value> points = table.find("points");
  const double cells = std::round(norm(line.to - line.from) / c.grid.cell_size);
  line.points =
      points ? static_cast<int>(points->count(2, most)) : static_cast<int>(std::clamp<double>(cells + 1, 2, most));
  return line;
}

Case::Output read_output(const Value& table, const Case& c) {
  table.allow({"frames", "view", "vorticity_range", "sample_every", "fields_every", "average_from", "checkpoint_every",
               "kinetic_energy"});
  Case::Output output;
  if (const auto frames = table.find("frames")) output.frames = static_cast<int>(frames->count(0, 100'000));
  if (const auto view = table.find("view")) {
    view->allow({"min", "max"});
    const Box3 box = Box3{view->need("min", "[0, 0]").vector(quantity::length, c.grid.dimensions),
                          view->need("max", "[2, 1]").vector(quantity::length, c.grid.dimensions)}
                         .within(c.grid.bounds());
    for (int axis = 0; axis < c.grid.dimensions; ++axis) {
      if (box.size()[axis] <= 0) throw view->error("shows nothing; keep it in the box, with max above min");
    }
    output.view = box;
  }
  read_positive(table, "vorticity_range", quantity::angular_speed, output.vorticity_range);
  read_positive(table, "sample_every", quantity::time, output.sample_every);
  read_positive(table, "fields_every", quantity::time, output.fields_every);
  if (const auto from = table.find("average_from")) {
    output.average_from = from->not_negative(quantity::time);
    if (c.time.duration && output.average_from >= c.time.duration)
      throw from->error("is not before the end; give an earlier time");
  }
  if (const auto every = table.find("checkpoint_every")) output.checkpoint_every = every->not_negative(quantity::time);
  if (const auto energy = table.find("kinetic_energy")) output.kinetic_energy = energy->flag();
  return output;
}

}  // namespace

Value open_case_file(const std::filesystem::path& path, io::Held held) {
  std::error_code unknown;
  if (const std::uintmax_t size = std::filesystem::file_size(path, unknown); !unknown && !held.has(path))
    require_case_size(size, path.string());
  Value root = Value::parse(held.read(path), path.string(), held);
  if (const auto format = root.find("format"); format && format->count(1, 1'000'000) > case_format) {
    throw format->error(fmt::format("is newer than the {} that this Tailrace reads; use a newer one", case_format));
  }
  return root;
}

Case read_case(const Value& root, const std::filesystem::path& path, Remarks& remarks) {
  if (const auto solid = root.find("solid")) throw solid->error("belongs to the geometry; write [[geometry.solid]]");
  root.allow({"format", "title", "geometry", "fluid", "boundary", "flow", "initial", "time", "probe", "line", "output",
              "species", "reaction", "release", "particles", "transport"});
  const auto section = [&](std::string_view key, std::string_view content) {
    if (const auto table = root.find(key)) return *table;
    throw root.error(fmt::format("has no [{}]; add it, with {}", key, content));
  };
  const auto each = [&](std::string_view key) {
    const std::optional<Value> list = root.find(key);
    return list ? list->tables() : std::vector<Value>{};
  };

  Case c;
  const std::optional<Value> title = root.find("title");
  c.name = title ? title->text() : path.filename().string();
  if (has_solutes(root)) {
    c.solutes.emplace();
  } else if (has_particles(root)) {
    c.particles.emplace();
  }
  const bool fluid = !c.carries() || root.find("fluid");
  read_geometry(section("geometry", "a size or a file"), path.parent_path(), fluid || c.solutes, c, remarks);
  if (fluid) {
    c.fluid = read_fluid(section("fluid", "name = \"water\", or a density and a viscosity"));
  } else {
    root.forbid(c.solutes ? Words{"flow", "initial"} : Words{"flow", "initial", "probe", "line"},
                "is about a flow, and without [fluid] nothing flows");
  }
  if (const auto table = root.find("boundary")) c.boundaries = read_boundaries(*table, c.grid.dimensions);
  if (const auto table = root.find("flow")) read_flow(*table, c);
  if (const auto table = root.find("initial")) c.initial = read_initial(*table, c.grid.dimensions);
  c.time.place = root.place();
  if (const auto table = root.find("time")) c.time = read_time(*table, c.carries());
  for (const Value& table : each("probe")) {
    table.allow({"at"});
    const Value at = table.need("at", "[0.15, 0.2]");
    c.probes.push_back({at.vector(quantity::length, c.grid.dimensions), at.place()});
  }
  std::set<std::string> line_names;
  for (const Value& table : each("line")) c.lines.push_back(read_line(table, c, line_names));
  if (const auto table = root.find("output")) c.output = read_output(*table, c);
  read_solutes(root, c);
  read_particles(root, path.parent_path(), c);
  return c;
}

void amend_case(Case& c, const Value& changes, Remarks& remarks) {
  changes.allow({"fluid", "boundary", "flow", "geometry"});
  if (const auto table = changes.find("fluid")) c.fluid = read_fluid(*table, c.fluid);
  if (const auto table = changes.find("flow")) table->allow({"acceleration", "reference"}), read_flow(*table, c);
  if (const auto table = changes.find("geometry")) amend_solids(*table, c, remarks);
  const std::optional<Value> table = changes.find("boundary");
  if (!table) return;
  std::vector<Case::Boundary> given = read_boundaries(*table, c.grid.dimensions);
  // A side stands for its ports too.
  std::erase_if(c.boundaries, [&](const Case::Boundary& old) {
    const std::string side = old.where.substr(0, old.where.find_first_of("0123456789"));
    return std::ranges::any_of(given, [&](const Case::Boundary& b) { return b.where == old.where || b.where == side; });
  });
  std::ranges::move(given, std::back_inserter(c.boundaries));
  require_pairs(c.boundaries);
}

}  // namespace tailrace
