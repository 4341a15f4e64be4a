// All that defines a simulation, as plain data in SI units. Jobs fill one in, and `simulation` runs it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tailrace/case/fluid.hpp"
#include "tailrace/compute/device.hpp"
#include "tailrace/flow/boundary.hpp"
#include "tailrace/geometry/voxels.hpp"

namespace tailrace {

struct Case {
  struct Solid {
    geometry::Outline outline;
    geometry::Walls walls = geometry::Walls::exact;
  };

  struct Side {
    flow::Boundary::Type type = flow::Boundary::Type::wall;
    Vec2 velocity;
  };

  /// Extra kinematic viscosity that calms a wake before the outlet. It is zero up to x = `begin`, and from there
  /// rises as ½ `viscosity` tanh((x − `middle`) / `width`) does.
  struct Sponge {
    double viscosity = 0, middle = 0, width = 1;
    double begin = -Box::far;
  };

  /// A uniform stream at zero pressure, with an eddy that breaks its symmetry.
  struct Start {
    Vec2 velocity;
    Vec2 eddy_center;
    double eddy_radius = 1, eddy_speed = 0;
  };

  /// What makes forces and frequencies dimensionless.
  struct Reference {
    double length = 1, speed = 1;
  };

  /// The run takes `steps`. If `most_steps` is larger, it goes on until its averages settle or that is reached.
  struct Time {
    double step = 1;
    std::int64_t steps = 0, most_steps = 0;
    double settling = 0;  ///< how long such a flow usually takes to forget its start
  };

  struct Pictures {
    int frames = 0;  ///< spread evenly over Time::steps
    Box view;
    double vorticity_range = 1;
  };

  std::string name;
  Grid grid;
  std::vector<Solid> solids;  ///< forces are measured on the first
  Fluid fluid;
  PerSide<Side> sides;
  Sponge sponge;
  Start start;
  Reference reference;
  std::string collision;
  Precision precision = Precision::float32;
  Time time;
  Pictures pictures;
  std::vector<Vec2> probes;

  [[nodiscard]] geometry::Voxels voxels() const {
    geometry::Voxels cells(grid);
    for (const Solid& solid : solids) cells.add(solid.outline, solid.walls);
    return cells;
  }

  [[nodiscard]] double reynolds() const { return reference.speed * reference.length / fluid.viscosity; }
};

}  // namespace tailrace
