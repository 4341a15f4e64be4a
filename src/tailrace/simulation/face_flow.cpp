#include "tailrace/simulation/face_flow.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tailrace/poisson/solver.hpp"

namespace tailrace::simulation {

FaceFlow::FaceFlow(const Domain& domain) : domain_(domain), grid_(domain.voxels.grid()), cells_(domain) {}

// Each port gets the rate that the lattice measured there, and then each region's outflow is made to equal its inflow.
void FaceFlow::set_ports(FaceVelocities& faces, std::span<const std::vector<float>> centers,
                         std::span<const double> inflows, double time) const {
  const Slabs& slabs = domain_.slabs;
  const auto each_face = [&](const Opening& opening, auto visit) {
    if (opening.boundary.type == Case::Boundary::Type::wall) return;
    for (const Cell cell : domain_.ports.all()[opening.number].cells) {
      const Cell c = cell + -slabs.origin();
      if (slabs.owns(cell) && cells_.region(cells_.index(c)) != still)
        visit(c, cells_.index(c), faces.at(c, opening.side));
    }
  };
  std::vector<double> gained(cells_.regions()), lost(cells_.regions());
  for (std::size_t k = 0; k < domain_.openings.size(); ++k) {
    const Opening& opening = domain_.openings[k];
    double sum = 0;
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      const int axis = opening.side / 2;
      const Vec3 middle =
          grid_.center(slabs.origin() + c) + grid_.cell_size / 2 * as_vector(side::outward(opening.side));
      const Case::Boundary& b = opening.boundary;
      face = b.type == Case::Boundary::Type::velocity && b.velocity
                 ? static_cast<float>(b.velocity->components[axis](middle, time))
                 : centers[axis][i];
      sum -= faces.outward(c, opening.side);
    });
    // Where as much goes out as in, the ratio means nothing.
    const double ratio = inflows[k] / (slabs.ranks().total(sum) * std::pow(grid_.cell_size, grid_.dimensions - 1));
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      if (ratio > 0.5 && ratio < 2) face *= static_cast<float>(ratio);
      const double out = faces.outward(c, opening.side);
      (out > 0 ? lost : gained)[cells_.region(i)] += std::abs(out);
    });
  }
  slabs.ranks().add_up(std::span(gained)), slabs.ranks().add_up(std::span(lost));
  for (const Opening& opening : domain_.openings) {
    each_face(opening, [&](Cell c, std::int64_t i, float& face) {
      const int region = cells_.region(i);
      if (faces.outward(c, opening.side) > 0) face *= static_cast<float>(gained[region] / lost[region]);
      if (lost[region] == 0) face = 0;
    });
  }
}

// A face on a periodic side, or between two slabs, is stored twice, and gets the same value from both of its cells.
template <class Visit>
void FaceFlow::update_faces(FaceVelocities& faces, Visit visit) const {
  for (std::int64_t k = 0; k < faces.cells.count(); ++k) {
    const Cell c = faces.cells.cell(k);
    const std::int64_t i = cells_.index(c);
    for (int axis = 0; axis < grid_.dimensions && cells_.region(i) != still; ++axis) {
      const int low = 2 * axis, high = low + 1;
      const std::int64_t above = cells_.neighbor(c, high), below = c[axis] == 0 ? cells_.neighbor(c, low) : still;
      if (above != still) faces.at(c, high) = visit(faces.at(c, high), i, above, axis);
      if (below != still) faces.at(c, low) = visit(faces.at(c, low), below, i, axis);
    }
  }
}

FaceVelocities FaceFlow::project(const Device& device, std::span<const std::vector<float>> centers,
                                 std::span<const double> inflows, double time) const {
  FaceVelocities faces(cells_.size());
  update_faces(faces, [&](float, std::int64_t below, std::int64_t above, int axis) {
    return (centers[axis][below] + centers[axis][above]) / 2;
  });
  set_ports(faces, centers, inflows, time);

  std::vector<double> gains(faces.cells.count()), open(gains.size());
  for (std::int64_t i = 0; i < faces.cells.count(); ++i) {
    const Cell c = faces.cells.cell(i);
    open[i] = cells_.region(cells_.index(c)) == still ? 0 : 1;
    for (int side = 0; side < 2 * grid_.dimensions; ++side) gains[i] -= faces.outward(c, side);
  }
  if (!domain_.slabs.ranks().any(std::ranges::count(gains, 0) < std::ssize(gains))) return faces;
  const Buffer<double> source(device, gains), conductivity(device, open);
  poisson::Problem problem{.cells = grid_.cells,
                           .source = {0, source.data()},
                           .conductivity = {1, conductivity.data()},
                           .slabs = domain_.slabs};
  for (int side = 0; side < 2 * grid_.dimensions; ++side) {
    if (domain_.periodic[side / 2]) problem.sides[side].kind = poisson::Side::Kind::periodic;
  }
  const poisson::Solution solution = poisson::Solver(device, problem).solve({.tolerance = 1e-6});
  if (solution.end == poisson::Solution::End::out_of_iterations)
    throw std::runtime_error("the flow could not be made free of divergence");
  const std::vector<double> potential = cells_.with_ends<double>(solution.values.download());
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
    std::vector<float> own(cells_.size().count());
    copy(simulation.device(), own, component);
    centers.push_back(cells_.with_ends<float>(own));
  }
  return project(simulation.device(), centers, inflows, simulation.time());
}

}  // namespace tailrace::simulation
