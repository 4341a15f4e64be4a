#include "tailrace/jobs/mixer_chip.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "tailrace/base/words.hpp"
#include "tailrace/case/drawing.hpp"
#include "tailrace/case/stl_solid.hpp"
#include "tailrace/geometry/page.hpp"
#include "tailrace/io/foreign.hpp"
#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/stl.hpp"
#include "tailrace/jobs/mixer_cell.hpp"
#include "tailrace/jobs/mixer_paths.hpp"
#include "tailrace/report/mixer_summary.hpp"

namespace tailrace::jobs {
namespace {

void refuse(bool given, const MixerCase& c, const char* key, const char* reason) {
  if (given) throw InputError(fmt::format("{}: {} is {}; leave it out", c.place(key), c.chip.string(), reason));
}

/// For a mask whose corners are fluid. It is inverted if its walls run from side to side as channels do.
void require_right_way_round(const Chip& chip, const MixerCase& c, Remarks& remarks) {
  const Extent n = chip.grid.cells;
  std::vector<std::uint8_t> walls(chip.fluid.size());
  std::ranges::transform(chip.fluid, walls.begin(), [](std::uint8_t fluid) { return 1 - fluid; });
  const geometry::Ports ends(chip.grid, walls);
  std::size_t border = 0;
  for (const geometry::Port& end : ends.all()) border += end.cells.size();
  if (std::cmp_greater(border, n.x + n.y) || std::ranges::max(walls) == 0) return;
  const std::string remedy = fmt::format("{} is taken for the channel, so {} {}", c.invert ? "dark" : "light",
                                         c.invert ? "leave out" : "set", c.place("invert"));
  constexpr std::size_t most_tried = 8;
  for (const geometry::Port& end : std::span(ends.all()).first(std::min(ends.all().size(), most_tried))) {
    const std::vector<int> way = distances_from(n, walls, end.cells);
    const auto joined = [&](const geometry::Port& other) { return way[n.index(other.cells[0])] > 0; };
    if (std::ranges::any_of(ends.all(), joined)) {
      throw InputError(
          fmt::format("{}: the mask looks inverted, since its corners are fluid and a wall runs from side to side; {}",
                      c.chip.string(), remedy));
    }
  }
  if (border == 0) remarks.notes.push_back("The whole border is fluid. If the mask is inverted: " + remedy);
}

/// A margin in the channel's shade would join all its ends.
void crop_margin(Ink& ink, const std::string& name, Remarks& remarks) {
  const Extent n = ink.drawing.size;
  std::vector<std::uint8_t> fluid(n.count());
  std::ranges::transform(ink.drawing.grey, fluid.begin(), [&](float grey) { return grey >= ink.level ? 1 : 0; });
  const std::optional<geometry::Window> inner = geometry::inside_margin(n, fluid);
  if (!inner) return;
  geometry::Drawing cropped{inner->size, std::vector<float>(inner->size.count())};
  for (int y = 0; y < inner->size.y; ++y) {
    std::copy_n(&ink.drawing.grey[n.index(inner->origin + Cell{0, y})], inner->size.x,
                &cropped.grey[inner->size.index({0, y})]);
  }
  ink.drawing = std::move(cropped);
  remarks.warnings.push_back(fmt::format(
      "{}: the margin or frame round the middle {} \u00d7 {} pixels was cropped off; --dry-run shows the chip", name,
      inner->size.x, inner->size.y));
}

/// What is left of a margin on some sides only, or beside a window's bars, cannot be told from a channel.
void doubt_margin(const Ink& ink, const std::string& name, Remarks& remarks) {
  const Extent n = ink.drawing.size;
  const auto is_wall = [&](float grey) { return grey < ink.level; };
  const auto is_open = [&](int axis) {
    std::array<int, 2> walls{};
    for (Cell c; c[axis] < n[axis]; ++c[axis]) {
      Cell opposite = c;
      opposite[1 - axis] = n[1 - axis] - 1;
      walls[0] += is_wall(ink.drawing.grey[n.index(c)]) ? 1 : 0;
      walls[1] += is_wall(ink.drawing.grey[n.index(opposite)]) ? 1 : 0;
    }
    return 5 * std::min(walls[0], walls[1]) < n[axis];
  };
  if (is_open(0) && is_open(1) && 5 * std::ranges::count_if(ink.drawing.grey, is_wall) > 2 * n.count())
    remarks.warnings.push_back(name + ": fluid runs along the picture's sides; if that is a margin, crop it off");
}

Chip plane_of(const Grid& grid, std::vector<std::uint8_t> fluid, std::optional<double> depth, bool boxed_tightly) {
  geometry::Ports ports(grid, fluid);
  return {grid, grid.cells, std::move(fluid), std::move(ports), depth, boxed_tightly};
}

}  // namespace

Slabs cut_chip(const Communicator& all, Extent size, std::span<const std::int64_t> weights) {
  return {all, size, {.weights = weights, .thinnest = 2, .axis = 1}};
}

ChipFile::ChipFile(const MixerCase& c, const Device& device, Remarks& remarks)
    : case_(c), device_(device), bytes_(std::make_shared<std::string>(c.held.read(c.chip))) {
  const std::string name = c.chip.string();
  if (io::is_picture(*bytes_)) {
    read_mask(remarks);
    return;
  }
  io::refuse_foreign(*bytes_, name);
  if (!io::is_stl(*bytes_, name)) {
    throw InputError(fmt::format("{}: this is neither a picture nor an STL; give a {} file, or an STL", name,
                                 io::picture_format_names()));
  }
  read_stl(remarks);
}

void ChipFile::read_mask(Remarks& remarks) {
  const MixerCase& c = case_;
  const std::string name = c.chip.string();
  refuse(c.unit.has_value(), c, "unit", "a picture, which takes its size from the pixel");
  if (!c.pixel)
    throw InputError(fmt::format("{}: a picture has no size; give {}, such as 5um", name, c.place("pixel")));
  if (!c.depth)
    throw InputError(fmt::format("{}: a picture has no depth; give {}, such as 50um", name, c.place("depth")));
  Ink ink(io::decode_picture(*bytes_, name), c.threshold, c.invert, Ink::Subject::channel);
  if (std::ranges::min(ink.drawing.grey) < ink.level) {
    crop_margin(ink, name, remarks);
    doubt_margin(ink, name, remarks);
  } else {
    remarks.warnings.push_back(
        fmt::format("all of {} is channel; if it shows walls, set {}", name, c.place("threshold")));
  }
  pixels_ = ink.drawing.size, lightness_ = std::move(ink.drawing.grey);
  for (float& grey : lightness_) grey -= static_cast<float>(ink.level);
  bounds_ = {{}, *c.pixel * Vec3{1.0 * pixels_.x, 1.0 * pixels_.y}}, cell_ = c.cell.value_or(*c.pixel);
  remarks.notes.push_back(fmt::format("Channel: the pixels of {} that are {}", name, ink.words(false)));
  const std::array corners{Cell{}, Cell{pixels_.x - 1}, Cell{0, pixels_.y - 1}, Cell{pixels_.x - 1, pixels_.y - 1}};
  if (std::ranges::all_of(corners, [&](Cell corner) { return lightness_[pixels_.index(corner)] >= 0; }))
    require_right_way_round(sample_mask(*c.pixel), c, remarks);
}

void ChipFile::read_stl(Remarks& remarks) {
  const MixerCase& c = case_;
  const std::string name = c.chip.string();
  refuse(c.depth.has_value(), c, "depth", "an STL, which has its own");
  refuse(c.threshold.has_value(), c, "threshold", "an STL, which has no grey levels");
  refuse(c.invert, c, "invert", "an STL, whose inside is the channel");
  const std::vector<Triangle> triangles = read_triangles({name, bytes_, c.unit.value_or(1)}, true, name, remarks);
  shape_ = inverted(enclosed_by(triangles, name, remarks)), bounds_ = shape_->bounds();
  const Vec3 size = bounds_.size();
  if (!c.unit && largest(size) > 1) {
    throw InputError(
        fmt::format("{}: an STL has no unit, and in metres this one is {:.4g} m long; give {}, such as mm or um", name,
                    largest(size), c.place("unit")));
  }
  if (std::min({size.x, size.y, size.z}) <= 1e-9 * largest(size))
    throw InputError(name + ": this is flat; export the volume of the channel");
  if (c.unit ? largest(size) < 5e-5 || largest(size) > 1 : largest(size) > 0.2) {
    remarks.warnings.push_back(fmt::format("{} is {} long, which is unusual for a chip; check {}", name,
                                           report::format_length(largest(size)), c.place("unit")));
  }
  const CellChoice choice = choose_cell(triangles, bounds_, c.cell ? c.cell : c.pixel);
  cell_ = choice.cell;
  if (choice.moves_walls) {
    remarks.warnings.push_back(
        fmt::format("flat walls cut through cells of {}, so the pressure drop may be well off; give a {} "
                    "that divides the channel's depth and width",
                    report::format_length(cell_), c.place("cell")));
  }
}

Grid ChipFile::grid_of(double cell) const {
  Grid grid{{}, cell, {}, shape_ ? 3 : 2};
  Vec3 cells = Vec3::all(1);
  for (int a = 0; a < grid.dimensions; ++a) cells[a] = std::max(1.0, std::round(bounds_.size()[a] / cell));
  const double bytes_per_cell = 16.0 / (shape_ ? ranks(device_).size() : 1);
  if (cells.x * cells.y * cells.z >
      std::min(2e9, static_cast<double>(free_memory(Device{.communicator = device_.communicator})) / bytes_per_cell)) {
    throw InputError(fmt::format("{}: cells of {} make a grid of {}, which is too large; give a larger {}",
                                 case_.chip.string(), report::format_length(cell),
                                 report::format_cells(cells, grid.dimensions), case_.place("cell")));
  }
  for (int a = 0; a < grid.dimensions; ++a) {
    grid.cells[a] = static_cast<int>(cells[a]);
    grid.origin[a] = shape_ ? bounds_.center()[a] - cells[a] * cell / 2 : 0;
  }
  return grid;
}

Chip ChipFile::sample_mask(double cell) const {
  const Grid grid = grid_of(cell);
  const Extent n = grid.cells;
  const double ratio = cell * pixels_.x / bounds_.high.x;
  const auto locate = [&](int i, int axis) { return std::clamp((i + 0.5) * ratio - 0.5, 0.0, pixels_[axis] - 1.0); };
  const auto along_row = [&](double x, int row) {
    const int left = static_cast<int>(x);
    const double first = lightness_[pixels_.index({left, row})];
    return x == left ? first : first + (x - left) * (lightness_[pixels_.index({left + 1, row})] - first);
  };
  std::vector<std::uint8_t> fluid(n.count());
#pragma omp parallel for num_threads(device_.threads) schedule(static)
  for (int j = 0; j < n.y; ++j) {
    const double y = locate(j, 1);
    const int row = static_cast<int>(y);
    for (int i = 0; i < n.x; ++i) {
      const double x = locate(i, 0), lower = along_row(x, row);
      fluid[n.index({i, j})] = lower + (y == row ? 0 : (y - row) * (along_row(x, row + 1) - lower)) >= 0 ? 1 : 0;
    }
  }
  Chip chip = plane_of(grid, std::move(fluid), case_.depth, false);
  if (ratio > 1.001) chip.lost = find_lost(chip);
  return chip;
}

// A pixel is lost if no cell around it is of its kind. The tip of a wedge loses a few, which does no harm.
std::optional<Vec3> ChipFile::find_lost(const Chip& chip) const {
  constexpr std::size_t harmless_cells = 3;
  const Extent n = chip.grid.cells;
  const double pixel = bounds_.high.x / pixels_.x;
  std::set<std::int64_t> cells;
  for (std::int64_t i = 0; i < pixels_.count(); ++i) {
    const Vec3 p = pixel * (as_vector(pixels_.cell(i)) + Vec3{0.5, 0.5});
    const auto cell_at = [&](int dx, int dy) {
      return n.index({std::clamp(static_cast<int>(p.x / chip.grid.cell_size) + dx, 0, n.x - 1),
                      std::clamp(static_cast<int>(p.y / chip.grid.cell_size) + dy, 0, n.y - 1)});
    };
    bool kept = false;
    for (int k = 0; k < 9 && !kept; ++k)
      kept = (chip.fluid[cell_at(k % 3 - 1, k / 3 - 1)] != 0) == (lightness_[i] >= 0);
    if (!kept && cells.insert(cell_at(0, 0)).second && cells.size() > harmless_cells) return p;
  }
  return std::nullopt;
}

// A mask has no ports along z.
bool ChipFile::may_be_mask() const {
  const auto along_z = [](std::string_view port) {
    return trimmed(port).starts_with("front") || trimmed(port).starts_with("back");
  };
  const Vec3 size = bounds_.size();
  return size.z <= std::max(size.x, size.y) && std::ranges::none_of(case_.inlets, along_z) &&
         std::ranges::none_of(case_.outlets, along_z);
}

Chip ChipFile::sample_stl(double cell) const {
  const Communicator& all = ranks(device_);
  Grid grid = grid_of(cell);
  const Slabs slabs = cut_chip(all, grid.cells);
  const Extent n = slabs.size();
  geometry::Voxels voxels(grid, slabs, device_.threads);
  voxels.add(shape_, geometry::Walls::staircase);
  std::vector<std::uint8_t> fluid;
  fluid.reserve(n.count());
  for (std::int64_t i = 0; i < n.count(); ++i) fluid.push_back(voxels.solid(slabs.origin() + n.cell(i)) ? 0 : 1);
  const std::int64_t layer = std::int64_t{n.x} * n.y;
  if (!may_be_mask() || all.any(!std::equal(fluid.begin() + layer, fluid.end(), fluid.begin())))
    return {grid, slabs, std::move(fluid), {voxels, {}}, {}, true};
  // Every layer is the same, so this is a mask.
  fluid.resize(layer);
  grid.cells.z = 1, grid.origin.z = 0, grid.dimensions = 2;
  return plane_of(grid, all.joined(std::move(fluid)), bounds_.size().z, true);
}

Chip ChipFile::sample(double cell) const {
  Chip chip = shape_ ? sample_stl(cell) : sample_mask(cell);
  if (chip.slabs.ranks().any(std::ranges::max(chip.fluid) > 0)) return chip;
  throw InputError(fmt::format("{}: no cell of {} is fluid; {}", case_.chip.string(), report::format_length(cell),
                               shape_ ? "export the volume of the channel, or give a smaller " + case_.place("cell")
                                      : "draw the channel light on dark, or set " + case_.place("invert")));
}

}  // namespace tailrace::jobs
