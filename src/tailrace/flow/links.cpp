#include "tailrace/flow/links.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <stdexcept>

#include "tailrace/base/error.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::flow {
namespace {

using Type = Boundary::Type;
using RuleSet = std::array<LinkRule<double>, CellLinks::link_bits>;

Layout layout_for(Extent cells, const PerSide<Boundary>& sides) {
  Layout layout{.cells = cells};
  for (int s = 0; s < side::count; ++s) {
    layout.slip[s] = sides[s].type == Type::slip;
    layout.periodic[s / 2] = sides[s].type == Type::periodic;
    if (layout.periodic[s / 2] != (sides[s ^ 1].type == Type::periodic)) {
      throw std::invalid_argument("a periodic side needs a periodic side opposite");
    }
  }
  return layout;
}

class LinkFinder {
 public:
  LinkFinder(const geometry::Voxels& voxels, const PerSide<Boundary>& sides) : voxels_(voxels), sides_(sides) {
    links_.layout = layout_for(voxels.grid().cells, sides);
    // One cell out, a slip side's mirror image and a body that runs on through a side are both the last cell again.
    const auto edge = [&](int axis) {
      return links_.layout.periodic[axis] ? stencil::Edge::wrap : stencil::Edge::clamp;
    };
    edges_ = {edge(0), edge(1)};
  }

  Links find() && {
    const Layout& layout = links_.layout;
    const Extent n = layout.cells;
    links_.cells.assign(layout.stored_cells(), CellLinks::solid_cell());
    for (int y = 0; y < n.y; ++y) {
      CellLinks* row = &links_.cells[layout.cell(0, y)];
      for (int x = 0; x < n.x; ++x) {
        const bool on_side = x == 0 || y == 0 || x == n.x - 1 || y == n.y - 1;
        row[x] = on_side || voxels_.near_wall({x, y}) ? examine({x, y}) : CellLinks{};
      }
    }
    fill_halo_and_list_cuts();
    return std::move(links_);
  }

 private:
  struct Cut {
    int surface;
    LinkRule<double> rule;
  };

  /// The side that cuts a link which ends at `end`. At a corner a wall wins.
  [[nodiscard]] std::optional<int> cutting_side(Cell end) const {
    const Extent n = links_.layout.cells;
    const PerSide<bool> crossed{end.x < 0, end.x >= n.x, end.y < 0, end.y >= n.y};
    std::optional<int> found;
    for (int s = 0; s < side::count; ++s) {
      const Type type = sides_[s].type;
      if (crossed[s] && type != Type::slip && type != Type::periodic && (!found || type == Type::wall)) found = s;
    }
    return found;
  }

  [[nodiscard]] std::optional<Cut> cut(Cell c, int direction) const {
    const Cell step = D2Q9::step(direction);
    const Cell neighbor = stencil::resolve(c + step, links_.layout.cells, edges_);
    if (const auto hit = voxels_.wall(c, step, neighbor)) return Cut{side::count + hit->body, wall_rule(hit->distance)};
    const std::optional<int> s = cutting_side(c + step);
    if (!s) return std::nullopt;
    constexpr PerSide<Vec2> normals{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
    const Vec2 crossing{c.x + 0.5 + 0.5 * step.x, c.y + 0.5 + 0.5 * step.y};
    return Cut{*s, side_rule(sides_[*s].type, direction, sides_[*s].velocity(crossing), normals[*s])};
  }

  CellLinks examine(Cell c) {
    if (voxels_.solid(c)) return CellLinks::solid_cell();
    RuleSet rules{};
    std::uint32_t cuts = 0;
    std::map<int, std::uint32_t> directions_by_surface;
    for (int i = 1; i < D2Q9::q; ++i) {
      if (const std::optional<Cut> found = cut(c, i)) {
        cuts |= CellLinks::bit(i);
        rules[i - 1] = found->rule;
        directions_by_surface[found->surface] |= CellLinks::bit(i);
      }
    }
    for (const auto& [surface, directions] : directions_by_surface) links_.contacts.push_back({c, surface, directions});
    return cuts == 0 ? CellLinks{} : CellLinks::fluid_cell(cuts, share(rules));
  }

  std::uint32_t share(const RuleSet& rules) {
    const auto next = static_cast<std::uint32_t>(rule_sets_.size());
    if (next == CellLinks::most_rule_sets) {
      throw InputError("the walls touch more than 16 million cells; simplify the shape or lower the resolution");
    }
    const auto [entry, fresh] = rule_sets_.try_emplace(std::bit_cast<Key>(rules), next);
    if (fresh) links_.rules.insert(links_.rules.end(), rules.begin(), rules.end());
    return entry->second;
  }

  void fill_halo_and_list_cuts() {
    const Layout& layout = links_.layout;
    const Extent n = layout.cells;
    const int reach_x = layout.periodic[0] ? Layout::halo : 0;
    for (int y = -Layout::halo; y < n.y + Layout::halo; ++y) {
      links_.row_starts.push_back(std::ssize(links_.cut_cells));
      if (!layout.periodic[1] && !stencil::in_range(y, n.y)) continue;
      const CellLinks* original = &links_.cells[layout.cell(0, stencil::resolve(y, n.y, edges_.y))];
      CellLinks* row = &links_.cells[layout.cell(0, y)];
      for (int x = -reach_x; x < n.x + reach_x; ++x) {
        row[x] = original[stencil::resolve(x, n.x, edges_.x)];
        if (row[x].any_cut()) links_.cut_cells.push_back({x, row[x]});
      }
    }
    links_.row_starts.push_back(std::ssize(links_.cut_cells));
  }

  using Key = std::array<double, sizeof(RuleSet) / sizeof(double)>;

  const geometry::Voxels& voxels_;
  const PerSide<Boundary>& sides_;
  stencil::Edges edges_;
  Links links_;
  std::map<Key, std::uint32_t> rule_sets_;
};

}  // namespace

Links find_links(const geometry::Voxels& voxels, const PerSide<Boundary>& sides) {
  return LinkFinder(voxels, sides).find();
}

}  // namespace tailrace::flow
