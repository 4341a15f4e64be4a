#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::geometry {

/// Finds the items whose boxes meet a box or a segment: a bounding volume hierarchy, split at medians.
template <class Item>
class BoxTree {
 public:
  template <class BoxOf>
  BoxTree(std::vector<Item> items, BoxOf box_of) {
    std::vector<Entry> entries(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) entries[i] = {box_of(items[i]), i};
    if (entries.empty()) return;
    build(entries, 0, entries.size());
    items_.reserve(items.size());
    for (const Entry& entry : entries) items_.push_back(items[entry.item]);
    // Rounding must not let a segment slip past a box that has no thickness.
    bounds_ = nodes_[0].box;
    for (Node& node : nodes_) node.box = node.box.grown(1e-10 * norm(bounds_.size()));
  }

  [[nodiscard]] const Box3& bounds() const { return bounds_; }

  /// Whether `test` holds for any item near `box`.
  template <class Test>
  [[nodiscard]] bool any_near(const Box3& box, Test test) const {
    return search([&](const Box3& other) { return other.overlaps(box); }, test);
  }

  /// Visits every item that the segment may meet.
  template <class Visit>
  void along(Vec3 from, Vec3 to, Visit visit) const {
    const Box3 span{lower(from, to), upper(from, to)};
    const Vec3 step = to - from, reach = span.size();
    // The separating axes of a box and a line.
    const auto meets = [&](const Box3& box) {
      if (!box.overlaps(span)) return false;
      const Vec3 gap = cross(step, 2 * (box.center() - from)), size = box.size();
      return std::abs(gap.x) <= size.y * reach.z + size.z * reach.y &&
             std::abs(gap.y) <= size.z * reach.x + size.x * reach.z &&
             std::abs(gap.z) <= size.x * reach.y + size.y * reach.x;
    };
    static_cast<void>(search(meets, [&](const Item& item) {
      visit(item);
      return false;
    }));
  }

 private:
  struct Entry {
    Box3 box;
    std::size_t item;
  };
  /// A node's children follow it; `after` is the first node that is not among its descendants.
  struct Node {
    Box3 box;
    std::size_t begin, end, after;
  };

  void build(std::vector<Entry>& entries, std::size_t begin, std::size_t end) {
    constexpr std::size_t leaf_items = 4;
    Box3 all, centers;
    for (std::size_t i = begin; i < end; ++i) {
      all.include(entries[i].box.low);
      all.include(entries[i].box.high);
      centers.include(entries[i].box.center());
    }
    const std::size_t index = nodes_.size();
    nodes_.push_back({all, begin, end, 0});
    if (end - begin > leaf_items) {
      int axis = 0;
      while (centers.size()[axis] < largest(centers.size())) ++axis;
      const std::size_t middle = (begin + end) / 2;
      std::nth_element(entries.data() + begin, entries.data() + middle, entries.data() + end,
                       [&](const Entry& a, const Entry& b) { return a.box.center()[axis] < b.box.center()[axis]; });
      nodes_[index].end = begin;
      build(entries, begin, middle);
      build(entries, middle, end);
    }
    nodes_[index].after = nodes_.size();
  }

  template <class Meets, class Test>
  [[nodiscard]] bool search(Meets meets, Test test) const {
    for (std::size_t index = 0; index < nodes_.size();) {
      const Node& node = nodes_[index];
      if (!meets(node.box)) {
        index = node.after;
        continue;
      }
      if (std::any_of(items_.data() + node.begin, items_.data() + node.end, test)) return true;
      ++index;
    }
    return false;
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
  Box3 bounds_;
};

}  // namespace tailrace::geometry
