#include "tailrace/case/solid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/case/drawing.hpp"
#include "tailrace/case/stl_solid.hpp"
#include "tailrace/error.hpp"
#include "tailrace/geometry/page.hpp"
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
    const Ink ink(io::decode_picture(*file.bytes, file.name), file.threshold, file.invert, Ink::Subject::solid);
    const Extent n = ink.drawing.size;
    const std::int64_t dark = std::ranges::count_if(ink.drawing.grey, [&](float grey) { return grey < ink.level; });
    if (dark == 0 || dark == n.count()) {
      throw InputError(fmt::format("{}: {} of {} is solid; draw in dark on light, or set threshold or invert",
                                   solid_.place, dark == 0 ? "none" : "all", file.name));
    }
    remarks_.notes.push_back(fmt::format("Solid: the pixels of {} that are {}, {:.0f}% of {} \u00d7 {}", file.name,
                                         ink.words(true),
                                         100 * static_cast<double>(dark) / static_cast<double>(n.count()), n.x, n.y));
    doubt_surroundings(ink, file.name);
    const auto edges = solid_.walls == geometry::Walls::exact ? geometry::ink_edges : geometry::pixel_edges;
    extrude(geometry::placed(edges(ink.drawing, ink.level), {.scale = file.unit, .shift = {}}),
            {{}, file.unit * Vec2{1.0 * n.x, 1.0 * n.y}});
  }

  /// A case's picture is taken whole, since a line along its side is as often a wall as the edge of a window.
  void doubt_surroundings(const Ink& ink, const std::string& name) {
    const Extent n = ink.drawing.size;
    geometry::Drawing cleared = ink.drawing;
    const std::optional<geometry::Window> page = clear_around_page(cleared, ink.level);
    if (page && page->size.x < n.x && page->size.y < n.y) {
      remarks_.warnings.push_back(name + ": the frame round the drawing is solid too; crop it off unless it is a wall");
    } else if (has_dark_border(ink.drawing, ink.level, 1)) {
      remarks_.warnings.push_back(fmt::format("{} is solid all round its border; if that is its background, {} invert",
                                              name, ink.inverted ? "leave out" : "set"));
    } else if (page && (page->origin.y == 0) != (page->origin.y + page->size.y == n.y)) {
      remarks_.notes.push_back(fmt::format("The bar along the {} of {} is solid too. If it is a window's, crop it off",
                                           page->origin.y == 0 ? "top" : "bottom", name));
    }
  }

  void add_stl(const Solid::File& file) {
    if (dimensions_ == 2) {
      throw InputError(
          fmt::format("{}: {} is a 3D shape, but the case is 2D; give size three lengths", solid_.place, file.name));
    }
    std::vector<Triangle> triangles = read_triangles(file, solid_.holds_fluid, solid_.place, remarks_);
    const Motion motion = motion_about(geometry::bounds(triangles).center());
    for (Triangle& t : triangles) t = {motion(t[0]), motion(t[1]), motion(t[2])};
    solid_.shape = enclosed_by(triangles, file.name, remarks_);
    solid_.frame = solid_.shape->bounds();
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
