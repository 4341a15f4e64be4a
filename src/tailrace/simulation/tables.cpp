#include "tailrace/simulation/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/grid/slab_fields.hpp"
#include "tailrace/simulation/figures.hpp"

namespace tailrace::simulation {
namespace {

using Columns = std::vector<io::Column>;
using Fields = std::vector<Field>;

std::string along(std::string_view name, int axis) { return fmt::format("{}_{}", name, "xyz"[axis]); }

/// Columns over time.
class OverTime {
 public:
  explicit OverTime(const History& history) : history_(history) { add("time", &Sample::time); }

  template <class Read>
  void add(std::string name, Read read) {
    columns.push_back({std::move(name), history_.series(read)});
  }
  template <class Read>
  void add_vector(const std::string& name, int first_axis, int end_axis, Read read) {
    for (int axis = first_axis; axis < end_axis; ++axis)
      add(along(name, axis), [&](const Sample& s) { return read(s)[axis]; });
  }

  Columns columns;

 private:
  const History& history_;
};

Columns force_columns(Simulation& simulation, const History& history) {
  const Case& c = simulation.description();
  const int d = c.grid.dimensions;
  OverTime table(history);
  const Coefficients main = coefficients(simulation, history, force_scale(simulation, reference_speed(simulation)));
  table.columns.push_back({"drag_coefficient", main.drag});
  table.columns.push_back({"lift_coefficient", main.lift});
  for (std::size_t b = 0; b < c.solids.size(); ++b) {
    table.add_vector(c.solids[b].name + "_force", 0, d, [&](const Sample& s) { return s.loads[b].force; });
    table.add_vector(c.solids[b].name + "_torque", d == 2 ? 2 : 0, 3,
                     [&](const Sample& s) { return s.loads[b].torque; });
  }
  return table.columns;
}

Columns port_columns(const Simulation& simulation, const History& history) {
  OverTime table(history);
  for (std::size_t p = 0; p < simulation.domain().openings.size(); ++p) {
    const Opening& opening = simulation.domain().openings[p];
    if (opening.boundary.type == Case::Boundary::Type::wall) {
      table.add_vector(opening.name + "_force", 0, simulation.description().grid.dimensions,
                       [&](const Sample& s) { return s.ports[p].force; });
    } else {
      table.add(opening.name + "_flow_rate", [&](const Sample& s) { return s.ports[p].flow_rate; });
    }
    table.add(opening.name + "_pressure", [&](const Sample& s) { return s.ports[p].pressure; });
  }
  return table.columns;
}

Columns probe_columns(const Case& c, const History& history) {
  OverTime table(history);
  for (std::size_t p = 0; p < c.probes.size(); ++p) {
    table.add(fmt::format("probe{}_pressure", p + 1), [&](const Sample& s) { return s.probes[p].pressure; });
    table.add_vector(fmt::format("probe{}_velocity", p + 1), 0, c.grid.dimensions,
                     [&](const Sample& s) { return s.probes[p].velocity; });
  }
  return table.columns;
}

Columns place_columns(int dimensions, const std::vector<geometry::Sampler>& samplers) {
  Columns columns;
  for (int axis = 0; axis < dimensions; ++axis) {
    columns.push_back({std::string(1, "xyz"[axis]), {}});
    for (const geometry::Sampler& sampler : samplers) columns.back().values.push_back(sampler.point[axis]);
  }
  return columns;
}

/// Of the fields whose names end in one of `quantities`. Inside a solid they are NaN.
void add_readings(Columns& columns, const Simulation& simulation, const std::vector<geometry::Sampler>& samplers,
                  const Fields& fields, const std::vector<std::string_view>& quantities) {
  std::vector<Cell> cells;
  for (const geometry::Sampler& sampler : samplers)
    std::ranges::transform(sampler.cells, std::back_inserter(cells), &geometry::WeightedCell::cell);
  for (const Field& field : fields) {
    if (std::ranges::none_of(quantities, [&](std::string_view name) { return field.name.ends_with(name); })) continue;
    for (int axis = 0; axis < std::ssize(field.components); ++axis) {
      const std::vector<float> values =
          gather(simulation.device(), field.components[axis], simulation.domain().slabs, cells);
      auto value = values.begin();
      columns.push_back({field.components.size() == 1 ? field.name : along(field.name, axis), {}});
      for (const geometry::Sampler& sampler : samplers) {
        double& sum = columns.back().values.emplace_back(sampler.cells.empty() ? NAN : 0);
        for (const geometry::WeightedCell& w : sampler.cells) sum += w.weight * *value++;
      }
    }
  }
}

Columns surface_columns(const Simulation& simulation, std::size_t body, const Fields& fields) {
  std::vector<geometry::Sampler> samplers;
  std::ranges::transform(simulation.domain().walls[body], std::back_inserter(samplers), &geometry::WallPoint::sampler);
  Columns columns = place_columns(simulation.description().grid.dimensions, samplers);
  add_readings(columns, simulation, samplers, fields, {"pressure"});
  for (io::Column& column : columns) column.values = ranks(simulation.device()).collected(std::move(column.values));
  return columns;
}

}  // namespace

LinePoints::LinePoints(const geometry::Voxels& voxels, const Case::Line& line) : columns{{"distance", {}}} {
  for (int i = 0; i < line.points; ++i) {
    const Vec3 offset = 1.0 * i / (line.points - 1) * (line.to - line.from);
    samplers.push_back(sampler_at(voxels, line.from + offset));
    columns[0].values.push_back(norm(offset));
  }
  std::ranges::move(place_columns(voxels.grid().dimensions, samplers), std::back_inserter(columns));
}

Columns line_columns(const Simulation& simulation, const Case::Line& line, const Fields& fields) {
  LinePoints points(simulation.domain().voxels, line);
  add_readings(points.columns, simulation, points.samplers, fields, {"pressure", "velocity"});
  return points.columns;
}

std::vector<Table> tables_of(Simulation& simulation) {
  const Case& c = simulation.description();
  std::vector<Table> tables;
  if (!c.solids.empty())
    tables.push_back({"forces.csv", [&](const History& h, const Fields&) { return force_columns(simulation, h); }});
  if (!simulation.domain().openings.empty()) {
    tables.push_back({"ports.csv", [&](const History& h, const Fields&) { return port_columns(simulation, h); }});
  }
  if (!c.probes.empty())
    tables.push_back({"probes.csv", [&](const History& h, const Fields&) { return probe_columns(c, h); }});
  if (c.output.kinetic_energy) {
    tables.push_back({"energy.csv", [](const History& h, const Fields&) {
                        return Columns{{"time", h.series(&Sample::time)},
                                       {"kinetic_energy", h.series(&Sample::kinetic_energy)}};
                      }});
  }
  for (const Case::Line& line : c.lines) {
    tables.push_back({"lines/" + line.name + ".csv",
                      [&](const History&, const Fields& f) { return line_columns(simulation, line, f); }});
  }
  for (std::size_t body = 0; body < c.solids.size(); ++body) {
    tables.push_back({"surfaces/" + c.solids[body].name + ".csv",
                      [&, body](const History&, const Fields& f) { return surface_columns(simulation, body, f); }});
  }
  return tables;
}

}  // namespace tailrace::simulation
