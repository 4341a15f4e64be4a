#include "tailrace/flow/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"
#include "tailrace/flow/cut_finder.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::flow {
namespace {

template <class Lattice>
std::vector<Direction> directions() {
  std::vector<Direction> all(Lattice::q);
  for (int i = 0; i < Lattice::q; ++i) all[i] = Direction::of<Lattice>(i);
  return all;
}

Topology narrowed(Topology box, int axis, Band band) {
  const int layers = std::exchange(box.cells[axis], band.count), low = 2 * axis;
  box.periodic[axis] &= band.first == 0 && band.count == layers;
  box.slip[low] &= band.first == 0;
  box.slip[low + 1] &= band.first + band.count == layers;
  return box;
}

template <class Lattice>
class LinkBuilder {
  static constexpr int halo = Layout<Lattice>::halo;
  using RuleSet = std::array<LinkRule<double>, Lattice::q>;

 public:
  LinkBuilder(const geometry::Voxels& voxels, const CutFinder& finder, Band band)
      : voxels_(voxels), finder_(finder), n_(voxels.slabs().layers(band.count)) {
    links_.origin[voxels.slabs().axis()] = band.first;
    links_.layout = {narrowed(finder_.topology(), voxels.slabs().axis(), band)};
    links_.maker = finder_.rule_maker();
    links_.ports = static_cast<int>(finder_.ports().size());
    links_.contacts.resize(links_.maker.surfaces.size());
  }

  /// Threads examine a batch of rows, and one then numbers their rules, so the order is always the same.
  Links<Lattice> build() && {
    links_.cells.assign(links_.layout.stored_cells(), CellLinks::solid_cell());
    const std::int64_t rows = std::int64_t{n_.y} * n_.z, batch = std::max((1 << 20) / n_.x, 1);
    for (std::int64_t first = 0; first < rows; first += batch) {
      std::vector<std::vector<Found>> found(std::min(batch, rows - first));
#pragma omp parallel for num_threads(voxels_.threads()) schedule(dynamic, 8) if (n_.count() > 1 << 14)
      for (std::int64_t row = 0; row < std::ssize(found); ++row)
        found[row] = examine_row(n_.cell((first + row) * n_.x));
      for (std::vector<Found>& row : found) {
        for (Found& cell : row) adopt(cell);
      }
    }
    fill_halo_and_list_cuts();
    return std::move(links_);
  }

 private:
  struct Found {
    Cell cell;
    std::vector<Cut> cuts;
    RuleSet rules;
    std::size_t hash;
  };

  static std::string_view bytes(const LinkRule<double>* rules) {
    return {reinterpret_cast<const char*>(rules), sizeof(RuleSet)};
  }

  std::vector<Found> examine_row(Cell c) {
    std::vector<Found> found;
    CellLinks* row = &links_.cells[links_.layout.cell(c)];
    const Extent whole = voxels_.grid().cells;
    Cell at = stencil::resolve(c + links_.origin, whole, stencil::Edges::all(stencil::Edge::wrap));
    const bool on_side =
        at.y == 0 || at.y == whole.y - 1 || (Lattice::dimensions == 3 && (at.z == 0 || at.z == whole.z - 1));
    for (; c.x < n_.x; at.x = ++c.x) {
      if (voxels_.solid(at)) continue;
      row[c.x] = {};
      std::vector<Cut> cuts;
      if (on_side || c.x == 0 || c.x == n_.x - 1 || voxels_.near_wall(at)) finder_.find(at, cuts);
      if (cuts.empty()) continue;
      Found& cell = found.emplace_back(Found{c, std::move(cuts), {}, 0});
      links_.maker.make(cell.cuts, 0, 0, cell.rules);
      cell.hash = std::hash<std::string_view>{}(bytes(cell.rules.data()));
    }
    return found;
  }

  void adopt(Found& found) {
    Cuts all;
    bool driven = false;
    for (const Cut& cut : found.cuts) {
      all.add(cut.direction);
      std::vector<Contact>& contacts = links_.contacts[cut.surface];
      if (contacts.empty() || contacts.back().cell != found.cell) contacts.push_back({found.cell, {}});
      contacts.back().directions.add(cut.direction);
      const Boundary& boundary = links_.maker.surfaces[cut.surface].boundary;
      driven = driven || boundary.varies || boundary.adapts_for > 0;
    }
    const std::uint32_t set = driven ? append(found.rules, all) : share(found, all);
    links_.cells[links_.layout.cell(found.cell)] = CellLinks::cut_cell(all, set);
    if (driven) links_.driven.push_back({found.cell, set, std::move(found.cuts)});
  }

  std::uint32_t share(const Found& found, Cuts cuts) {
    const auto [entry, fresh] = sets_by_hash_.try_emplace(found.hash + cuts.bits, 0);
    const std::size_t set = entry->second;
    if (!fresh && links_.cuts[set].bits == cuts.bits &&
        bytes(&links_.rules[set * Lattice::q]) == bytes(found.rules.data())) {
      return entry->second;
    }
    return entry->second = append(found.rules, cuts);
  }

  std::uint32_t append(const RuleSet& rules, Cuts cuts) {
    if (links_.cuts.size() == CellLinks::most_rule_sets) {
      throw InputError("the walls touch more than 16 million cells; simplify the shape or lower the resolution");
    }
    if (const std::size_t held = links_.rules.capacity(); held == links_.rules.size() && held > 1 << 18) {
      require_room_for_walls({.communicator = &voxels_.slabs().ranks()},
                             2.0 * static_cast<double>(held) * sizeof(LinkRule<double>));
    }
    links_.rules.insert(links_.rules.end(), rules.begin(), rules.end());
    links_.cuts.push_back(cuts);
    return static_cast<std::uint32_t>(links_.cuts.size() - 1);
  }

  void fill_halo_and_list_cuts() {
    const Layout<Lattice>& layout = links_.layout;
    const int reach_x = layout.periodic[0] ? halo : 0;
    for (int z = 0; z < n_.z; ++z) {
      for (int y = -halo; y < n_.y + halo; ++y) {
        links_.row_starts.push_back(std::ssize(links_.cut_cells));
        if (!layout.periodic[1] && !stencil::in_range(y, n_.y)) continue;
        const CellLinks* original = &links_.cells[layout.cell({0, stencil::resolve(y, n_.y, stencil::Edge::wrap), z})];
        CellLinks* row = &links_.cells[layout.cell({0, y, z})];
        for (int x = -reach_x; x < n_.x + reach_x; ++x) {
          row[x] = original[stencil::resolve(x, n_.x, stencil::Edge::wrap)];
          if (row[x].any_cut()) links_.cut_cells.push_back({x, row[x], links_.cuts[row[x].rule_set()]});
        }
      }
    }
    links_.row_starts.push_back(std::ssize(links_.cut_cells));
  }

  const geometry::Voxels& voxels_;
  const CutFinder& finder_;
  Extent n_;
  Links<Lattice> links_;
  std::unordered_map<std::size_t, std::uint32_t> sets_by_hash_;
};

}  // namespace

void require_room_for_walls(const Device& where, double bytes) {
  const auto available = static_cast<double>(free_memory(where));
  if (bytes <= available) return;
  throw InputError(
      fmt::format("with so many cells on curved walls the flow needs {} more of memory, but {} has {} free; simplify "
                  "the shape or lower the resolution",
                  format_bytes(bytes), name(where), format_bytes(available)));
}

template <class Lattice>
std::vector<Links<Lattice>> find_links(const geometry::Voxels& voxels, const Settings& settings,
                                       std::span<const Band> bands) {
  const CutFinder finder(voxels, settings, directions<Lattice>());
  std::vector<Links<Lattice>> all;
  all.reserve(bands.size());
  for (const Band band : bands) all.push_back(LinkBuilder<Lattice>(voxels, finder, band).build());
  return all;
}

template std::vector<Links<D2Q9>> find_links(const geometry::Voxels&, const Settings&, std::span<const Band>);
template std::vector<Links<D3Q19>> find_links(const geometry::Voxels&, const Settings&, std::span<const Band>);
template std::vector<Links<D3Q27>> find_links(const geometry::Voxels&, const Settings&, std::span<const Band>);

}  // namespace tailrace::flow
