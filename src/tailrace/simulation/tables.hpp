// The CSV files of a run. docs/results.md lists their columns.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tailrace/io/csv.hpp"
#include "tailrace/simulation/history.hpp"

namespace tailrace::simulation {

struct Table {
  std::string file;
  /// `fields` are those of the simulation. All ranks call it, and the first gets the whole table.
  std::function<std::vector<io::Column>(const History&, const std::vector<Field>& fields)> columns;
};

/// Histories, lines and surfaces, as far as the case has them.
[[nodiscard]] std::vector<Table> tables_of(Simulation& simulation);

/// The points of a line, and the columns that say where they are.
struct LinePoints {
  LinePoints(const geometry::Voxels& voxels, const Case::Line& line);

  std::vector<geometry::Sampler> samplers;
  std::vector<io::Column> columns;
};

/// All ranks call it.
[[nodiscard]] std::vector<io::Column> line_columns(const Simulation& simulation, const Case::Line& line,
                                                   const std::vector<Field>& fields);

}  // namespace tailrace::simulation
