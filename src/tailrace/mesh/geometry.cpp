#include "tailrace/mesh/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/error.hpp"

namespace tailrace::mesh {
namespace {

Vec3 unit(Vec3 v) { return norm(v) > 0 ? v / norm(v) : v; }

enum class Health : std::uint8_t { sound, folded, inverted, open };

}  // namespace

Geometry::Geometry(const Mesh& part, int threads, std::span<const Vec3> ghost_centers,
                   std::vector<std::optional<Rotation>> whole_turns)
    : mesh(part),
      cell_faces(mesh),
      areas(mesh.faces()),
      face_centers(mesh.faces()),
      centers(mesh.cells + ghost_centers.size()),
      volumes(mesh.cells),
      turns(std::move(whole_turns)) {
#pragma omp parallel for num_threads(threads)
  for (int face = 0; face < mesh.faces(); ++face) measure_face(face);
#pragma omp parallel for num_threads(threads)
  for (int cell = 0; cell < mesh.cells; ++cell) measure_cell(cell);
  std::ranges::copy(ghost_centers, centers.begin() + mesh.cells);
  for (int index = 0; index < std::ssize(mesh.patches); ++index)
    patch_of_.insert(patch_of_.end(), mesh.patches[index].size, index);
}

Geometry::Geometry(const Mesh& polyhedra, int threads) : Geometry(polyhedra, threads, {}, {}) {
  check_cells(threads);
  for (const Patch& patch : mesh.patches) {
    turns.emplace_back();
    if (patch.size > 0 && patch.kind == Patch::Kind::cyclic) turns.back() = turn_of_cyclic(patch);
    if (patch.size > 0 && patch.kind == Patch::Kind::wedge) turns.back() = turn_of_wedge(patch);
  }
}

/// A fan of triangles about the mean of the points.
void Geometry::measure_face(int face) {
  const std::span<const int> points = mesh.points_of(face);
  Vec3 mean, area, moment;
  for (const int point : points) mean += mesh.points[point];
  mean = mean / static_cast<double>(points.size());
  double size = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 a = mesh.points[points[i]], b = mesh.points[points[i + 1 < points.size() ? i + 1 : 0]];
    const Vec3 twice = cross(b - a, mean - a);
    area += twice, size += norm(twice), moment += norm(twice) * (a + b + mean);
  }
  areas[face] = 0.5 * area;
  face_centers[face] = size > 0 ? (1.0 / 3) * moment / size : mean;
}

/// A pyramid on each face, with its tip at the mean of their centres.
void Geometry::measure_cell(int cell) {
  const int begin = cell_faces.starts[cell], end = cell_faces.starts[cell + 1];
  Vec3 tip, moment;
  for (int i = begin; i < end; ++i) tip += face_centers[cell_faces.halves[i].face()];
  tip = tip / (end - begin);
  double thrice = 0;
  for (int i = begin; i < end; ++i) {
    const HalfFace half = cell_faces.halves[i];
    const double pyramid = (half.flipped() ? -1 : 1) * dot(areas[half.face()], face_centers[half.face()] - tip);
    thrice += pyramid, moment += pyramid * (0.75 * face_centers[half.face()] + 0.25 * tip);
  }
  centers[cell] = thrice != 0 ? moment / thrice : tip;
  volumes[cell] = thrice * (1.0 / 3);
}

void Geometry::check_cells(int threads) {
  std::vector<Health> health(mesh.cells);
#pragma omp parallel for num_threads(threads)
  for (int cell = 0; cell < mesh.cells; ++cell) {
    Vec3 gap;
    double surface = 0;
    for (int i = cell_faces.starts[cell]; i < cell_faces.starts[cell + 1]; ++i) {
      const HalfFace half = cell_faces.halves[i];
      const Vec3 area = (half.flipped() ? -1 : 1) * areas[half.face()];
      gap += area, surface += norm(area);
      if (dot(area, face_centers[half.face()] - centers[cell]) < 0) health[cell] = Health::folded;
    }
    if (volumes[cell] <= 0 || !std::isfinite(volumes[cell])) health[cell] = Health::inverted;
    if (norm(gap) > 1e-6 * surface || surface == 0) health[cell] = Health::open;
  }
  for (const Health fault : {Health::open, Health::inverted}) {
    const auto cell = std::ranges::find(health, fault) - health.begin();
    if (cell == mesh.cells) continue;
    throw InputError(fmt::format(
        "{}: cell {} at ({:g} {:g} {:g}) {} ({} in all); see checkMesh, and make the mesh again", mesh.name, cell,
        centers[cell].x, centers[cell].y, centers[cell].z,
        fault == Health::open ? "is not closed: one of its faces is missing, turned round or has a wrong label"
                              : fmt::format("is inverted: its volume is {:g}", volumes[cell]),
        std::ranges::count(health, fault)));
  }
  for (int cell = 0; cell < mesh.cells; ++cell) {
    if (health[cell] == Health::folded) folded_cells.push_back(cell);
  }
}

std::optional<Rotation> Geometry::turn_of_cyclic(const Patch& patch) const {
  const Patch& partner = mesh.patches[patch.partner];
  const auto theirs = [&](int j) { return -1 * areas[partner.start + j]; };
  // The face that is farthest from the axis, or else the largest, shows the angle best.
  const auto merit = [&](int j) {
    return norm(patch.axis ? cross(*patch.axis, face_centers[patch.start + j] - patch.pivot) : areas[patch.start + j]);
  };
  int best = 0;
  for (int j = 1; j < patch.size; ++j) best = merit(j) > merit(best) ? j : best;
  const Vec3 from = unit(theirs(best)), to = unit(areas[patch.start + best]);

  std::optional<Rotation> turn;
  if (patch.axis) {
    turn = Rotation::about(unit(*patch.axis), face_centers[partner.start + best] - patch.pivot,
                           face_centers[patch.start + best] - patch.pivot);
  } else if (norm(cross(from, to)) > 10 * patch.match_tolerance) {
    turn = Rotation::about(unit(cross(from, to)), from, to);
  }
  const Rotation carry = turn.value_or(Rotation{});
  const Vec3 shift = face_centers[patch.start + best] - carry(face_centers[partner.start + best]);
  for (int j = 0; j < patch.size; ++j) {
    const int face = patch.start + j;
    double reach = 0;
    for (const int point : mesh.points_of(face)) reach = std::max(reach, norm(mesh.points[point] - face_centers[face]));
    // Points are often stored with six digits, so only what cannot be rounding is refused.
    const double slack = std::max(0.1, 10 * patch.match_tolerance) * reach;
    if (norm(areas[face] - carry(theirs(j))) <= slack * reach &&
        norm(face_centers[face] - carry(face_centers[partner.start + j]) - shift) <= slack)
      continue;
    throw InputError(fmt::format(
        "{}: face {} of the cyclic patch {} does not match that of {}; order the faces with createPatch, and give "
        "\"transform rotational\" and rotationAxis if the patches are turned",
        patch.place, j, patch.name, partner.name));
  }
  return turn;
}

/// The middle plane is the coordinate plane that is nearest.
std::optional<Rotation> Geometry::turn_of_wedge(const Patch& patch) const {
  Vec3 normal;
  for (int j = 0; j < patch.size; ++j) normal += unit(areas[patch.start + j]);
  normal = unit(normal);
  int axis = 0;
  for (int a = 1; a < 3; ++a) axis = std::abs(normal[a]) > std::abs(normal[axis]) ? a : axis;
  const Vec3 middle = std::copysign(1.0, normal[axis]) * Vec3::unit(axis);
  return Rotation::about(unit(cross(middle, normal)), middle, normal);
}

Link Geometry::link(HalfFace half) const {
  const int face = half.face();
  Link result{.area = areas[face],
              .to_face = face_centers[face] - centers[mesh.owner[face]],
              .span = {},
              .weight = 0.5,
              .turn = nullptr};
  Vec3 onward;
  if (face < mesh.inner_faces()) {
    onward = centers[mesh.neighbor[face]] - face_centers[face];
    result.span = centers[mesh.neighbor[face]] - centers[mesh.owner[face]];
  } else {
    const Patch& patch = mesh.patches[patch_of(face)];
    const int twin = mesh.patches[patch.partner].start + face - patch.start;
    onward = centers[mesh.owner[twin]] - face_centers[twin];
    if (const std::optional<Rotation>& turn = turns[patch_of(face)]) onward = (*turn)(onward), result.turn = &*turn;
    result.span = result.to_face + onward;
  }
  const double near = std::abs(dot(result.area, result.to_face)), far = std::abs(dot(result.area, onward));
  if (near + far > 0) result.weight = far / (near + far);
  if (!half.flipped()) return result;
  return {-1 * result.area, -1 * onward, -1 * result.span, 1 - result.weight, nullptr};
}

std::vector<double> Geometry::flux_of(const Field& vectors) const {
  const auto at = [](const std::vector<double>& values, std::size_t i) {
    return Vec3{values[3 * i], values[3 * i + 1], values[3 * i + 2]};
  };
  std::vector<double> flux(mesh.faces());
  for (int cell = 0; cell < mesh.cells; ++cell) {
    for (int i = cell_faces.starts[cell]; i < cell_faces.starts[cell + 1]; ++i) {
      const int face = cell_faces.halves[i].face(), other = cell_faces.beyond[i];
      if (cell_faces.halves[i].flipped()) continue;
      if (other >= 0) {
        const Link l = link(cell_faces.halves[i]);
        const Vec3 far = l.turn != nullptr ? (*l.turn)(at(vectors.cells, other)) : at(vectors.cells, other);
        flux[face] = dot(l.area, l.weight * (at(vectors.cells, cell) - far) + far);
      } else if (mesh.patches[patch_of(face)].kind != Patch::Kind::empty) {
        flux[face] = dot(areas[face], at(vectors.boundary, face - mesh.inner_faces()));
      }
    }
  }
  return flux;
}

}  // namespace tailrace::mesh
