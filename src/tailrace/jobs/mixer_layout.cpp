#include "tailrace/jobs/mixer_layout.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "tailrace/jobs/mixer_paths.hpp"
#include "tailrace/report/mixer_summary.hpp"

namespace tailrace::jobs {
namespace {

using channels::Passages;

/// The fluid cells at each y.
std::vector<std::int64_t> fluid_of_layers(const Chip& chip) {
  const Extent n = chip.slabs.size();
  std::vector<std::int64_t> counts(chip.grid.cells.y);
  for (std::int64_t first = 0; first < n.count(); first += n.x)
    counts[chip.slabs.begin() + n.cell(first).y] += std::ranges::count(std::span(chip.fluid).subspan(first, n.x), 1);
  chip.slabs.ranks().add_up(std::span(counts));
  return counts;
}

}  // namespace

ChipLayout::ChipLayout(Chip chip, const MixerPlan& plan)
    : chip_(std::move(chip)), roles_(ports().size(), Role::open), inlets_(ports().size()) {
  const MixerCase& c = plan.given;
  if (const std::optional<Vec3> at = chip_.lost) {
    warnings_.push_back(
        fmt::format("cells of {} miss a thinner wall or channel, as at x = {}, y = {}; give a smaller {}",
                    report::format_length(chip_.grid.cell_size), report::format_length(at->x),
                    report::format_length(at->y), c.place("cell")));
  }
  if (ports().empty()) {
    throw InputError(
        fmt::format("{}: no channel reaches a side, so there is no inlet and no outlet; crop the mask so that "
                    "their ends are cut",
                    c.chip.string()));
  }
  const auto claim = [&](const std::string& name, const char* key, Role role) {
    const std::size_t port = find(name, c.place(key));
    if (roles_[port] != Role::open)
      throw InputError(fmt::format("{}: {} is named twice; leave one out", c.place(key), name));
    roles_[port] = role;
    return port;
  };
  for (const MixerInlet& inlet : plan.inlets) {
    const bool closed = !inlet.by_pressure && inlet.value == 0;
    inlets_[claim(inlet.port, "inlet", closed ? Role::wall : Role::inlet)] = closed ? nullptr : &inlet;
  }
  for (const std::string& name : c.outlets) claim(name, "outlet", Role::outlet);
  if (plan.inlets.empty()) return;
  if (std::ranges::max(plan.inlets, {}, &MixerInlet::value).value == 0)
    throw InputError(c.place("inlet") + ": nothing flows; give an inlet a rate or a pressure above zero");

  const std::vector<int> distances = distances_from_all(Role::inlet);
  if (c.outlets.empty()) choose_outlets(distances);
  std::ranges::replace(roles_, Role::open, Role::wall);
  if (std::ranges::count(roles_, Role::outlet) == 0) {
    throw InputError(
        fmt::format("{}: there is no outlet, since the ports are {}; let the channel's end reach a side, or name "
                    "a port as {}",
                    c.chip.string(), list(), c.place("outlet")));
  }
  drop_dead_fluid(c, distances);
}

std::string ChipLayout::list() const {
  constexpr std::size_t most = 24;
  std::vector<std::string> items;
  for (std::size_t i = 0; i < std::min(ports().size(), most); ++i) {
    const auto cells = static_cast<double>(ports()[i].cells.size());
    items.push_back(
        fmt::format("{} ({}{})", ports()[i].name,
                    roles_[i] == Role::open ? "" : fmt::format("{}, ", role_names[static_cast<int>(roles_[i])]),
                    report::format_length(chip_.grid.cell_size * (chip_.depth ? cells : std::sqrt(cells)))));
  }
  if (ports().size() > most) items.push_back(fmt::format("and {} more", ports().size() - most));
  return fmt::format("{}", fmt::join(items, ", "));
}

std::size_t ChipLayout::find(const std::string& name, const std::string& place) const {
  const auto port = std::ranges::find(ports(), name, &geometry::Port::name);
  if (port != ports().end()) return port - ports().begin();
  throw InputError(
      fmt::format("{}: there is no port \"{}\"; the ports are {}, and --dry-run draws them", place, name, list()));
}

std::vector<int> ChipLayout::distances_from_all(Role role) const {
  std::vector<Cell> seeds;
  for (std::size_t i = 0; i < ports().size(); ++i) {
    if (roles_[i] == role) std::ranges::copy(ports()[i].cells, std::back_inserter(seeds));
  }
  return distances_from(chip_.slabs, chip_.fluid, seeds);
}

bool ChipLayout::adjoin(std::size_t a, std::size_t b) const {
  const int side = ports()[b].side;
  return ports()[a].side / 2 != side / 2 && std::ranges::any_of(ports()[a].cells, [&](Cell c) {
           return !chip_.grid.cells.contains(c + side::outward(side)) && std::cmp_equal(chip_.ports.at(side, c), b);
         });
}

std::pair<int, int> ChipLayout::reach(std::size_t port, std::span<const int> distances) const {
  std::pair range{std::numeric_limits<int>::max(), -1};
  for (const Cell c : ports()[port].cells) {
    if (!chip_.slabs.owns(c)) continue;
    const int distance = distances[place_in(chip_.slabs, c)];
    range = {std::min(range.first, distance), std::max(range.second, distance)};
  }
  return {chip_.slabs.ranks().least(range.first), chip_.slabs.ranks().most(range.second)};
}

// The channel goes on if, without turning back towards the inlets, it gets well beyond the port.
bool ChipLayout::is_passed(std::size_t port, std::span<const int> distances) const {
  const auto [nearest, furthest] = reach(port, distances);
  return leads_beyond(chip_.slabs, distances, ports()[port].cells, std::max(nearest, 0), furthest + 2);
}

// Behind such a face the fluid widens on all sides.
bool ChipLayout::is_grazed(std::size_t port) const {
  const Extent n = chip_.grid.cells;
  const int side = ports()[port].side;
  int edges = 0, widening = 0;
  for (const Cell c : ports()[port].cells) {
    for (int way = 0; way < 2 * chip_.grid.dimensions; ++way) {
      const Cell beside = c + side::outward(way), behind = beside + side::outward(side ^ 1) + side::outward(side ^ 1);
      if (way / 2 == side / 2 || !n.contains(behind) || chip_.ports.at(side, beside) >= 0) continue;
      ++edges, widening += chip_.slabs.owns(behind) ? chip_.fluid[place_in(chip_.slabs, behind)] : 0;
    }
  }
  return 3 * chip_.slabs.ranks().total(widening) > 2 * edges;
}

// A side along which the channel runs meets its inlet at a corner, or is passed by, or meets a face that lies more
// squarely across the way. A round wall that only grazes a side gives way to a flat face.
void ChipLayout::choose_outlets(std::span<const int> distances) {
  const auto slant = [&](std::size_t port) {
    const auto [nearest, furthest] = reach(port, distances);
    return furthest - nearest;
  };
  const auto gives_way = [&](std::size_t port, std::size_t other) {
    if (chip_.boxed_tightly && is_grazed(port) != is_grazed(other)) return is_grazed(port);
    return slant(port) > (chip_.boxed_tightly ? 1 : 4) * slant(other) + 2;
  };
  for (std::size_t i = 0; i < ports().size(); ++i) {
    if (roles_[i] != Role::open) continue;
    bool wall = chip_.boxed_tightly && is_passed(i, distances);
    for (std::size_t j = 0; j < ports().size() && !wall; ++j)
      wall = adjoin(i, j) && (roles_[j] == Role::inlet || gives_way(i, j));
    roles_[i] = wall ? Role::wall : Role::outlet;
  }
}

void ChipLayout::drop_dead_fluid(const MixerCase& c, std::span<const int> distances) {
  const std::vector<int> to_outlet = distances_from_all(Role::outlet);
  for (std::size_t i = 0; i < ports().size(); ++i) {
    if (roles_[i] == Role::inlet && reach(i, to_outlet).second < 0) {
      throw InputError(
          fmt::format("{}: no path leads from {} to an outlet; look for a gap in the channel of {} with --dry-run "
                      "and no inlet{}",
                      c.place("inlet"), ports()[i].name, c.chip.string(),
                      chip_.boxed_tightly ? "" : ", and see whether it needs " + c.place("invert")));
    }
    if (roles_[i] != Role::outlet || reach(i, distances).second >= 0) continue;
    roles_[i] = Role::wall;
    warnings_.push_back(fmt::format("no inlet leads to {}, so its channel is left out", ports()[i].name));
  }
  for (std::size_t i = 0; i < distances.size(); ++i) chip_.fluid[i] = distances[i] >= 0 && to_outlet[i] >= 0 ? 1 : 0;
}

std::unique_ptr<Passages> ChipLayout::passages(const Device& device, int layers) const {
  Grid grid = chip_.grid;
  if (layers > 0) grid.cells.z = layers, grid.dimensions = 3;
  const Slabs slabs = cut_chip(ranks(device), grid.cells, fluid_of_layers(chip_));
  const std::vector<std::uint8_t> own = chip_.slabs.fetch<std::uint8_t>(chip_.fluid, slabs.begin(), slabs.end());
  std::vector<std::uint8_t> fluid;
  fluid.reserve(slabs.size().count());
  for (int layer = 0; layer < std::max(layers, 1); ++layer) fluid.insert(fluid.end(), own.begin(), own.end());
  const auto survey = [&](Cell c, int side, bool fluid_beyond) {
    if (fluid_beyond) return Passages::through;
    if (side >= 2 * chip_.grid.dimensions || grid.cells.contains(c + side::outward(side))) return Passages::wall;
    const int port = chip_.ports.at(side, {c.x, c.y, layers > 0 ? 0 : c.z});
    return roles_[port] == Role::inlet || roles_[port] == Role::outlet ? port : Passages::wall;
  };
  return std::make_unique<Passages>(device, grid, slabs, fluid, PerAxis<bool>{}, survey);
}

}  // namespace tailrace::jobs
