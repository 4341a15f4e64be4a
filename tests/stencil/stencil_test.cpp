#include <cmath>
#include <numbers>

#include "stencil/plain_stencil.hpp"
#include "stencil/rules.hpp"
#include "support/backends.hpp"
#include "support/property.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/stencil/derivatives.hpp"
#include "tailrace/stencil/rule.hpp"

namespace tailrace::test {
namespace {

using stencil::Edge;

std::string indices(Edge edge) {
  std::string text;
  for (int i = -5; i <= 8; ++i) text += std::to_string(stencil::resolve(i, 4, edge));
  return text;
}

TEST(EdgeModes, MatchTheKnownMaps) {
  EXPECT_EQ(indices(Edge::clamp), "00000012333333");
  EXPECT_EQ(indices(Edge::mirror), "12321012321012");
  EXPECT_EQ(indices(Edge::wrap), "30123012301230");
  EXPECT_EQ(indices(Edge::reflect), "33210012332100");
  EXPECT_EQ(indices(Edge::constant), "-1-1-1-1-10123-1-1-1-1-1");
}

TEST(EdgeModes, EqualFoldingOneWidthAtATime) {
  check_property(500, [] {
    const int n = pick(1, 9), i = pick(-60, 60);
    const auto folded = [&](auto below, auto above) {
      int j = n == 1 ? 0 : i;
      while (!stencil::in_range(j, n)) j = j < 0 ? below(j) : above(j);
      return j;
    };
    RC_ASSERT(resolve(i, n, Edge::wrap) == folded([&](int j) { return j + n; }, [&](int j) { return j - n; }));
    RC_ASSERT(resolve(i, n, Edge::mirror) == folded([](int j) { return -j; }, [&](int j) { return 2 * n - 2 - j; }));
    RC_ASSERT(resolve(i, n, Edge::reflect) ==
              folded([](int j) { return -1 - j; }, [&](int j) { return 2 * n - 1 - j; }));
  });
}

template <class Rule>
void check_against_plain_steps(const Device& device) {
  check_property(device.is_gpu() ? 100 : 30, [&] {
    const stencil::Domain domain = pick_domain(Rule::dimensions);
    const int steps = pick(1, 9);
    std::array fields{pattern<float>(domain.shape, 37), pattern<float>(domain.shape, 59)};
    const Buffer<float> u(device, fields[0]), v(device, fields[1]);
    std::array<Buffer<float>, Rule::outputs> found;
    stencil::Pass<float, 2, Rule::outputs> all{domain, {u.data(), v.data()}, {}, steps};
    for (int k = 0; k < Rule::outputs; ++k) all.out[k] = (found[k] = Buffer<float>(device, u.size())).data();
    iterate_rule<Rule>(device, all);
    for (int step = 0; step < steps; ++step) {
      const auto before = fields;
      for (std::int64_t i = 0; i < domain.shape.count(); ++i) {
        const auto around = [&](int k) { return PlainNeighborhood<float>{before[k], domain, domain.shape.cell(i)}; };
        const auto values = stencil::evaluate<float, 2, Rule::outputs>(Rule{}, around);
        for (int k = 0; k < Rule::outputs; ++k) fields[k][i] = values[k];
      }
    }
    const bool same = found.front().download() == fields[0] && found.back().download() == fields[Rule::outputs - 1];
    RC_ASSERT(same);
  });
}

using Rules = OnBackend;

TEST_P(Rules, OverTwoArraysEqualPlainStepsBitForBit) {
  check_against_plain_steps<Coupled2d>(device);
  check_against_plain_steps<Driven3d>(device);
  check_against_plain_steps<Driven4d>(device);
}

using Derivatives = OnBackend;

TEST_P(Derivatives, OfALinearFlowAreExact) {
  // u = (x + 2y, 3z − y, 5x): the curl is (−3, −5, −2), S:S = 21 and Q = −1.
  const stencil::Domain domain{{8, 5, 6}, {}};
  std::vector<float> velocity(3 * domain.shape.count());
  const std::size_t n = domain.shape.count(), inner = domain.shape.index({3, 2, 4});
  for (std::size_t i = 0; i < n; ++i) {
    const auto [x, y, z, w] = domain.shape.cell(static_cast<std::int64_t>(i));
    for (std::size_t a = 0; const int value : {x + 2 * y, 3 * z - y, 5 * x})
      velocity[a++ * n + i] = 0.5F * static_cast<float>(value);
  }
  const Buffer<float> in(device, velocity);
  Buffer<float> out(device, 5 * n);
  const float* u = in.data();
  float* o = out.data();
  derive_3d(device, domain, 0.5, {u, u + n, u + 2 * n}, {o, o + n, o + 2 * n, o + 3 * n, o + 4 * n});
  for (std::size_t k = 0; const double exact : {-3.0, -5.0, -2.0, -1.0, std::sqrt(42.0)})
    EXPECT_NEAR(out.download()[k++ * n + inner], exact, 1e-5);
  derive_2d(device, domain, 0.5, {u, u + n}, {o, o + n});
  EXPECT_NEAR(out.download()[n + inner], std::sqrt(8.0), 1e-5);
}

TEST_P(Derivatives, AreRightUpToPeriodicAndReflectingEdges) {
  const Extent n{37, 21};
  const double a = 2 * std::numbers::pi / n.x, b = std::numbers::pi / n.y, spacing = 0.25;
  std::vector<float> u, v, exact;
  for (std::int64_t i = 0; i < n.count(); ++i) {
    const double x = n.cell(i).x + 0.5, y = n.cell(i).y + 0.5;
    u.push_back(static_cast<float>(std::cos(b * y)));
    v.push_back(static_cast<float>(std::sin(a * x)));
    exact.push_back(static_cast<float>((std::sin(a) * std::cos(a * x) + std::sin(b) * std::sin(b * y)) / spacing));
  }
  const Buffer<float> du(device, u), dv(device, v);
  Buffer<float> out(device, u.size()), strain(device, u.size());
  stencil::derive_2d(device, {stencil::Shape::of(n), {Edge::wrap, Edge::reflect}}, spacing, {du.data(), dv.data()},
                     {out.data(), strain.data()});
  const std::vector<float> found = out.download();
  for (std::size_t i = 0; i < exact.size(); ++i) ASSERT_NEAR(found[i], exact[i], 1e-6) << i;
}

INSTANTIATE_TEST_SUITE_P(, Rules, each_device, backend_name);
INSTANTIATE_TEST_SUITE_P(, Derivatives, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
