#include "tailrace/jobs/mixer_files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/report/text.hpp"

namespace tailrace::jobs {
namespace {

using report::FramePainter;

/// At the points of a cut, and NaN where it has no cell. Only the first rank gets them.
std::vector<double> values_on(const Communicator& all, const channels::Cut& cut, std::span<const double> cells) {
  std::vector<double> values(cut.cells.size());
  std::ranges::transform(cut.cells, values.begin(), [&](int cell) { return cell >= 0 ? cells[cell] : NAN; });
  return all.merged(std::move(values), [](double a, double b) { return std::fmax(a, b); });
}

}  // namespace

io::Image draw_ports(const MixerFlow& flow, const std::string& title) {
  const ChipLayout& layout = flow.layout();
  const Grid& grid = layout.chip().grid;
  const simulation::PlanView view(flow.passages(), title);
  if (!flow.passages().ranks().first()) return {};
  const FramePainter painter = view.painter(0, 1, "");
  io::Image image = painter.paint(
      std::vector(painter.pixels().cells.count(), 1.0F),
      report::format_cells(as_vector(flow.passages().grid().cells), flow.passages().grid().dimensions) + " cells");
  for (std::size_t i = 0; i < layout.ports().size(); ++i) {
    const geometry::Port& port = layout.ports()[i];
    // Faces along z lie over each other, so the far one is marked nearer to its edge.
    const Vec3 middle = grid.center(port.cells[port.cells.size() / (port.side == side::back ? 5 : 2)]);
    painter.mark(image, {middle.x, middle.y},
                 layout.role(i) == ChipLayout::Role::open
                     ? port.name
                     : fmt::format("{}: {}", port.name, ChipLayout::role_names[static_cast<int>(layout.role(i))]));
  }
  return image;
}

io::Image draw_sections(const MixerFlow& flow, std::span<const channels::Cut> cuts, std::span<const double> cells,
                        const std::string& name) {
  const Communicator& all = flow.passages().ranks();
  const auto [least, most] = channels::value_range(all, cells);
  std::vector<std::vector<double>> values;
  values.reserve(cuts.size());
  for (const channels::Cut& cut : cuts) values.push_back(values_on(all, cut, cells));
  if (!all.first()) return {};

  constexpr Extent stage = FramePainter::stage;
  constexpr int columns = 2, margin = 20, label = 22;
  const double cell = flow.passages().grid().cell_size, stretch = flow.averaged_depth().value_or(cell) / cell;
  const int rows = (static_cast<int>(cuts.size()) + columns - 1) / columns;
  const Extent panel{stage.x / columns, stage.y / rows};
  double zoom = infinity;  // pixels a cell
  for (const channels::Cut& cut : cuts)
    zoom = std::min(
        {zoom, (panel.x - 2.0 * margin) / cut.size.x, (panel.y - label - 1.5 * margin) / (stretch * cut.size.y)});

  FramePainter::Style style = report::covering(most > least ? least : 0, most > 0 ? most : 1, name, report::sequential);
  style.view = {{}, cell / zoom * Vec2{1.0 * stage.x, 1.0 * stage.y}}, style.title = "Cross-sections";
  std::vector<io::Color> colors(stage.count(), report::paper);
  const auto corner_of = [&](int k) {
    return Cell{k % columns * panel.x + margin, k / columns * panel.y + label + margin};
  };
  for (int k = 0; k < std::ssize(cuts); ++k) {
    const channels::Cut& cut = cuts[k];
    const Extent box{std::max(static_cast<int>(zoom * cut.size.x), 1),
                     std::max(static_cast<int>(zoom * stretch * cut.size.y), 8)};
    for (std::int64_t i = 0; i < box.count(); ++i) {
      const Cell p = box.cell(i), at = corner_of(k) + p;
      const double value =
          values[k][cut.size.index({p.x * cut.size.x / box.x, (box.y - 1 - p.y) * cut.size.y / box.y})];
      colors[stage.index({at.x, stage.y - 1 - at.y})] =
          std::isnan(value) ? report::backdrop : style.colors(static_cast<float>((value - style.middle) / style.range));
    }
  }
  io::Image image = FramePainter(style).paint(
      colors, flow.averaged_depth() ? "looking downstream; means over the depth" : "looking downstream");
  for (int k = 0; k < std::ssize(cuts); ++k)
    report::draw_text(image, "after " + report::format_length(cell * cuts[k].distance), corner_of(k) + Cell{0, -8},
                      label);
  return image;
}

void write_flow_pictures(const MixerFlow& flow, const simulation::PlanView& view, io::Output& output) {
  const auto write = [&](const char* file, const io::Image& image) { output.write(file, image); };
  const std::size_t n = flow.pressure.size();
  std::vector<double> values(n);
  for (std::size_t i = 0; i < n; ++i)
    values[i] = norm(Vec3{flow.velocity[i], flow.velocity[n + i], flow.velocity[2 * n + i]});
  write(mixer_file::speed, view.draw(values, "speed (m/s)", ""));
  values.assign(flow.pressure.begin(), flow.pressure.end());
  write(mixer_file::pressure, view.draw(values, "pressure (Pa)", ""));

  // Cells are numbered layer by layer, so the first of each column lies on the floor.
  const Extent box = flow.passages().slabs().size();
  const int* places = flow.passages().host_space().view().voxels;
  std::vector<float> floor(Extent{box.x, box.y}.count(), -1);
  for (std::size_t i = 0; i < n; ++i) {
    float& lowest = floor[places[i] % floor.size()];
    values[i] = lowest = lowest < 0 ? flow.shear[i] : lowest;
  }
  write(mixer_file::shear, view.draw(values, "wall shear (Pa)", "on the floor", false));
}

std::vector<io::FieldSource> flow_fields(const MixerFlow& flow) {
  using simulation::spread_out;
  return {spread_out(flow.passages(), "velocity", flow.velocity),
          spread_out(flow.passages(), "pressure", flow.pressure),
          spread_out(flow.passages(), "wall_shear", flow.shear)};
}

}  // namespace tailrace::jobs
