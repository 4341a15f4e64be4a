#include "tailrace/case/stl_solid.hpp"

#include <fmt/format.h>

#include "tailrace/base/spelling.hpp"
#include "tailrace/error.hpp"
#include "tailrace/geometry/polyhedron.hpp"
#include "tailrace/io/stl.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace {
namespace {

std::vector<Triangle> triangles_of_part(const Solid::File& file, const std::string& place) {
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
  throw InputError(fmt::format("{}: {} has no part \"{}\"; {}", place, file.name, file.part,
                               names.empty() ? "it names none, so leave part out" : suggest(file.part, names)));
}

}  // namespace

std::vector<Triangle> read_triangles(const Solid::File& file, bool holds_fluid, const std::string& place,
                                     Remarks& remarks) {
  std::vector<Triangle> triangles = triangles_of_part(file, place);
  const Box3 box = geometry::bounds(triangles);
  const Vec3 size = box.size();
  if (largest(size) == 0) throw InputError(file.name + ": all its triangles are one point; export it again");
  remarks.notes.push_back(fmt::format("Solid: the {} of {}, {} triangles in {:.4g} \u00d7 {:.4g} \u00d7 {:.4g} m{}",
                                      holds_fluid ? "outside" : "inside", file.name, triangles.size(), size.x, size.y,
                                      size.z,
                                      file.unit == 1 && !place.empty() ? ", as its unit is taken to be m" : ""));
  if (const double lengths = largest(upper(box.high, -1 * box.low)) / largest(size); lengths > 1e4) {
    remarks.warnings.push_back(
        fmt::format("{} lies {:.0f} of its lengths from the origin, where the seven digits of an STL leave its "
                    "surface rough; export it nearer to the origin",
                    file.name, lengths));
  }
  return triangles;
}

geometry::ShapePtr enclosed_by(const std::vector<Triangle>& triangles, const std::string& name, Remarks& remarks) {
  constexpr double bytes_per_triangle = 400;  // while it is mended
  io::require_memory(bytes_per_triangle * static_cast<double>(triangles.size()), name);
  const geometry::Polyhedron closed = geometry::polyhedron(triangles);
  if (closed.holes > 0) {
    remarks.warnings.push_back(
        fmt::format("{} is not closed: {} hole{} with {} edges had to be spanned; --dry-run shows the result", name,
                    closed.holes, closed.holes == 1 ? "" : "s", closed.open_edges));
  }
  return closed.shape;
}

}  // namespace tailrace
