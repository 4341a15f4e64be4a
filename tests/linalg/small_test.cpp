#include "support/property.hpp"
#include "tailrace/linalg/anderson.hpp"
#include "tailrace/linalg/principal_axes.hpp"

namespace tailrace::test {
namespace {

TEST(Anderson, SolvesALinearIterationOfThreeModesInFourSteps) {
  // One mode is slow, and one grows.
  const Vec3 rates{0.99, 0.5, -1.5};
  linalg::Anderson anderson(4);
  std::array<Vec3, 4> changes;
  Vec3 x;
  for (std::size_t step = 0; step < 4; ++step) {
    ASSERT_EQ(anderson.place(), step);
    for (int a = 0; a < 3; ++a) changes[step][a] = (rates[a] - 1) * x[a] + 1;
    std::array<double, 4> products{};
    for (std::size_t i = 0; i <= step; ++i) products[i] = dot(changes[i], changes[step]);
    for (std::size_t i = 0; const double factor : anderson.mix(products)) x += factor * changes[i++];
  }
  for (int a = 0; a < 3; ++a) EXPECT_NEAR(x[a] * (1 - rates[a]), 1, 1e-3);
  EXPECT_EQ(anderson.place(), 0);
}

TEST(PrincipalAxes, AreOrthonormalEigenvectorsInFallingOrder) {
  check_property(200, [] {
    const int dimensions = pick(2, 3);
    std::array<Vec3, 3> a{};
    for (int i = 0; i < dimensions; ++i) {
      for (int j = 0; j <= i; ++j) a[i][j] = a[j][i] = pick(-2, 2);
    }
    const std::vector<linalg::PrincipalAxis> axes = linalg::principal_axes(a, dimensions);
    for (int i = 0; i < dimensions; ++i) {
      const auto [value, v] = axes[i];
      RC_ASSERT(norm(Vec3{dot(a[0], v), dot(a[1], v), dot(a[2], v)} - value * v) < 1e-12);
      for (int j = 0; j <= i; ++j) RC_ASSERT(std::abs(dot(v, axes[j].direction) - (i == j ? 1 : 0)) < 1e-12);
      if (i > 0) RC_ASSERT(axes[i - 1].value >= value);
    }
  });
}

}  // namespace
}  // namespace tailrace::test
