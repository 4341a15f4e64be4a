// The collisions in 3D against their definitions and against exact flows.
#include <numbers>

#include "support/backends.hpp"
#include "support/populations.hpp"
#include "tailrace/flow/collisions.hpp"

namespace tailrace::test {
namespace {

template <class Lattice>
class Moment {
 public:
  explicit Moment(const flow::Populations<Lattice, double>& f) : f_(f) {}

  /// Σ f Π (e_a − u_a) over `axes`.
  [[nodiscard]] double about(Vec3 u, const std::vector<int>& axes) const {
    double sum = 0;
    for (int i = 0; i < Lattice::q; ++i) {
      double term = f_[i] + Lattice::weight(i);
      for (const int a : axes) term *= Lattice::velocity(i, a) - u[a];
      sum += term;
    }
    return sum;
  }
  [[nodiscard]] double density() const { return about({}, {}); }
  [[nodiscard]] Vec3 velocity() const { return Vec3{about({}, {0}), about({}, {1}), about({}, {2})} / density(); }

  /// By the recursion between cumulants and moments: the first axis pairs with each subset of the others.
  [[nodiscard]] double cumulant(const std::vector<int>& axes) const {
    double value = about(velocity(), axes) / density();
    for (unsigned subset = 0; subset + 1 < 1U << (axes.size() - 1); ++subset) {
      std::vector<int> with{axes[0]}, rest;
      for (std::size_t k = 1; k < axes.size(); ++k) ((subset >> (k - 1) & 1) != 0 ? with : rest).push_back(axes[k]);
      value -= cumulant(with) * about(velocity(), rest) / density();
    }
    return value;
  }

 private:
  flow::Populations<Lattice, double> f_;
};

template <class Lattice>
flow::Populations<Lattice, double> stirred() {
  flow::Populations<Lattice, double> f{};
  for (int i = 0; i < Lattice::q; ++i) {
    f[i] = equilibrium(flow::Direction::of<Lattice>(i), {0.03, {0.1, -0.06, Lattice::dimensions == 3 ? 0.04 : 0}}) +
           Lattice::weight(i) * 0.1 * std::sin(1 + i * i);
  }
  return f;
}

template <class Lattice>
using OnLattice = testing::Test;
using AllLattices = testing::Types<flow::D2Q9, flow::D3Q19, flow::D3Q27>;
TYPED_TEST_SUITE(OnLattice, AllLattices, );

TYPED_TEST(OnLattice, RestIsIsotropicToFourthOrder) {
  const Moment<TypeParam> rest({});
  EXPECT_NEAR(rest.density(), 1, 1e-15);
  for (int a = 0; a < TypeParam::dimensions; ++a) {
    const int b = (a + 1) % TypeParam::dimensions;
    EXPECT_NEAR(rest.about({}, {a, a}), 1.0 / 3, 1e-15);
    EXPECT_NEAR(rest.about({}, {a, b}), 0, 1e-15);
    EXPECT_NEAR(rest.about({}, {a, a, b, b}), 1.0 / 9, 1e-15);
  }
  for (int i = 0; i < TypeParam::q; ++i) EXPECT_EQ(TypeParam::direction(-TypeParam::step(i)), flow::opposite(i));
}

TYPED_TEST(OnLattice, EveryCollisionKeepsMassAndMomentum) {
  for (const std::string_view name : flow::collision_names()) {
    auto f = stirred<TypeParam>();
    const Moment before(f);
    flow::visit_collision<TypeParam>(
        flow::Collisions::index(name), [&](auto model) { model.collide(f, 0.6); }, flow::Collisions{});
    EXPECT_NEAR(Moment(f).density(), before.density(), 1e-15) << name;
    EXPECT_LT(norm(Moment(f).velocity() - before.velocity()), 1e-15) << name;
  }
}

TYPED_TEST(OnLattice, RegularizedRebuildsTheThirdMomentsFromTheSecond) {
  auto f = stirred<TypeParam>();
  flow::Regularized::collide(f, 0.6);
  for (int a = 0; a < TypeParam::dimensions; ++a) {
    const Moment after(f);
    EXPECT_NEAR(after.about(after.velocity(), {a, a, (a + 1) % TypeParam::dimensions}), 0, 1e-15);
  }
}

TEST(Cumulant, RelaxesTheShearAndClearsEveryHigherCumulant) {
  auto f = stirred<flow::D3Q27>();
  const Moment before(f);
  flow::Cumulant::collide(f, 0.6);
  const Moment after(f);
  for (int k = 0; k < 27; ++k) {
    const Cell order = Extent{3, 3, 3}.cell(k);
    std::vector<int> axes;
    for (int a = 0; a < 3; ++a) axes.insert(axes.end(), order[a], a);
    if (axes.size() > 2) {
      EXPECT_NEAR(after.cumulant(axes), 0, 1e-15) << k;
    } else if (axes.size() == 2 && axes[0] != axes[1]) {
      EXPECT_NEAR(after.cumulant(axes), (1 - 1 / 0.6) * before.cumulant(axes), 1e-15) << k;
    }
  }
}

class Wave : public OnBackend {
 protected:
  /// The viscosity at which a shear wave along a diagonal, or along z, decays while it drifts at `drift`, over the true
  /// one.
  [[nodiscard]] double viscosity_ratio(const std::string& lattice, const std::string& collision, int n, int diagonal,
                                       double drift) const {
    constexpr double viscosity = 0.02, amplitude = 1e-4;
    const double k = 2 * std::numbers::pi / n;
    const Vec3 along = Vec3{1.0 * diagonal, 0, 1} / std::sqrt(1 + diagonal), across = cross(Vec3::unit(1), along);
    flow::Settings s{.lattice = lattice, .collision = collision, .precision = Precision::float64};
    s.sides.fill({flow::Boundary::Type::periodic});
    s.viscosity = [](double) { return viscosity; };
    s.initial = [=](Vec3 p) {
      return flow::State{0, drift * along + amplitude * std::sin(k * (diagonal * p.x + p.z)) * across};
    };
    const auto solver = flow::make_solver(device, geometry::Voxels({{n, 1, n}, 1, {}, 3}), s);
    const auto energy = [&] { return solver->census().kinetic_energy - 0.5 * drift * drift * n * n; };
    const int steps = n * n / 4;
    solver->advance(steps / 4);
    const double first = energy();
    solver->advance(steps);
    return std::log(first / energy()) / (2 * (1 + diagonal) * k * k * steps) / viscosity;
  }
};

TEST_P(Wave, DecaysAtTheViscosityToSecondOrder) {
  for (const auto& [lattice, collision] : models(3)) {
    const double coarse = viscosity_ratio(lattice, collision, 32, 0, 0) - 1,
                 fine = viscosity_ratio(lattice, collision, 64, 0, 0) - 1;
    EXPECT_NEAR(std::log2(coarse / fine), 2, 0.2) << lattice << collision;
    EXPECT_NEAR(viscosity_ratio(lattice, collision, 64, 1, 0), 1, 0.01) << lattice << collision;
  }
}

TEST_P(Wave, DecaysAlikeInAMovingFrameWithTheCumulantCollision) {
  const auto change = [&](const char* collision) {
    return std::abs(viscosity_ratio("D3Q27", collision, 64, 1, 0.15) - viscosity_ratio("D3Q27", collision, 64, 1, 0));
  };
  EXPECT_LT(change("cumulant"), 0.003);
  EXPECT_GT(change("bgk"), 0.03);
}

INSTANTIATE_TEST_SUITE_P(, Wave, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
