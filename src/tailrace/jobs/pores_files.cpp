#include "tailrace/jobs/pores_files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/io/file.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/jobs/cell_painter.hpp"
#include "tailrace/simulation/recorder.hpp"

namespace tailrace::jobs {
namespace {

using pores::PoreValues;

/// The fields are those of water under 1 Pa/m.
constexpr double viscosity = 1e-3;

/// offset + factor × each of the `components`.
io::FieldSource source(std::string name, const std::vector<PoreValues>& components, double factor = 1,
                       double offset = 0) {
  return {std::move(name), static_cast<int>(components.size()),
          [=](int component, std::int64_t first, std::span<float> to) {
            components[component].spread(first, to, static_cast<float>(factor), static_cast<float>(offset));
          }};
}

io::FieldSource solid_of(const PorousSample& sample) { return source("solid", {{&sample.pores()}}, -1, 1); }

CellPainter painter_of(const PorousSample& sample) {
  const Grid& grid = sample.figures().grid;
  return {grid.cells, grid.cell_size * Vec3{1, 1, 1}, grid.dimensions, true};
}

std::vector<float> middle_layer(PoreValues values, int axis) {
  const int layer = values.space->size()[axis] / 2;
  return values.project(axis, layer, layer + 1);
}

}  // namespace

io::Image draw_phases(const PorousSample& sample, int axis) {
  std::vector<float> kinds;
  std::vector<std::string> legend{"connected", "isolated"};
  const auto overlay = [&](const pores::PoreSpace& space, float kind) {
    const std::vector<float> layer = middle_layer({&space}, axis);
    kinds.resize(layer.size(), std::nanf(""));
    for (std::size_t i = 0; i < layer.size(); ++i) kinds[i] = std::isnan(layer[i]) ? kinds[i] : kind;
  };
  if (const std::optional<pores::PoreSpace> conductors = sample.conductors())
    overlay(*conductors, 3), legend.emplace_back("other phases");
  overlay(sample.pores(), 2);
  overlay(sample.connected(7), 1);
  if (!sample.pores().ranks().first()) return {};
  return painter_of(sample).paint({.values = kinds, .axis = axis, .legend = legend}, scan_name(sample.figures().file));
}

PoresFiles::PoresFiles(const PorousSample& sample, bool with_fields, io::Output& output, std::string subfolder)
    : sample_(sample), with_fields_(with_fields), output_(output), subfolder_(std::move(subfolder)) {}

std::filesystem::path PoresFiles::save(const std::string& name, io::Image picture) {
  output_.write(subfolder_ + name, std::move(picture));
  if (name == "slice_z.png" || name.starts_with("flow_")) output_.feature(subfolder_ + name);
  return output_.path() / (subfolder_ + name);
}

void PoresFiles::write_structure(std::vector<io::Column> diameters) {
  const Grid& grid = sample_.figures().grid;
  for (int axis = 2; axis >= (grid.dimensions == 2 ? 2 : 0); --axis)
    contents_.slices.push_back(save(fmt::format("slice_{}.png", "xyz"[axis]), draw_phases(sample_, axis)));
  if (!diameters.empty()) output_.write(subfolder_ + "pore_sizes.csv", diameters);
  contents_.diameters = std::move(diameters);
  if (!with_fields_) return;

  const pores::PoreSpace connected = sample_.connected(7);
  std::vector fields{solid_of(sample_), source("connected", {{&connected}})};
  const std::optional<pores::PoreSpace> conductors = sample_.conductors();
  const Buffer<float> shares = conductors ? sample_.diffusivities(*conductors) : Buffer<float>{};
  if (conductors)
    fields.push_back(source("diffusivity", {{&*conductors, shares.data()}}, sample_.figures().diffusivity));
  output_.write(subfolder_ + simulation::file::fields, connected.device().threads, grid, connected.slabs(), fields,
                subfolder_);
}

void PoresFiles::write_axis(AxisResults results) {
  for (const auto& [name, table] : {std::pair{"tortuosity", &results.tables.tortuosity},
                                    {"permeability", &results.tables.permeability},
                                    {"dispersion", &results.tables.dispersion},
                                    {"breakthrough", &results.tables.breakthrough}}) {
    if (!table->empty()) output_.write(fmt::format("{}{}_{}.csv", subfolder_, name, "xyz"[results.axis]), *table);
  }
  if (!results.diffusion && !results.flow) return;
  AxisSection section{.axis = results.axis, .tables = results.tables};
  draw_fields(results, section);
  contents_.axes.push_back(std::move(section));
  if (with_fields_) write_fields(results);
}

void PoresFiles::draw_fields(const AxisResults& results, AxisSection& section) {
  const int axis = results.axis, across = axis == 2 ? 1 : 2;
  const char letter = "xyz"[axis];
  const auto paint = [&](const CellPainter::Layer& layer, const std::string& title) {
    return sample_.pores().ranks().first() ? painter_of(sample_).paint(layer, title) : io::Image{};
  };
  if (const auto& solved = results.diffusion) {
    const std::vector<float> layer = middle_layer({&solved->space, solved->result.concentration.data()}, across);
    section.concentration = save(fmt::format("concentration_{}.png", letter),
                                 paint({.values = layer, .axis = across, .quantity = "concentration"},
                                       fmt::format("Diffusion along {}", letter)));
  }
  if (!results.flow) return;
  const auto& [space, flow] = *results.flow;
  const PoreValues velocity{&space, flow.velocity[axis].data()};
  const auto draw = [&](const char* name, std::vector<float> values, bool projected) {
    for (float& value : values) value = static_cast<float>(value * space.porosity() / flow.flux[axis]);
    return save(fmt::format("{}_{}.png", name, letter),
                paint({.values = values,
                       .axis = across,
                       .quantity = fmt::format("{} velocity over its mean", letter),
                       .projected = projected},
                      fmt::format("Flow along {}", letter)));
  };
  section.flow = draw("flow", middle_layer(velocity, across), false);
  if (space.dimensions() == 3) section.paths = draw("paths", velocity.project(across, 0, space.size()[across]), true);
}

void PoresFiles::write_fields(const AxisResults& results) {
  const Grid& grid = sample_.figures().grid;
  std::vector<io::FieldSource> fields;
  if (const auto& solved = results.diffusion)
    fields.push_back(source("concentration", {{&solved->space, solved->result.concentration.data()}}));
  if (results.flow) {
    const auto& [space, flow] = *results.flow;
    fields.push_back(source("pressure", {{&space, flow.pressure.data()}}, grid.cell_size));
    fields.push_back(source(
        "velocity",
        {{&space, flow.velocity[0].data()}, {&space, flow.velocity[1].data()}, {&space, flow.velocity[2].data()}},
        grid.cell_size * grid.cell_size / viscosity));
  }
  fields.push_back(solid_of(sample_));
  output_.write(fmt::format("{}fields_{}.vti", subfolder_, "xyz"[results.axis]), sample_.pores().device().threads, grid,
                sample_.pores().slabs(), fields, fmt::format("{}{}/", subfolder_, "xyz"[results.axis]));
}

void PoresFiles::write_summary(const report::PoresSummary& summary) {
  output_.write_text(subfolder_ + simulation::file::report, [&] { return scan_page(summary, contents_); });
  output_.write_text(subfolder_ + simulation::file::summary, to_json(summary));
}

}  // namespace tailrace::jobs
