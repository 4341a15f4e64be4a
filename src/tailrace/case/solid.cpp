#include "tailrace/case/solid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/base/spelling.hpp"
#include "tailrace/case/drawing.hpp"
#include "tailrace/error.hpp"
#include "tailrace/geometry/polyhedron.hpp"
#include "tailrace/io/airfoil.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace {
namespace {

using geometry::Motion;

class Builder {
 public:
  Builder(Solid& solid, int dimensions, Remarks& remarks) : solid_(solid), dimensions_(dimensions), remarks_(remarks) {}

  void operator()(const Solid::Sphere& sphere) { place(geometry::sphere({}, sphere.radius), {}); }

  void operator()(const Solid::Cuboid& cuboid) {
    Vec3 half = 0.5 * cuboid.size;
    if (dimensions_ == 2) half.z = geometry::endless;
    place(geometry::box({-1 * half, half}), {});
  }

  void operator()(const Solid::Cylinder& cylinder) {
    const geometry::ShapePtr upright =
        geometry::cylinder(cylinder.radius, cylinder.length.value_or(2 * geometry::endless));
    place(moved(upright, Motion::aiming(cylinder.axis)), {});
  }

  void operator()(const Solid::Polygon& polygon) {
    geometry::Outline outline;
    for (const std::vector<Vec2>& loop : polygon.loops)
      std::ranges::copy(geometry::polygon(loop), std::back_inserter(outline));
    extrude(outline, geometry::bounds(outline));
  }

  void operator()(const Solid::File& file) {
    if (io::is_picture(*file.bytes)) return add_picture(file);
    if (io::is_stl(*file.bytes, file.name)) return add_stl(file);
    const geometry::Outline outline = geometry::placed(geometry::polygon(io::parse_airfoil(*file.bytes, file.name)),
                                                       {.scale = file.unit, .shift = {}});
    extrude(outline, geometry::bounds(outline));
  }

 private:
  /// Turns about `middle`, and moves that to the solid's centre.
  Motion motion_about(Vec3 middle) {
    Motion motion = Motion::turning(solid_.rotate);
    solid_.pivot = solid_.center.value_or(middle);
    motion.shift = solid_.pivot - motion.turned(middle);
    return motion;
  }

  void place(geometry::ShapePtr shape, Vec3 middle) {
    solid_.shape = moved(std::move(shape), motion_about(middle));
    solid_.frame = solid_.shape->bounds();
  }

  void extrude(geometry::Outline outline, const Box2& frame) {
    const double back = solid_.depth ? 0 : -geometry::endless, front = solid_.depth.value_or(geometry::endless);
    const Box3 whole{{frame.low.x, frame.low.y, back}, {frame.high.x, frame.high.y, front}};
    place(geometry::prism(std::move(outline), back, front), whole.center());
    solid_.frame = moved(geometry::box(whole), motion_about(whole.center()))->bounds();
  }

  void add_picture(const Solid::File& file) {
    const Ink ink(io::decode_picture(*file.bytes, file.name), file.threshold, file.invert);
    const Extent n = ink.drawing.size;
    const std::int64_t dark = std::ranges::count_if(ink.drawing.grey, [&](float grey) { return grey < ink.level; });
    if (dark == 0 || dark == n.count()) {
      throw InputError(fmt::format("{}: {} of {} is solid; draw in dark on light, or set threshold or invert",
                                   solid_.place, dark == 0 ? "none" : "all", file.name));
    }
    remarks_.notes.push_back(
        fmt::format("Solid: the pixels of {} that are {} than {:.0f} of 255, {:.0f}% of {} \u00d7 {}", file.name,
                    file.invert ? "lighter" : "darker", file.invert ? 255 - ink.level : ink.level,
                    100 * static_cast<double>(dark) / static_cast<double>(n.count()), n.x, n.y));
    const auto edges = solid_.walls == geometry::Walls::exact ? geometry::ink_edges : geometry::pixel_edges;
    extrude(geometry::placed(edges(ink.drawing, ink.level), {.scale = file.unit, .shift = {}}),
            {{}, file.unit * Vec2{1.0 * n.x, 1.0 * n.y}});
  }

  [[nodiscard]] std::vector<Triangle> triangles_of(const Solid::File& file) const {
    std::vector<Triangle> triangles;
    std::vector<std::string_view> names;
    const std::vector<io::StlPart> parts = io::parse_stl(*file.bytes, file.name);
    for (const io::StlPart& part : parts) {
      if (!part.name.empty()) names.emplace_back(part.name);
      if (!file.part.empty() && file.part != part.name) continue;
      for (const Triangle& t : part.triangles)
        triangles.push_back({file.unit * t[0], file.unit * t[1], file.unit * t[2]});
    }
    if (!triangles.empty()) return triangles;
    throw InputError(fmt::format("{}: {} has no part \"{}\"; {}", solid_.place, file.name, file.part,
                                 names.empty() ? "it names none, so leave part out" : suggest(file.part, names)));
  }

  void add_stl(const Solid::File& file) {
    if (dimensions_ == 2) {
      throw InputError(
          fmt::format("{}: {} is a 3D shape, but the case is 2D; give size three lengths", solid_.place, file.name));
    }
    std::vector<Triangle> triangles = triangles_of(file);
    const Box3 own = geometry::bounds(triangles);
    if (largest(own.size()) == 0) throw InputError(file.name + ": all its triangles are one point; export it again");
    const Motion motion = motion_about(own.center());
    for (Triangle& t : triangles) t = {motion(t[0]), motion(t[1]), motion(t[2])};
    remarks_.notes.push_back(fmt::format("Solid: the {} of {}, {} triangles in {:.4g} \u00d7 {:.4g} \u00d7 {:.4g} m",
                                         solid_.holds_fluid ? "outside" : "inside", file.name, triangles.size(),
                                         own.size().x, own.size().y, own.size().z));
    const geometry::Polyhedron closed = geometry::polyhedron(triangles);
    if (closed.holes > 0) {
      remarks_.warnings.push_back(
          fmt::format("{} is not closed: {} hole{} with {} edges had to be spanned; --dry-run shows the result",
                      file.name, closed.holes, closed.holes == 1 ? "" : "s", closed.open_edges));
    }
    solid_.shape = closed.shape;
    solid_.frame = closed.shape->bounds();
  }

  Solid& solid_;
  int dimensions_;
  Remarks& remarks_;
};

}  // namespace

void Solid::build(int dimensions, Remarks& remarks) {
  std::visit(Builder(*this, dimensions, remarks), form);
  if (holds_fluid) shape = inverted(shape);
}

}  // namespace tailrace
