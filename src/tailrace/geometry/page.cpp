#include "tailrace/geometry/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <vector>

namespace tailrace::geometry {
namespace {

constexpr int no_patch = -1;

Vec2 point_of(Cell c) { return {1.0 * c.x, 1.0 * c.y}; }
double longer(const Box2& box) { return 1 + std::max(box.size().x, box.size().y); }

Window window_of(const Box2& box) {
  return {{static_cast<int>(box.low.x), static_cast<int>(box.low.y)},
          {static_cast<int>(box.size().x) + 1, static_cast<int>(box.size().y) + 1}};
}

/// Of the pixels along a window's sides.
template <class Test>
double share_of_edge(Window window, Test test) {
  const Extent n = window.size;
  const auto counts = [&](int x, int y) { return test(window.origin + Cell{x, y}) ? 1 : 0; };
  double count = 0;
  for (int x = 0; x < n.x; ++x) count += counts(x, 0) + counts(x, n.y - 1);
  for (int y = 0; y < n.y; ++y) count += counts(0, y) + counts(n.x - 1, y);
  return count / (2.0 * (n.x + n.y));
}

/// Pixels that hang together, and are all paper or all not.
struct Patch {
  bool paper;
  int parent;                   ///< the patch that encloses it
  std::array<Cell, 4> corners;  ///< its farthest pixels along the diagonals, anticlockwise
  Box2 box = {};
  double area = 0, enclosed = 0;
  float darkest = 255;
  bool holds_drawing = false;

  void include(Cell c, float grey) {
    static constexpr std::array<Cell, 4> diagonals{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
    for (int k = 0; k < 4; ++k) {
      if ((c.x - corners[k].x) * diagonals[k].x + (c.y - corners[k].y) * diagonals[k].y > 0) corners[k] = c;
    }
    box.include(point_of(c)), ++area, darkest = std::min(darkest, grey);
  }

  [[nodiscard]] double whole() const { return area + enclosed; }

  /// A photographed sheet may be somewhat turned, and seen at a slant.
  [[nodiscard]] bool is_page() const {
    const double between =
        cross(point_of(corners[2]) - point_of(corners[0]), point_of(corners[3]) - point_of(corners[1])) / 2;
    return holds_drawing && area > 0.25 * whole() && std::abs(whole() / between - 1.01) < 0.06 &&
           whole() > 0.65 * box.size().x * box.size().y;
  }
};

/// Each patch comes after the one that encloses it. Ink holds together at corners, and paper does not.
struct Patches {
  std::vector<Patch> all;
  std::vector<int> labels;

  Patches(const Drawing& drawing, double paper_from) : labels(drawing.grey.size(), no_patch) {
    for (std::int64_t i = 0; i < drawing.size.count(); ++i) {
      if (labels[i] == no_patch) add(drawing, paper_from, drawing.size.cell(i));
    }
  }

  void add(const Drawing& drawing, double paper_from, Cell start) {
    static constexpr std::array<Cell, 8> steps{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
    const Extent n = drawing.size;
    const int label = labels[n.index(start)] = static_cast<int>(all.size());
    Patch patch{drawing.grey[n.index(start)] >= paper_from,
                start.y > 0 ? labels[n.index(start) - n.x] : no_patch,
                {start, start, start, start}};
    for (front_.push_back(start); !front_.empty(); front_.pop_front()) {
      patch.include(front_.front(), drawing.grey[n.index(front_.front())]);
      for (const Cell step : std::span(steps).first(patch.paper ? 4 : 8)) {
        const Cell next = front_.front() + step;
        if (!n.contains(next)) {
          patch.parent = no_patch;
        } else if (labels[n.index(next)] == no_patch && (drawing.grey[n.index(next)] >= paper_from) == patch.paper) {
          labels[n.index(next)] = label;
          front_.push_back(next);
        }
      }
    }
    all.push_back(patch);
  }

 private:
  std::deque<Cell> front_;
};

/// The level that a tenth of the paper exceeds, and how far below it the paper goes: hardly at all on a screen.
std::array<float, 2> paper_levels(const Drawing& drawing, double level) {
  std::array<double, 256> counts{};
  double paper = 0;
  for (const float grey : drawing.grey) {
    if (grey >= level) ++counts[static_cast<int>(grey)], ++paper;
  }
  int bright = 255;
  while (bright > 0 && counts[bright] == 0) --bright;
  const int brightest = bright;
  double above = counts[bright];
  while (above < 0.1 * paper) above += counts[--bright];
  return {static_cast<float>(bright), bright == brightest ? 10.0F : 24.0F};
}

int find_page(std::vector<Patch>& patches, double level, double least_area) {
  int page = no_patch;
  for (int i = static_cast<int>(patches.size()) - 1; i >= 0; --i) {
    const Patch& patch = patches[i];
    if (patch.paper && patch.whole() >= least_area && patch.is_page() &&
        (page == no_patch || patch.whole() < patches[page].whole()))
      page = i;
    if (patch.parent == no_patch) continue;
    Patch& parent = patches[patch.parent];
    parent.enclosed += patch.whole();
    if (patch.darkest < level && longer(patch.box) >= longer(parent.box) / 20) parent.holds_drawing = true;
  }
  return page;
}

}  // namespace

std::optional<Window> clear_around_page(Drawing& drawing, double level) {
  const auto [paper, leeway] = paper_levels(drawing, level);
  Patches patches(drawing, std::max<double>(paper - leeway, level));
  const int page = find_page(patches.all, level, 0.2 * static_cast<double>(drawing.size.count()));
  if (page == no_patch) return std::nullopt;

  std::vector<bool> within(patches.all.size());
  Box2 outside;
  float darkest = 255;
  for (int i = 0; i < std::ssize(patches.all); ++i) {
    const Patch& patch = patches.all[i];
    within[i] = i == page || (patch.parent != no_patch && within[patch.parent]);
    if (within[i] || patch.paper) continue;
    darkest = std::min(darkest, patch.darkest);
    if (longer(patch.box) > longer(outside)) outside = patch.box;
  }
  const Box2& box = patches.all[page].box;
  if (darkest >= level || (outside.size().x < 0.9 * box.size().x && outside.size().y < 0.9 * box.size().y))
    return std::nullopt;
  for (std::size_t i = 0; i < drawing.grey.size(); ++i) {
    if (!within[patches.labels[i]]) drawing.grey[i] = paper;
  }
  return window_of(box);
}

bool has_dark_border(const Drawing& drawing, double level, double share) {
  return share_of_edge({{}, drawing.size}, [&](Cell c) { return drawing.grey[drawing.size.index(c)] < level; }) >=
         share;
}

std::optional<Window> inside_margin(Extent size, std::span<const std::uint8_t> open) {
  constexpr int narrowest = 48;  // the steps of a smaller disc pass for straight sides
  const auto is_closed = [&](Cell c) { return open[size.index(c)] == 0; };
  if (share_of_edge({{}, size}, is_closed) > 0) return std::nullopt;
  Box2 box;
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      if (is_closed({x, y})) box.include(point_of({x, y}));
    }
  }
  if (std::min(box.size().x, box.size().y) < narrowest) return std::nullopt;
  // An edge that is closed all along is that of a plain block.
  const double closed = share_of_edge(window_of(box), is_closed);
  return closed > 0.5 && closed < 0.999 ? std::optional(window_of(box)) : std::nullopt;
}

}  // namespace tailrace::geometry
