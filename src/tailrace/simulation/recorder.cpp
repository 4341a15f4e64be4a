#include "tailrace/simulation/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/io/file.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/report/text.hpp"

namespace tailrace::simulation {
namespace {

report::FramePainter vorticity_painter(const Case& c) {
  report::FramePainter painter({c.pictures.view, c.name, "vorticity (1/s)", c.pictures.vorticity_range});
  for (const Case::Solid& solid : c.solids) painter.add_solid(solid.outline);
  return painter;
}

/// Solid cells in blue, the rest of the exact shape in orange, and a chequerboard where cells are large enough to see.
io::Image draw_panel(const Case& c, const geometry::Voxels& voxels, const Box& view, std::string_view caption) {
  const report::FramePainter painter({.view = view, .title = c.name, .quantity = {}});
  const Grid& pixels = painter.pixels();
  const bool chequered = c.grid.cell_size > 3 * pixels.cell_size;
  std::vector<float> shade = geometry::coverage(c.solids.front().outline, pixels);
  for (std::int64_t i = 0; i < std::ssize(shade); ++i) {
    const Vec2 p = c.grid.locate(pixels.center(pixels.cells.cell(i)));
    const Cell cell{static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y))};
    const float square = chequered && (cell.x + cell.y) % 2 != 0 ? 0.06F : 0;
    shade[i] = c.grid.cells.contains(cell) && voxels.solid(cell) ? 2 * square - 1 : 0.5F * shade[i] - square;
  }
  io::Image image = painter.paint(shade, caption);
  for (const Vec2 probe : c.probes) painter.mark(image, probe);
  return image;
}

}  // namespace

Recorder::Recorder(Simulation& simulation, io::ResultFolder& folder)
    : simulation_(simulation),
      folder_(folder),
      painter_(vorticity_painter(simulation.description())),
      film_(painter_, folder, simulation.device().threads) {
  for (const char* name : {file::summary, file::report, file::forces, file::probes, file::fields, file::index,
                           file::picture, report::Film::mp4_name, report::Film::gif_name}) {
    folder.require_free(name);
  }
  for (int i = 0; i < simulation.description().pictures.frames; ++i) folder.require_free(report::Film::frame_name(i));
  folder.remove_earlier_results();
}

void Recorder::take_frame() { film_.add(vorticity_pixels(simulation_.fields()), caption()); }

std::string Recorder::finish(const History& history, std::vector<std::string>& warnings) {
  const Case& c = simulation_.description();
  io::write_csv(folder_.claim(file::forces), history.force_columns());
  if (!c.probes.empty()) io::write_csv(folder_.claim(file::probes), history.probe_columns());

  const std::vector<Field> fields = simulation_.fields();
  io::write_file(folder_.claim(file::picture), io::encode_png(painter_.paint(vorticity_pixels(fields), caption())));
  io::write_vti(folder_.claim(file::fields), simulation_.device(), c.grid, fields);
  io::write_pvd(folder_.claim(file::index), std::array{io::TimedFile{simulation_.time(), file::fields}});
  if (!report::has_font())
    warnings.emplace_back("the pictures have no labels, for want of a font; install DejaVu Sans");
  return film_.finish(warnings);
}

std::vector<float> Recorder::vorticity_pixels(const std::vector<Field>& fields) const {
  const Field& vorticity = *std::ranges::find(fields, "vorticity", &Field::name);
  return resample(simulation_.device(), vorticity.components[0], simulation_.description().grid, painter_.pixels());
}

std::string Recorder::caption() const {
  // A fixed number of decimals keeps the text still from frame to frame.
  const Case& c = simulation_.description();
  const double span = static_cast<double>(c.time.steps) * c.time.step;
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(span))));
  return fmt::format("Re = {}     t = {:.{}f} s", report::format_number(c.reynolds()), simulation_.time(), decimals);
}

io::Image draw_geometry(const Case& description) {
  const Extent cells = description.grid.cells;
  const geometry::Voxels voxels = description.voxels();
  io::Image whole = draw_panel(description, voxels, description.grid.bounds(),
                               fmt::format("{} \u00d7 {} cells, flow from the left", cells.x, cells.y));
  const Box body = geometry::bounds(description.solids.front().outline);
  const double height = 1.2 * std::max(body.size().y, body.size().x / 2);
  const Vec2 reach{1.025 * height, 0.5 * height};
  const io::Image near = draw_panel(description, voxels, {body.center() - reach, body.center() + reach},
                                    "solid cells (blue) in the shape (orange)");
  whole.size.y += near.size.y;
  whole.pixels.insert(whole.pixels.end(), near.pixels.begin(), near.pixels.end());
  return whole;
}

}  // namespace tailrace::simulation
