#include "tailrace/linalg/conjugate_gradients.hpp"

#include <gtest/gtest.h>

#include <valarray>

namespace tailrace::test {
namespace {

struct Diagonal {
  std::valarray<double> a, r, x = 0.0 * r, p = x, q = x;

  [[nodiscard]] double precondition() const { return (r * r).sum(); }
  void advance_and_turn(double alpha, double beta) { x += alpha * p, p = r + beta * p; }
  double apply() { return q = a * p, (p * q).sum(); }
  double update_residual(double alpha) { return r -= alpha * q, std::sqrt((r * r).sum()); }
};

TEST(ConjugateGradients, TakeOneIterationForEachDistinctEigenvalue) {
  Diagonal system{{1, 4, 4, 9, 1}, {1, 2, 3, 4, 5}};
  const std::valarray<double> exact = system.r / system.a;
  int iterations = 0;
  linalg::conjugate_gradients(system, [&](double residual) { return ++iterations < 10 && residual > 1e-12; });
  EXPECT_EQ(iterations, 3);
  EXPECT_LT(std::abs(system.x - exact).max(), 1e-13);
}

TEST(ConjugateGradients, StopWhereThereIsNoWayDown) {
  Diagonal system{{0, 0}, {1, 2}};
  linalg::conjugate_gradients(system, [](double) { return true; });
  EXPECT_EQ(std::abs(system.x).max(), 0);
}

}  // namespace
}  // namespace tailrace::test
