// Small transport problems on a box.
#pragma once

#include <functional>

#include "tailrace/mesh/box.hpp"
#include "tailrace/species/solver.hpp"

namespace tailrace::test {

class Vessel {
 public:
  using Function = std::function<double(Vec3)>;

  explicit Vessel(mesh::Mesh polyhedra) : mesh(std::move(polyhedra)), geometry(mesh, 2), flux(mesh.faces()) {}
  Vessel(Extent cells, const Box3& box = {{0, 0, 0}, {1, 1, 1}}) : Vessel(mesh::make_box(cells, box)) {}

  /// The flow in the x–y plane with this stream function. No cell gains or loses by it.
  void stir(const Function& stream) {
    for (int face = 0; face < mesh.faces(); ++face) {
      const std::span<const int> points = mesh.points_of(face);
      flux[face] = 0;
      for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3 from = mesh.points[points[i]], to = mesh.points[points[(i + 1) % points.size()]];
        flux[face] += stream(from) * (to.z - from.z);
      }
    }
  }

  [[nodiscard]] mesh::Field field(const Function& value) const {
    mesh::Field result;
    for (const Vec3 center : geometry.centers) result.cells.push_back(value(center));
    for (int face = mesh.inner_faces(); face < mesh.faces(); ++face)
      result.boundary.push_back(value(geometry.face_centers[face]));
    return result;
  }
  [[nodiscard]] mesh::Field uniform(double value) const {
    return field([=](Vec3) { return value; });
  }

  /// Fixed on the faces for which `value` gives a number; elsewhere no gradient.
  [[nodiscard]] std::vector<species::Condition> fixed(const Function& value) const {
    std::vector<species::Condition> conditions;
    for (const double given : field(value).boundary)
      conditions.push_back(std::isnan(given) ? species::Condition{}
                                             : species::Condition{species::Condition::Kind::mixed, given});
    return conditions;
  }

  [[nodiscard]] double integral(const std::vector<double>& cells) const {
    double sum = 0;
    for (int cell = 0; cell < mesh.cells; ++cell) sum += cells[cell] * geometry.volumes[cell];
    return sum;
  }

  const mesh::Mesh mesh;
  const mesh::Geometry geometry;
  std::vector<double> flux;
};

inline constexpr double open_face = std::numeric_limits<double>::quiet_NaN();

}  // namespace tailrace::test
