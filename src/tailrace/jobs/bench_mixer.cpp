// Times `tailrace mixer` on a serpentine, from the file to the report.
#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/tally.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/scratch_folder.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/mixer_job.hpp"

namespace tailrace::jobs {
namespace {

/// What a cell's step of the lattice reads and writes.
constexpr double chip_step_bytes = 340;

/// In millimetres: 10 × 5, with a channel 0.2 wide and 50 long. Two inlets lie on the left, and the outlet on the
/// right.
bool in_serpentine(Vec2 p) {
  constexpr double half = 0.1, first = 1, pitch = 0.7, radius = pitch / 2, low = 0.85, high = 4.15;
  constexpr int legs = 11;
  if (p.x < first - half)
    return std::abs(std::abs(p.y - low) - 0.3 * std::max(0.7 - p.x, 0.0)) < half / 2 + std::max(p.x - 0.5, 0.0) / 8;
  if (p.x > first + (legs - 1) * pitch + half) return std::abs(p.y - high) < half;
  const double along = (p.x - first) / pitch;
  if (p.y >= low && p.y <= high) return std::abs(along - std::round(along)) * pitch < half;
  if (along < 0.5 && p.y < low) return p.x < first + half && p.y > low - half;
  if (along > legs - 1.5 && p.y > high) return p.x > first + (legs - 1) * pitch - half && p.y < high + half;
  const double bend = p.y > high ? 2 * std::round((along - 0.5) / 2) + 0.5 : 2 * std::round((along + 0.5) / 2) - 0.5;
  return std::abs(std::hypot((along - bend) * pitch, p.y - (p.y > high ? high : low)) - radius) < half;
}

std::string draw_serpentine(Extent size) {
  io::Image image{size, std::vector<io::Color>(size.count())};
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Cell c = size.cell(i);
    if (in_serpentine({(c.x + 0.5) * 10 / size.x, 5 - (c.y + 0.5) * 5 / size.y})) image.pixels[i] = {255, 255, 255};
  }
  return io::encode_png(image);
}

void measure(const BenchSettings& settings, const Bench& bench, int columns, std::string_view model) {
  const io::ScratchFolder scratch;
  MixerCase c;
  c.chip = scratch.path() / "serpentine.png", c.pixel = 10e-3 / columns, c.depth = 50e-6, c.model = model;
  c.inlets = {"left1:0.5uL/min:dye=1", "left2:0.5uL/min"}, c.diffusivities = {"4e-10"};
  c.particles = std::max(10000 / (settings.shrink * settings.shrink), 100);
  io::write_file(c.chip, draw_serpentine({columns, columns / 2}));
  restart_tally();
  const Stopwatch watch;
  const report::MixerSummary s = run_job(MixerPlan(c), bench.device, {scratch.path() / "out"});
  const double seconds = watch.seconds(), cells = static_cast<double>(s.grid.cells.count() - s.solid_cells);
  if (s.status != report::Status::ok) throw std::runtime_error("the benchmark did not converge");
  report::Measurement result =
      bench.measurement("mixer", s.grid.cells, model, cells * static_cast<double>(s.steps) / seconds, chip_step_bytes);
  result.seconds = seconds, result.iterations = s.steps, result.bytes_per_cell = s.memory_bytes / cells;
  settings.deliver(result);
}

}  // namespace

void bench_mixer(const BenchSettings& settings) {
  const Bench bench(settings, settings.device);
  if (settings.shrink > 1) return measure(settings, bench, 400, averaged_model);
  for (const int columns : {1000, 2000, 4000}) measure(settings, bench, columns, averaged_model);
  if (settings.device.is_gpu()) measure(settings, bench, 2000, full_model);
}

}  // namespace tailrace::jobs
