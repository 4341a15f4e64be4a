#include <gmock/gmock.h>

#include "support/files.hpp"
#include "tailrace/geometry/voxels.hpp"
#include "tailrace/report/color.hpp"
#include "tailrace/report/frame.hpp"
#include "tailrace/report/page.hpp"
#include "tailrace/report/scene.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

TEST(Frames, ShowUpAsUpAndPositiveAsRed) {
  report::FramePainter painter({.view = {{0, 0}, {128, 62.4}}, .title = "title", .quantity = "spin", .range = 2});
  const Grid& pixels = painter.pixels();
  painter.set_solid(geometry::coverage({geometry::sphere({20, 50}, 5)}, pixels));
  std::vector<float> values(pixels.cells.count());
  for (std::int64_t i = 0; i < std::ssize(values); ++i)
    values[i] = pixels.center(pixels.cells.cell(i)).y > 31 ? 1 : -1e9F;
  const io::Image frame = painter.paint(values, "caption");
  const auto at = [&](int x, int y) { return frame.pixels[frame.size.index({x, y})]; };
  EXPECT_EQ(at(200, 124), report::ink);
  EXPECT_EQ(at(600, 124), report::diverging(0.5));
  EXPECT_GT(at(600, 124).red, 2 * at(600, 124).blue);
  EXPECT_EQ(at(200, 500), report::diverging(-1));
  EXPECT_GT(at(200, 500).blue, 2 * at(200, 500).red);
}

TEST(Frames, CarryTheirLabels) {
  if (!report::has_font()) GTEST_SKIP() << "this machine has no font";
  io::Image image{{100, 30}, std::vector(3000, report::paper)};
  report::draw_text(image, "\u22124 \u00b5m", {50, 22}, 22, report::Align::right);
  std::array<int, 2> marked{};
  for (std::int64_t i = 0; i < 3000; ++i)
    marked[image.size.cell(i).x > 50 ? 1 : 0] += image.pixels[i] == report::paper ? 0 : 1;
  EXPECT_GT(marked[0], 100);
  EXPECT_EQ(marked[1], 0);
}

TEST(Scene, ShowsXToTheRightAndYUp) {
  report::Scene scene{
      .view = {{-8, -8, -8}, {8, 8, 8}}, .bodies = {}, .vessels = {}, .grid = {{32, 32, 32}, 0.5, {-8, -8, -8}, 3}};
  for (std::int64_t i = 0; i < scene.grid.cells.count(); ++i) {
    const Vec3 p = scene.grid.center(scene.grid.cells.cell(i));
    scene.values.push_back(static_cast<float>(2 - std::min(norm(p - Vec3{5, 0, 0}), norm(p - Vec3{0, 5, 0}))));
    scene.tints.push_back(p.x > p.y ? 0.6F : -0.6F);
  }
  const auto middle_of = [&](int sign) {
    const io::Image image = render(scene, {}, "", 2);
    Vec3 sum;
    for (std::int64_t i = 0; i < image.size.count(); ++i) {
      if (sign * (image.pixels[i].red - image.pixels[i].blue) > 50)
        sum += as_vector(image.size.cell(i)) + Vec3::unit(2);
    }
    return sum / sum.z;
  };
  EXPECT_GT(middle_of(1).x, 700);
  EXPECT_NEAR(middle_of(-1).x, 640, 10);
  EXPECT_LT(middle_of(-1).y, 250);
  scene.bodies = {geometry::sphere({0, 5, 0}, 3)};
  EXPECT_TRUE(std::isnan(middle_of(-1).x));  // the body hides it
}

TEST(Ticks, AreRoundAndInRange) {
  EXPECT_THAT(report::ticks(-0.33, 0.61), testing::Pointwise(testing::DoubleNear(1e-12), {-0.2, 0.0, 0.2, 0.4, 0.6}));
  EXPECT_DOUBLE_EQ(report::round_down(0.001), 0.001);
  EXPECT_DOUBLE_EQ(report::round_down(499), 200);
}

TEST(Page, EscapesNamesAndEmbedsFiles) {
  const io::ScratchFolder scratch;
  io::write_file(scratch.path() / "a.png", "\xff\x01mixed");
  report::Page page("<b>&.png", "");
  page.media(scratch.path() / "a.png", "a \"picture\"");
  EXPECT_THAT(page.html(), HasSubstr("<h1>&#60;b&#62;&#38;.png</h1>"));
  EXPECT_THAT(page.html(), HasSubstr(R"(alt="a &#34;picture&#34;" src="data:image/png;base64,/wFtaXhlZA==")"));
}

TEST(Summary, RoundsFiguresToTheirUncertainty) {
  report::Summary summary;
  summary.figures.drag = {1.37734, 0.0123};
  summary.figures.lift = {-0.00002, 0.0009};
  summary.figures.steady = summary.has_obstacle = true;
  const std::vector<report::Row> rows = headline_rows(summary);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].value, "1.38 \u00b1 0.02");
  EXPECT_EQ(rows[1].value, "0.0000 \u00b1 0.0009");
  EXPECT_EQ(rows[2].value, "steady");
}

}  // namespace
}  // namespace tailrace::test
