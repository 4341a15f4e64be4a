#include "tailrace/case/read_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/text.hpp"
#include "tailrace/case/read_particles.hpp"
#include "tailrace/case/read_solutes.hpp"
#include "tailrace/io/foreign.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace {
namespace {

Words file_keys() { return {"file", "unit", "pixel", "part", "threshold", "invert", "depth"}; }

Words joined(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Vec3 read_size(const Value& value, int dimensions) {
  const Vec3 size = value.vector(quantity::length, dimensions);
  for (const Value& length : value.items()) static_cast<void>(length.positive(quantity::length));
  return size;
}

Solid::File read_file_form(const Value& table, const std::filesystem::path& folder) {
  const Value name = table.need("file", "\"part.stl\"");
  Solid::File file{.name = name.text(), .bytes = {}};
  try {
    file.bytes = std::make_shared<const std::string>(table.held().read(folder / file.name));
    if (!io::is_picture(*file.bytes)) io::refuse_foreign(*file.bytes, file.name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.place(), error.what()));
  }
  if (io::is_picture(*file.bytes)) {
    table.forbid({"unit", "part", "fluid"}, "does not apply to a picture, which takes pixel and invert");
    file.unit = table.need("pixel", "\"5 um\"").positive(quantity::length);
    if (const auto invert = table.find("invert")) file.invert = invert->flag();
    if (const auto threshold = table.find("threshold")) {
      file.threshold = threshold->not_negative(quantity::number);
      if (file.threshold > 255) throw threshold->error("is too high; give a grey level from 0 to 255");
    }
    return file;
  }
  table.forbid({"pixel", "threshold", "invert"}, fmt::format("is for pictures, and {} is none", file.name));
  io::is_stl(*file.bytes, file.name) ? table.forbid({"depth"}, "is for plane shapes")
                                     : table.forbid({"part"}, "is for STL files");
  if (const auto unit = table.find("unit")) file.unit = unit->unit();
  if (const auto part = table.find("part")) file.part = part->text();
  return file;
}

Solid::Polygon read_polygon(const Value& points) {
  const std::vector<Value> items = points.items();
  const bool nested =
      !items.empty() && items[0].is_list() && !items[0].items().empty() && items[0].items()[0].is_list();
  Solid::Polygon polygon;
  for (const Value& loop : nested ? items : std::vector{points}) {
    std::vector<Vec2>& corners = polygon.loops.emplace_back();
    for (const Value& corner : loop.items()) {
      if (!corner.is_list() || corner.items().size() != 2) throw corner.error("must each be [x, y]");
      const Vec3 p = corner.vector(quantity::length, 2);
      corners.push_back({p.x, p.y});
    }
    if (corners.size() < 2) throw loop.error("are too few; give at least two, which make a thin plate");
  }
  return polygon;
}

void read_box(const Value& table, int dimensions, Solid& solid) {
  if (!table.find("min") && !table.find("max")) {
    solid.form = Solid::Cuboid{read_size(table.need("size", "[1, 2], with center; or give min and max"), dimensions)};
    return;
  }
  table.forbid({"center", "size"}, "contradicts min and max");
  const Value high = table.need("max", "[1, 2]");
  const Box3 box{table.need("min", "[0, 0]").vector(quantity::length, dimensions),
                 high.vector(quantity::length, dimensions)};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.size()[axis] <= 0) throw high.error("must exceed min along each axis");
  }
  solid.form = Solid::Cuboid{box.size()};
  solid.center = box.center();
}

Solid::Cylinder read_cylinder(const Value& table, int dimensions) {
  if (dimensions == 2) table.forbid({"axis", "length"}, "has no meaning in 2D, where a cylinder is a disc");
  Solid::Cylinder cylinder{table.need("radius", "\"5 mm\"").positive(quantity::length), Vec3::unit(2), {}};
  if (const auto length = table.find("length")) cylinder.length = length->positive(quantity::length);
  if (const auto axis = table.find("axis")) {
    cylinder.axis = axis->is_text() ? Vec3::unit(static_cast<int>(axis->choice({"x", "y", "z"})))
                                    : axis->vector(quantity::number, 3);
    if (norm(cylinder.axis) == 0) throw axis->error(R"(has no direction; give "x", "y", "z" or a vector)");
  }
  return cylinder;
}

/// One number is about z.
Vec3 read_about_axes(const Value& value, const QuantityKind& kind, int dimensions) {
  if (!value.is_list()) return {0, 0, value.quantity(kind)};
  if (dimensions == 2) throw value.error("is about z in 2D; give one value");
  return value.vector(kind, 3);
}

/// The keys that every form has.
void read_placing(const Value& table, int dimensions, Solid& solid) {
  solid.place = table.place();
  if (const auto absorb = table.find("absorb")) solid.absorption = read_absorption(*absorb);
  if (const auto given = table.find("concentration")) solid.concentration = read_concentrations(*given);
  if (dimensions == 2) table.forbid({"depth"}, "has no meaning in a 2D case");
  if (const auto depth = table.find("depth")) solid.depth = depth->positive(quantity::length);
  if (const auto center = table.find("center")) solid.center = center->vector(quantity::length, dimensions);
  if (const auto rotate = table.find("rotate")) {
    for (const Value& angle : rotate->is_list() ? rotate->items() : std::vector{*rotate}) {
      if (angle.is_text()) throw angle.error("is in degrees; give a plain number");
    }
    solid.rotate = read_about_axes(*rotate, quantity::number, dimensions);
  }
  if (const auto fluid = table.find("fluid")) solid.holds_fluid = fluid->choice({"outside", "inside"}) == 1;
  if (const auto walls = table.find("walls"))
    solid.walls = static_cast<geometry::Walls>(walls->choice({"exact", "staircase"}));
}

Solid read_solid(const Value& table, const std::filesystem::path& folder, int dimensions) {
  const Words common{"name",   "shape",        "center", "rotate", "fluid", "walls", "angular_velocity",
                     "absorb", "concentration"};
  const Words shapes{"sphere", "box", "cylinder", "polygon", "file"};
  const std::array<Words, 5> own{
      {{"radius"}, {"size", "min", "max"}, {"radius", "axis", "length"}, {"points", "depth"}, file_keys()}};
  if (!table.find("shape"))
    table.allow(joined(joined(common, file_keys()), {"radius", "size", "min", "max", "axis", "length", "points"}));
  const std::size_t shape =
      table.find("file") && !table.find("shape") ? 4 : table.need("shape", "\"sphere\"").choice(shapes);
  table.allow(joined(own[shape], common));

  Solid solid;
  if (shape == 0) solid.form = Solid::Sphere{table.need("radius", "\"5 mm\"").positive(quantity::length)};
  if (shape == 1) read_box(table, dimensions, solid);
  if (shape == 2) solid.form = read_cylinder(table, dimensions);
  if (shape == 3) solid.form = read_polygon(table.need("points", "[[0, 0], [1, 0], [0, 1]]"));
  if (shape == 4) solid.form = read_file_form(table, folder);
  if (shape <= 2 && !solid.center) static_cast<void>(table.need("center", dimensions == 2 ? "[0, 0]" : "[0, 0, 0]"));
  read_placing(table, dimensions, solid);
  if (const auto spin = table.find("angular_velocity"))
    solid.angular_velocity = read_about_axes(*spin, quantity::angular_speed, dimensions);
  return solid;
}

/// The solid that `file` makes, directly in [geometry].
Solid read_vessel(const Value& table, const std::filesystem::path& folder, int& dimensions) {
  const Solid::File file = read_file_form(table, folder);
  const bool picture = io::is_picture(*file.bytes);
  if (dimensions == 0) dimensions = table.find("depth") || (!picture && io::is_stl(*file.bytes, file.name)) ? 3 : 2;
  Solid solid{.name = "walls", .form = file, .holds_fluid = !picture};
  read_placing(table, dimensions, solid);
  return solid;
}

double read_cell(const Value& table, Vec3 size) {
  if (const auto cells = table.find("cells")) {
    table.forbid({"cell"}, "contradicts cells");
    return largest(size) / static_cast<double>(cells->count(1, 1'000'000'000));
  }
  if (const auto pixel = table.find("pixel"); pixel && !table.find("cell")) return pixel->positive(quantity::length);
  return table
      .need("cell", fmt::format("{:.2g}, the edge of a cell; or give cells, their number along the longest side",
                                largest(size) / 200))
      .positive(quantity::length);
}

/// A box round a file grows to whole cells, equally at both ends. A given size is rounded.
Grid lay_out_grid(const Value& table, Box3 box, int dimensions, Remarks& remarks) {
  const bool fitted = !table.find("size");
  Grid grid{.cells = {}, .cell_size = read_cell(table, box.size()), .origin = box.low, .dimensions = dimensions};
  bool rounded = false;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double exact = box.size()[axis] / grid.cell_size,
                 whole = fitted ? std::ceil(exact - 1e-3) : std::round(exact);
    if (whole < 1 || whole > 1e9) {
      throw table.find("cell").value_or(table).error(
          fmt::format("gives {:.3g} cells along {}; choose a {} cell, or check the units", exact, "xyz"[axis],
                      whole < 1 ? "smaller" : "larger"));
    }
    grid.cells[axis] = static_cast<int>(whole);
    if (fitted && whole - exact > 1e-3) grid.origin[axis] -= (whole - exact) / 2 * grid.cell_size;
    rounded = rounded || std::abs(whole - exact) > 1e-3;
  }
  if (rounded && !fitted) {
    const Vec3 size = grid.bounds().size();
    remarks.warnings.push_back(fmt::format("{}: size is no whole number of cells, and becomes {:g} \u00d7 {:g}{} m",
                                           table.place(), size.x, size.y,
                                           dimensions == 3 ? fmt::format(" \u00d7 {:g}", size.z) : ""));
  }
  return grid;
}

}  // namespace

std::string read_name(const Value& table, const std::string& fallback, std::set<std::string>& taken) {
  const std::optional<Value> given = table.find("name");
  std::string name = given ? given->text() : fallback;
  const auto fit = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-' || !is_ascii(c); };
  if (name.empty() || name.size() > 100 || !std::ranges::all_of(name, fit)) {
    throw given.value_or(table).error("becomes part of file names; use up to 100 letters, digits, _ and -");
  }
  if (!taken.insert(name).second)
    throw given.value_or(table).error(fmt::format("\"{}\" is used twice; choose another name", name));
  return name;
}

void read_geometry(const Value& table, const std::filesystem::path& folder, bool needs_cells, Case& c,
                   Remarks& remarks) {
  const Words vessel_keys = joined(file_keys(), {"fluid", "rotate", "walls", "absorb", "concentration"});
  table.allow(joined({"size", "origin", "cell", "cells", "solid"}, vessel_keys));
  const std::optional<Value> size = table.find("size");
  int dimensions = size && size->is_list() ? static_cast<int>(size->items().size()) : 0;
  if (size && dimensions != 2 && dimensions != 3)
    throw size->error(R"(must be two or three lengths, such as ["2.5 m", "40 cm"], with a point before any decimals)");

  Box3 box;
  std::set<std::string> names;
  if (table.find("file")) {
    c.solids.push_back(read_vessel(table, folder, dimensions));
    c.solids[0].build(dimensions, remarks);
    names.insert(c.solids[0].name);
    box = c.solids[0].frame;
    if (dimensions == 2) box.low.z = box.high.z = 0;
  } else {
    table.forbid(vessel_keys, "belongs to a file, and [geometry] names none");
    static_cast<void>(table.need("size", R"(["2 m", "40 cm"]; or name a file)"));
  }
  if (size) {
    const std::optional<Value> origin = table.find("origin");
    box.low = origin ? origin->vector(quantity::length, dimensions) : Vec3{};
    box.high = box.low + read_size(*size, dimensions);
  } else {
    table.forbid({"origin"}, "places a box of a given size, and there is no size");
  }
  const std::optional<Value> solids = table.find("solid");
  if (size && !needs_cells && !solids && c.solids.empty()) {
    c.plain_size = read_size(*size, dimensions);
    c.grid = {{1, 1, 1}, largest(*c.plain_size), box.low, dimensions};
    return;
  }
  c.grid = lay_out_grid(table, box, dimensions, remarks);
  for (const Value& entry : solids ? solids->tables() : std::vector<Value>{}) {
    Solid& solid = c.solids.emplace_back(read_solid(entry, folder, dimensions));
    solid.name = read_name(entry, fmt::format("solid{}", c.solids.size()), names);
    solid.build(dimensions, remarks);
  }
}

void amend_solids(const Value& table, Case& c, Remarks& remarks) {
  table.allow({"solid"});
  std::set<std::string> names;
  for (const Value& entry : table.need("solid", R"([{ name = "body", shape = "sphere", ... }])").tables()) {
    Solid solid = read_solid(entry, {}, c.grid.dimensions);
    static_cast<void>(entry.need("name", "\"body\", to say which solid it is"));
    solid.name = read_name(entry, {}, names);
    solid.build(c.grid.dimensions, remarks);
    const auto earlier = std::ranges::find(c.solids, solid.name, &Solid::name);
    (earlier != c.solids.end() ? *earlier : c.solids.emplace_back()) = std::move(solid);
  }
}

}  // namespace tailrace
