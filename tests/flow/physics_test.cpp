// The solver against exact solutions and conservation laws.
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/backends.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace::test {
namespace {

using Type = flow::Boundary::Type;
using geometry::Voxels;
constexpr double pi = std::numbers::pi;

class Flow : public OnBackend {
 protected:
  static flow::Settings settings(std::string_view collision, double viscosity, Type x_sides, Type y_sides) {
    flow::Settings s{.collision = std::string(collision), .precision = Precision::float64};
    s.sides = {{{x_sides}, {x_sides}, {y_sides}, {y_sides}, {}, {}}};
    s.viscosity = [=](double) { return viscosity; };
    return s;
  }

  static std::vector<Cell> fluid_cells(const Voxels& voxels, const Box3& within) {
    std::vector<Cell> cells;
    for (std::int64_t i = 0; i < voxels.grid().cells.count(); ++i) {
      const Cell c = voxels.grid().cells.cell(i);
      if (!voxels.solid(c) && within.contains(voxels.grid().center(c))) cells.push_back(c);
    }
    return cells;
  }

  /// ‖u − exact‖ / ‖exact‖ over `cells`.
  static double velocity_error(flow::Solver& solver, const std::vector<Cell>& cells,
                               const std::function<Vec3(Vec3)>& exact) {
    const std::vector<flow::State> states = solver.states(cells);
    double error = 0, norm = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Vec3 u = exact({cells[i].x + 0.5, cells[i].y + 0.5}), gap = states[i].velocity - u;
      error += dot(gap, gap);
      norm += dot(u, u);
    }
    return std::sqrt(error / norm);
  }

  /// Vortices of wavelength n that decay to 1/e of their speed. A slip box holds a quarter of the periodic one.
  [[nodiscard]] double taylor_green_error(std::string_view collision, int n, Type sides) const {
    const double viscosity = 0.04, speed = 0.32 / n, k = 2 * pi / n;
    const auto velocity = [=](Vec3 p, double scale) {
      return scale * Vec3{std::sin(k * p.x) * std::cos(k * p.y), -std::cos(k * p.x) * std::sin(k * p.y)};
    };
    flow::Settings s = settings(collision, viscosity, sides, sides);
    s.initial = [=](Vec3 p) {
      return flow::State{0.75 * speed * speed * (std::cos(2 * k * p.x) + std::cos(2 * k * p.y)), velocity(p, speed)};
    };
    const int side = sides == Type::slip ? n / 2 : n, steps = 80 * n * n / 256;
    const Voxels voxels({{side, side}, 1, {}});
    const auto solver = flow::make_solver(device, voxels, s);
    solver->advance(steps);
    const double left = speed * std::exp(-2 * viscosity * k * k * steps);
    return velocity_error(*solver, fluid_cells(voxels, voxels.grid().bounds()),
                          [&](Vec3 p) { return velocity(p, left); });
  }

  struct Channel {
    double velocity_error, shear_error;
  };

  /// A channel whose walls lie 0.2 and 0.9 cells from the last centres, with its parabola imposed at both ends.
  [[nodiscard]] Channel poiseuille(std::string_view collision, int n) const {
    const double viscosity = 0.1, low = 1.3, width = n + 0.1, speed = 0.1 / width;
    const auto parabola = [=](Vec3 p) {
      return Vec3{std::max(0.0, 4 * speed * (p.y - low) * (low + width - p.y) / (width * width)), 0};
    };
    Voxels voxels({{4 * n, n + 3}, 1, {}});
    voxels.add(prism(geometry::rectangle({{-5, -5}, {5.0 * n, low}})));
    voxels.add(prism(geometry::rectangle({{-5, low + width}, {5.0 * n, n + 9.0}})));
    flow::Settings s = settings(collision, viscosity, Type::velocity, Type::wall);
    s.sides[side::left].velocity = s.sides[side::right].velocity = [=](Vec3 p, double) { return parabola(p); };
    s.initial = [=](Vec3 p) { return flow::State{0, parabola(p)}; };
    const auto solver = flow::make_solver(device, voxels, s);
    solver->advance(std::int64_t{30} * n * n);
    // The walls bear the pressure drop, less what acts on the diagonal link that each has at either end.
    const double pressure_drop = 8 * viscosity * speed / (width * width) * 4 * n, corner_links = 1.0 / 3;
    const double shear = solver->body_exchange(0, {}).force.x + solver->body_exchange(1, {}).force.x;
    return {velocity_error(*solver, fluid_cells(voxels, {{1.5 * n, 0}, {2.5 * n, 2.0 * n}}), parabola),
            std::abs(shear / (pressure_drop * (width - corner_links)) - 1)};
  }

  /// A stirred vessel with a disc, a tilted block and a plate thinner than a cell.
  static Voxels vessel() {
    Voxels voxels({{61, 47}, 1, {}});
    voxels.add(prism(geometry::circle({18.3, 20.9}, 8.6)));
    voxels.add(prism(geometry::placed(geometry::rectangle({{0, 0}, {14, 6}}), {1, 0.5, {36, 10}})));
    voxels.add(prism(geometry::placed(geometry::rectangle({{0, 0}, {20, 0.2}}), {1, -0.3, {30, 38}})));
    return voxels;
  }
};

TEST_P(Flow, TaylorGreenVortexConvergesAtSecondOrder) {
  for (const std::string_view collision : flow::collision_names()) {
    const double coarse = taylor_green_error(collision, 32, Type::periodic);
    const double fine = taylor_green_error(collision, 64, Type::periodic);
    EXPECT_NEAR(std::log2(coarse / fine), 2, 0.1) << collision;
    EXPECT_LT(fine, 3e-3) << collision;
    std::printf("%s: error %.2e, order %.2f\n", std::string(collision).c_str(), fine, std::log2(coarse / fine));
  }
}

TEST_P(Flow, FreeSlipSidesAreExactMirrors) {
  EXPECT_NEAR(taylor_green_error("trt", 32, Type::slip), taylor_green_error("trt", 32, Type::periodic), 1e-12);
}

TEST_P(Flow, PoiseuilleFlowBetweenCellsConvergesAtSecondOrder) {
  for (const std::string_view collision : flow::collision_names()) {
    const Channel coarse = poiseuille(collision, 16), fine = poiseuille(collision, 32);
    const double order = std::log2(coarse.velocity_error / fine.velocity_error);
    EXPECT_NEAR(order, 2, 0.15) << collision;
    EXPECT_LT(fine.velocity_error, 2e-3) << collision;
    EXPECT_LT(fine.shear_error, 0.005) << collision;
    std::printf("%s: error %.2e, order %.2f, shear %.2e\n", std::string(collision).c_str(), fine.velocity_error, order,
                fine.shear_error);
  }
}

TEST_P(Flow, AClosedVesselKeepsItsMass) {
  const Voxels voxels = vessel();
  const std::vector<Cell> cells = fluid_cells(voxels, voxels.grid().bounds());
  for (const std::string_view collision : flow::collision_names()) {
    for (const auto& [precision, tolerance] : {std::pair{Precision::float64, 1e-14}, {Precision::float32, 5e-6}}) {
      flow::Settings s = settings(collision, 0.02, Type::wall, Type::wall);
      s.precision = precision;
      s.initial = [](Vec3 p) {
        return flow::State{p.x < 30 ? 0.05 : 0, {0.05 * std::sin(p.y / 5), 0.05 * std::cos(p.x / 7)}};
      };
      const auto solver = flow::make_solver(device, voxels, s);
      const auto mean_density = [&] {
        double sum = 0;
        for (const flow::State& state : solver->states(cells)) sum += state.excess_density;
        return sum / static_cast<double>(cells.size());
      };
      const double before = mean_density();
      solver->advance(1000);
      EXPECT_NEAR(mean_density(), before, tolerance) << collision;
      std::printf("%s, %s: drift %.1e\n", std::string(collision).c_str(), std::string(name(precision)).c_str(),
                  mean_density() - before);
    }
  }
}

TEST_P(Flow, SlidingWallsAndTurningBodiesMoveNoMass) {
  Voxels voxels({{31, 27}, 1, {}});
  voxels.add(geometry::sphere({12.3, 14.9}, 6.6));
  flow::Settings s = settings("trt", 0.05, Type::wall, Type::wall);
  s.sides[side::top].velocity = [](Vec3 p, double) { return Vec3{0.002 * p.x, 0}; };
  s.sides[side::right].velocity = [](Vec3, double) { return Vec3{0, 0.03}; };
  s.sliding[0] = [](Vec3 p) { return cross({0, 0, 0.005}, p - Vec3{12.3, 14.9}); };
  const auto solver = flow::make_solver(device, voxels, s);
  solver->advance(1000);
  double mass = 0;
  for (const flow::State& state : solver->states(fluid_cells(voxels, voxels.grid().bounds())))
    mass += state.excess_density;
  EXPECT_NEAR(mass, 0, 1e-10);
  EXPECT_GT(solver->census().top_speed_squared, 0.03 * 0.03);
}

TEST_P(Flow, FluidAtRestPushesNoBody) {
  for (const double excess : {0.0, 0.03}) {
    flow::Settings s = settings("regularized", 0.02, Type::wall, Type::wall);
    s.initial = [=](Vec3) { return flow::State{excess, {}}; };
    const auto solver = flow::make_solver(device, vessel(), s);
    solver->advance(101);
    for (int body = 0; body < 3; ++body) EXPECT_LE(norm(solver->body_exchange(body, {}).force), 1e-12 * excess);
    EXPECT_NEAR(solver->port_exchange(side::top).force.y, 61 * excess / 3, 0.01 * excess * 61 / 3);
  }
}

TEST_P(Flow, ABodyTakesTheMomentumThatTheFluidLoses) {
  const Voxels voxels = vessel();
  flow::Settings s = settings("trt", 0.02, Type::periodic, Type::periodic);
  s.initial = [](Vec3) { return flow::State{0, {0.05, 0.02}}; };
  const auto solver = flow::make_solver(device, voxels, s);
  const auto momentum = [&] {
    Vec3 sum;
    for (const flow::State& state : solver->states(fluid_cells(voxels, voxels.grid().bounds()))) {
      sum = sum + (1 + state.excess_density) * state.velocity;
    }
    return sum;
  };
  solver->advance(50);
  Vec3 expected = momentum();
  for (int body = 0; body < 3; ++body) expected = expected - solver->body_exchange(body, {}).force;
  solver->advance(1);
  EXPECT_NEAR(momentum().x, expected.x, 1e-11);
  EXPECT_NEAR(momentum().y, expected.y, 1e-11);
}

/// A plane pulse runs downstream. What is left in the box once it has had time to leave came back from the outlet.
TEST_P(Flow, TheOutletReturnsUnderOneTwentiethOfAPulse) {
  const double height = 1e-3, sound = std::sqrt(flow::sound_speed_squared);
  const Voxels voxels({{600, 4}, 1, {}});
  const auto returned = [&](Type outlet, double width, double sponge) {
    flow::Settings s = settings("trt", 0, Type::velocity, Type::slip);
    s.sides[side::right].type = outlet;
    s.sides[side::left].velocity = s.sides[side::right].velocity = [](Vec3, double) { return Vec3{0.05, 0}; };
    s.viscosity = [=](double x) { return 0.005 + 0.5 * sponge * (1 + std::tanh((x - 540) / 21)); };
    s.initial = [=](Vec3 p) {
      const double pulse = height * std::exp(-std::pow((p.x - 380) / width, 2));
      return flow::State{pulse, {0.05 + sound * pulse, 0}};
    };
    const auto solver = flow::make_solver(device, voxels, s);
    solver->advance(800);
    double largest = 0;
    for (const flow::State& state : solver->states(fluid_cells(voxels, voxels.grid().bounds()))) {
      largest = std::max(largest, std::abs(state.excess_density) / height);
    }
    return largest;
  };
  for (const double width : {10, 40}) {
    for (const double sponge : {0.0, 0.3}) {
      EXPECT_LT(returned(Type::outflow, width, sponge), 0.05) << width << ", " << sponge;
      std::printf("width %g, sponge %g: %.2f%% returns\n", width, sponge, 100 * returned(Type::outflow, width, sponge));
    }
  }
  EXPECT_GT(returned(Type::velocity, 40, 0), 0.8);  // the measurement does see an echo
}

TEST_P(Flow, TheOutletHoldsThePressure) {
  const Voxels voxels({{60, 4}, 1, {}});
  flow::Settings s = settings("trt", 0.05, Type::velocity, Type::slip);
  s.sides[side::right].type = Type::outflow;
  s.sides[side::left].velocity = s.sides[side::right].velocity = [](Vec3, double) { return Vec3{0.05, 0}; };
  s.initial = [](Vec3) { return flow::State{0.05, {}}; };
  const auto solver = flow::make_solver(device, voxels, s);
  solver->advance(3000);
  const flow::State state = solver->states(std::array{Cell{30, 1}})[0];
  EXPECT_NEAR(state.excess_density, 0, 1e-9);
  EXPECT_NEAR(state.velocity.x, 0.05, 1e-9);
  EXPECT_NEAR(solver->port_exchange(side::right).outflow, 4 * 0.05, 1e-9);
}

TEST_P(Flow, DivergenceIsFoundWhereItStarts) {
  flow::Settings s = settings("trt", 0.05, Type::wall, Type::wall);
  const Voxels voxels({{700, 200}, 1, {}});
  EXPECT_FALSE(flow::make_solver(device, voxels, s)->find_divergence(1));
  s.initial = [](Vec3 p) { return flow::State{p.x == 520.5 && p.y == 70.5 ? NAN : 0, {}}; };
  const auto solver = flow::make_solver(device, voxels, s);
  solver->advance(30);
  for (const int stride : {1, 16}) {
    const Vec3 place = solver->find_divergence(stride).value_or(Vec3{});
    EXPECT_DOUBLE_EQ(place.x, 520.5);
    EXPECT_NEAR(place.y, 70.5, stride / 2.0);
  }
}

INSTANTIATE_TEST_SUITE_P(, Flow, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
