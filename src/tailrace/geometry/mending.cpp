#include "tailrace/geometry/mending.hpp"

#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "tailrace/geometry/box_tree.hpp"
#include "tailrace/geometry/polyhedron.hpp"

namespace tailrace::geometry {
namespace {

using Index = std::size_t;

class Groups {
 public:
  explicit Groups(Index count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0); }
  Index root(Index i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }
  void join(Index a, Index b) { parent_[root(a)] = root(b); }

 private:
  std::vector<Index> parent_;
};

/// One side of a triangle; `sense` is 1 if it runs from `low` to `high`.
struct Edge {
  Index low, high, face;
  int sense;
};

struct Mesh {
  std::vector<Vec3> points;
  std::vector<std::array<Index, 3>> faces;

  explicit Mesh(const std::vector<Triangle>& triangles) : faces(triangles.size()) {
    std::vector<Index> order(3 * triangles.size());
    std::iota(order.begin(), order.end(), 0);
    const auto corner = [&](Index i) { return triangles[i / 3][i % 3]; };
    std::ranges::sort(order, {}, [&](Index i) { return std::tuple(corner(i).x, corner(i).y, corner(i).z); });
    for (const Index i : order) {
      if (points.empty() || points.back() != corner(i)) points.push_back(corner(i));
      faces[i / 3][i % 3] = points.size() - 1;
    }
  }

  [[nodiscard]] Triangle triangle(Index face) const {
    return {points[faces[face][0]], points[faces[face][1]], points[faces[face][2]]};
  }
  void flip(Index face) { std::swap(faces[face][0], faces[face][1]); }

  /// Calls `visit` with all the sides that lie on each edge.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    std::vector<Edge> all;
    for (Index face = 0; face < faces.size(); ++face) {
      const auto [a, b, c] = faces[face];
      if (a == b || b == c || c == a) continue;
      for (const auto& [from, to] : {std::pair{a, b}, {b, c}, {c, a}})
        all.push_back({std::min(from, to), std::max(from, to), face, from < to ? 1 : -1});
    }
    std::ranges::sort(all, {}, [](const Edge& e) { return std::tuple(e.low, e.high, e.face); });
    for (Index begin = 0, end = 0; begin < all.size(); begin = end) {
      while (end < all.size() && all[end].low == all[begin].low && all[end].high == all[begin].high) ++end;
      visit(std::span(all).subspan(begin, end - begin));
    }
  }

  /// Those that triangles run along more often one way than the other; `sense` is by how much.
  [[nodiscard]] std::vector<Edge> loose_edges() const {
    std::vector<Edge> loose;
    for_each_edge([&](std::span<const Edge> sides) {
      Edge sum = sides[0];
      for (const Edge& side : sides.subspan(1)) sum.sense += side.sense;
      if (sum.sense != 0) loose.push_back(sum);
    });
    return loose;
  }

  /// Joins the ends of `edges` that lie within `reach` of each other, and within a `share` of the edges' own lengths.
  [[nodiscard]] Groups neighbors_among(const std::vector<Edge>& edges, double reach, double share) const {
    std::vector<double> reaches(points.size(), reach);
    std::vector<Index> ends;
    for (const Edge& edge : edges) {
      for (const Index end : {edge.low, edge.high}) {
        ends.push_back(end);
        reaches[end] = std::min(reaches[end], share * norm(points[edge.high] - points[edge.low]));
      }
    }
    std::ranges::sort(ends);
    ends.erase(std::ranges::unique(ends).begin(), ends.end());
    Groups groups(points.size());
    const BoxTree<Index> tree(ends, [&](Index i) { return Box3{points[i], points[i]}; });
    // Of a crowd in one spot, such as the tips of a fan, one searches for all.
    std::vector<bool> spoken_for(points.size());
    for (const Index i : ends) {
      if (spoken_for[i]) continue;
      static_cast<void>(tree.any_near(Box3{points[i], points[i]}.grown(reaches[i]), [&](Index j) {
        const double gap = norm(points[j] - points[i]);
        if (gap > std::min(reaches[i], reaches[j])) return false;
        groups.join(j, i);
        if (gap + reaches[j] <= 1.1 * reaches[i]) spoken_for[j] = true;
        return false;
      }));
    }
    return groups;
  }
};

/// Triangles that hang together by edges which no third one shares.
struct Shell {
  std::vector<Index> faces;
  bool closed = true;
  Box3 box;
  double volume = 0;
};

/// Turns each shell's triangles the way that most of them face.
std::vector<Shell> make_consistent(Mesh& mesh) {
  std::vector<std::vector<std::pair<Index, bool>>> neighbors(
      mesh.faces.size());  // and whether each faces the other way
  mesh.for_each_edge([&](std::span<const Edge> sides) {
    for (Index k = 0; k < 2 && sides.size() == 2; ++k)
      neighbors[sides[k].face].emplace_back(sides[1 - k].face, sides[0].sense == sides[1].sense);
  });
  std::vector<Shell> shells;
  std::vector<int> facing(mesh.faces.size());
  for (Index seed = 0; seed < facing.size(); ++seed) {
    if (facing[seed] != 0) continue;
    Shell& shell = shells.emplace_back();
    shell.faces = {seed};
    std::int64_t votes = facing[seed] = 1;
    for (Index next = 0; next < shell.faces.size(); ++next) {
      const Index face = shell.faces[next];
      shell.closed = shell.closed && neighbors[face].size() == 3;
      for (const auto& [other, against] : neighbors[face]) {
        if (facing[other] != 0) continue;
        votes += facing[other] = against ? -facing[face] : facing[face];
        shell.faces.push_back(other);
      }
    }
    const Vec3 hub = mesh.triangle(seed)[0];
    for (const Index face : shell.faces) {
      if ((facing[face] < 0) != (votes < 0)) mesh.flip(face);
      const Triangle t = mesh.triangle(face);
      for (const Vec3 corner : t) shell.box.include(corner);
      shell.volume += dot(t[0] - hub, cross(t[1] - hub, t[2] - hub));
    }
  }
  return shells;
}

/// A closed shell that faces against the largest is a cavity if another surrounds it, and else a body that is inside
/// out.
void turn_outwards(Mesh& mesh, const std::vector<Shell>& shells) {
  const double outwards =
      std::ranges::max_element(shells, {}, [](const Shell& s) { return std::abs(s.volume); })->volume;
  std::vector<Box3> bodies;
  for (const Shell& shell : shells) {
    if (shell.volume * outwards > 0) bodies.push_back(shell.box);
  }
  const BoxTree<Box3> tree(std::move(bodies), [](const Box3& box) { return box; });
  for (const Shell& shell : shells) {
    if (!shell.closed || shell.volume * outwards >= 0) continue;
    const auto surrounds = [&](const Box3& box) { return box.contains(shell.box.low) && box.contains(shell.box.high); };
    if (tree.any_near({shell.box.low, shell.box.low}, surrounds)) continue;
    for (const Index face : shell.faces) mesh.flip(face);
  }
}

/// Rims that nearly touch share a hub, so that the fans on the two sides of a crack cancel.
void span_holes(const Mesh& mesh, const std::vector<Edge>& loose, double crack, Mended& mended) {
  Groups groups = mesh.neighbors_among(loose, crack, 10);
  for (const Edge& edge : loose) groups.join(edge.low, edge.high);
  std::map<Index, std::vector<Edge>> rims;
  for (const Edge& edge : loose) rims[groups.root(edge.low)].push_back(edge);
  const std::vector<Vec3>& points = mesh.points;
  for (const auto& [root, rim] : rims) {
    // Summing offsets keeps the hub of a flat, upright hole exactly in its plane.
    Vec3 sum;
    for (const Edge& edge : rim) sum += (points[edge.low] - points[root]) + (points[edge.high] - points[root]);
    const Vec3 hub = points[root] + sum / (2.0 * static_cast<double>(rim.size()));
    for (const auto& [low, high, face, sense] : rim) {
      const Triangle patch{points[sense > 0 ? high : low], points[sense > 0 ? low : high], hub};
      mended.patches.insert(mended.patches.end(), std::abs(sense), patch);
    }
  }
  mended.holes = rims.size();
  mended.open_edges = loose.size();
}

}  // namespace

Mended mend(const std::vector<Triangle>& triangles) {
  const double crack = 2e-3 * norm(bounds(triangles).size());
  Mesh mesh(triangles);
  Groups same = mesh.neighbors_among(mesh.loose_edges(), crack, 0.1);
  for (std::array<Index, 3>& face : mesh.faces) face = {same.root(face[0]), same.root(face[1]), same.root(face[2])};
  turn_outwards(mesh, make_consistent(mesh));

  Mended mended;
  std::vector<Edge> loose = mesh.loose_edges();
  mended.oriented = std::erase_if(loose, [](const Edge& e) { return e.sense % 2 == 0; }) == 0;
  span_holes(mesh, loose, crack, mended);
  for (Index face = 0; face < mesh.faces.size(); ++face) mended.triangles.push_back(mesh.triangle(face));
  return mended;
}

}  // namespace tailrace::geometry
