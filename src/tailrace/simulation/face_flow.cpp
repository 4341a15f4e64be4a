#include "tailrace/simulation/face_flow.hpp"

#include <stdexcept>

#include "tailrace/poisson/solver.hpp"

namespace tailrace::simulation {

FaceFlow::FaceFlow(const Domain& domain) : domain_(domain), grid_(domain.voxels.grid()), regions_(grid_.cells.count()) {
  find_still_cells();
  number_regions();
}

std::int64_t FaceFlow::neighbor(Cell c, int side) const {
  const int axis = side / 2, n = grid_.cells[axis];
  c = c + side::outward(side);
  if (domain_.periodic[axis]) c[axis] = (c[axis] + n) % n;
  return grid_.cells.contains(c) && regions_[grid_.cells.index(c)] != still ? grid_.cells.index(c) : still;
}

// The Poisson solver masks cells, not faces. So where a thin wall runs between two fluid cells, the nearer one rests.
void FaceFlow::find_still_cells() {
  const geometry::Voxels& voxels = domain_.voxels;
  for (std::int64_t i = 0; i < grid_.cells.count(); ++i) {
    const Cell c = grid_.cells.cell(i);
    if (voxels.solid(c)) regions_[i] = still;
    for (int side = 0; side < 2 * grid_.dimensions && regions_[i] != still && voxels.near_wall(c); ++side) {
      const std::int64_t other = neighbor(c, side);
      if (other == still || voxels.solid(grid_.cells.cell(other))) continue;
      const std::optional<geometry::WallHit> hit = voxels.wall(c, side::outward(side));
      if (hit) regions_[hit->distance <= 0.5 ? i : other] = still;
    }
  }
}

void FaceFlow::number_regions() {
  std::vector<std::int64_t> open;
  for (std::int64_t first = 0; first < grid_.cells.count(); ++first) {
    if (regions_[first] != 0) continue;
    regions_[first] = ++region_count_;
    for (open = {first}; !open.empty();) {
      const Cell c = grid_.cells.cell(open.back());
      open.pop_back();
      for (int side = 0; side < 2 * grid_.dimensions; ++side) {
        const std::int64_t next = neighbor(c, side);
        if (next == still || regions_[next] != 0) continue;
        regions_[next] = region_count_;
        open.push_back(next);
      }
    }
  }
}

// Each port gets the rate that the lattice measured there, and then each region's outflow is made to equal its inflow.
void FaceFlow::set_ports(FaceVelocities& faces, std::span<const std::vector<float>> centers,
                         std::span<const double> inflows, double time) const {
  const auto each_face = [&](const Opening& opening, auto visit) {
    if (opening.boundary.type == Case::Boundary::Type::wall) return;
    for (const Cell c : domain_.ports.all()[opening.number].cells) {
      const std::int64_t i = grid_.cells.index(c);
      if (regions_[i] != still) visit(c, i, faces.at(c, opening.side));
    }
  };
  std::vector<double> gained(region_count_ + 1), lost(region_count_ + 1);
  for (std::size_t k = 0; k < domain_.openings.size(); ++k) {
    const Opening& opening = domain_.openings[k];
    double sum = 0;
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      const int axis = opening.side / 2;
      const Vec3 middle = grid_.center(c) + grid_.cell_size / 2 * as_vector(side::outward(opening.side));
      const Case::Boundary& b = opening.boundary;
      face = b.type == Case::Boundary::Type::velocity && b.velocity
                 ? static_cast<float>(b.velocity->components[axis](middle, time))
                 : centers[axis][i];
      sum -= faces.outward(c, opening.side);
    });
    // Where as much goes out as in, the ratio means nothing.
    const double ratio = inflows[k] / (sum * std::pow(grid_.cell_size, grid_.dimensions - 1));
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      if (ratio > 0.5 && ratio < 2) face *= static_cast<float>(ratio);
      const double out = faces.outward(c, opening.side);
      (out > 0 ? lost : gained)[regions_[i]] += std::abs(out);
    });
  }
  for (const Opening& opening : domain_.openings) {
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      if (faces.outward(c, opening.side) > 0) face *= static_cast<float>(gained[regions_[i]] / lost[regions_[i]]);
      if (lost[regions_[i]] == 0) face = 0;
    });
  }
}

template <class Visit>
void FaceFlow::update_faces(FaceVelocities& faces, Visit visit) const {
  for (std::int64_t i = 0; i < grid_.cells.count(); ++i) {
    const Cell c = grid_.cells.cell(i);
    for (int axis = 0; axis < grid_.dimensions && regions_[i] != still; ++axis) {
      const std::int64_t above = neighbor(c, 2 * axis + 1);
      if (above == still) continue;
      float& face = faces.at(c, 2 * axis + 1);
      face = visit(face, i, above, axis);
      Cell first = c;
      first[axis] = 0;
      if (c[axis] + 1 == grid_.cells[axis]) faces.at(first, 2 * axis) = face;
    }
  }
}

FaceVelocities FaceFlow::project(const Device& device, std::span<const std::vector<float>> centers,
                                 std::span<const double> inflows, double time) const {
  FaceVelocities faces(grid_.cells);
  update_faces(faces, [&](float, std::int64_t below, std::int64_t above, int axis) {
    return (centers[axis][below] + centers[axis][above]) / 2;
  });
  set_ports(faces, centers, inflows, time);

  std::vector<double> gains(regions_.size()), open(regions_.size());
  for (std::int64_t i = 0; i < grid_.cells.count(); ++i) {
    const Cell c = grid_.cells.cell(i);
    open[i] = regions_[i] == still ? 0 : 1;
    for (int side = 0; side < 2 * grid_.dimensions; ++side) gains[i] -= faces.outward(c, side);
  }
  if (std::ranges::count(gains, 0) == std::ssize(gains)) return faces;
  const Buffer<double> source(device, gains), conductivity(device, open);
  poisson::Problem problem{
      .cells = grid_.cells, .source = {0, source.data()}, .conductivity = {1, conductivity.data()}};
  for (int side = 0; side < 2 * grid_.dimensions; ++side) {
    if (domain_.periodic[side / 2]) problem.sides[side].kind = poisson::Side::Kind::periodic;
  }
  const poisson::Solution solution = poisson::Solver(device, problem).solve({.tolerance = 1e-6});
  if (solution.end == poisson::Solution::End::out_of_iterations)
    throw std::runtime_error("the flow could not be made free of divergence");
  const std::vector<double> potential = solution.values.download();
  update_faces(faces, [&](float face, std::int64_t below, std::int64_t above, int) {
    return static_cast<float>(face - (potential[above] - potential[below]));
  });
  return faces;
}

FaceVelocities FaceFlow::project(Simulation& simulation) const {
  std::vector<double> inflows;
  for (const report::PortFlow& port : simulation.sample().ports) inflows.push_back(port.flow_rate);
  const std::vector<Field> fields = simulation.fields();
  std::vector<std::vector<float>> centers;
  for (const Scalars& component : std::ranges::find(fields, "velocity", &Field::name)->components) {
    copy(simulation.device(), centers.emplace_back(regions_.size()), component);
  }
  return project(simulation.device(), centers, inflows, simulation.time());
}

}  // namespace tailrace::simulation
