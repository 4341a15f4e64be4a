#include <cmath>
#include <numbers>

#include "support/backends.hpp"
#include "support/property.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/stencil/curl.hpp"

namespace tailrace::test {
namespace {

using stencil::Edge;

std::string indices(Edge edge) {
  std::string text;
  for (int i = -5; i <= 8; ++i) text += std::to_string(stencil::resolve(i, 4, edge));
  return text;
}

TEST(Edges, MatchTheKnownMaps) {
  EXPECT_EQ(indices(Edge::clamp), "00000012333333");
  EXPECT_EQ(indices(Edge::mirror), "12321012321012");
  EXPECT_EQ(indices(Edge::wrap), "30123012301230");
  EXPECT_EQ(indices(Edge::reflect), "33210012332100");
}

TEST(Edges, EqualFoldingOneWidthAtATime) {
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

using Curl = OnBackend;

TEST_P(Curl, IsRightUpToPeriodicAndReflectingEdges) {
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
  Buffer<float> out(device, u.size());
  stencil::curl(device, {du.data(), n}, {dv.data(), n}, spacing, {Edge::wrap, Edge::reflect}, {out.data(), n});
  const std::vector<float> found = out.download();
  for (std::size_t i = 0; i < exact.size(); ++i) ASSERT_NEAR(found[i], exact[i], 1e-6) << i;
}

INSTANTIATE_TEST_SUITE_P(, Curl, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
