#include "tailrace/linalg/bicgstab.hpp"

#include <gtest/gtest.h>

#include <valarray>

namespace tailrace::test {
namespace {

using Vector = std::valarray<double>;

/// One system of convection and diffusion on a line, whose solution is 1, 2, 3 and so on.
struct Line {
  static Vector times_matrix(const Vector& u) { return u - 0.6 * u.shift(-1) - 0.1 * u.shift(1); }

  [[nodiscard]] std::vector<linalg::Products> products(const Vector& y) const {
    return {{(r0 * y).sum(), (y * y).sum(), (r * y).sum(), (r * r).sum(), (r0 * r).sum()}};
  }
  std::vector<linalg::Products> turn(std::span<const linalg::Steps> s, bool /*first*/) {
    finish(s);
    r -= s[0].omega * t;
    p = r + s[0].beta * (p - s[0].omega * v);
    return products(v = times_matrix(p));
  }
  std::vector<linalg::Products> stabilize(std::span<const linalg::Steps> s) {
    r -= s[0].alpha * v;
    return products(t = times_matrix(r));
  }
  void finish(std::span<const linalg::Steps> s) { x += s[0].alpha * p + s[0].omega * r; }

  Vector solution{1, 2, 3, 4, 5, 6}, r0 = times_matrix(solution), r = r0, x = 0.0 * r0, p = x, v = x, t = x;
};

TEST(BiCgStab, EndsWithinTheSizeOfTheSystem) {
  Line line;
  std::vector<linalg::Descent> descents{{.goal = 1e-7, .floor = 1e-7}};
  EXPECT_LE(linalg::bicgstab(line, descents, 2e-16, [](int) { return true; }), 12);
  EXPECT_LT(std::abs(line.x - line.solution).max(), 1e-10);
}

TEST(BiCgStab, KnowsItsResidualAlsoHalfwayAndWhenStationary) {
  for (const bool stationary : {false, true}) {
    for (const int allowed : {3, 4}) {
      Line line;
      std::vector<linalg::Descent> descents{{.goal = 0, .floor = 0, .stationary = stationary}};
      EXPECT_EQ(linalg::bicgstab(line, descents, 2e-16, [&](int done) { return done < allowed; }), allowed);
      const Vector left = line.r0 - Line::times_matrix(line.x);
      EXPECT_NEAR(descents[0].reached, std::sqrt((left * left).sum() / (line.r0 * line.r0).sum()), 1e-12);
      EXPECT_LT(descents[0].reached, 0.3);
    }
  }
}

}  // namespace
}  // namespace tailrace::test
