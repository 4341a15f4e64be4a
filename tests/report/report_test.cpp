#include <gmock/gmock.h>

#include "support/files.hpp"
#include "tailrace/report/color.hpp"
#include "tailrace/report/frame.hpp"
#include "tailrace/report/page.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

TEST(Frames, ShowUpAsUpAndPositiveAsRed) {
  report::FramePainter painter({.view = {{0, 0}, {128, 62.4}}, .title = "title", .quantity = "spin", .range = 2});
  painter.add_solid(geometry::circle({20, 50}, 5));
  const Grid& pixels = painter.pixels();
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
  summary.figures.steady = true;
  const std::vector<report::Row> rows = headline_rows(summary);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].value, "1.38 \u00b1 0.02");
  EXPECT_EQ(rows[1].value, "0.0000 \u00b1 0.0009");
  EXPECT_EQ(rows[2].value, "steady");
}

}  // namespace
}  // namespace tailrace::test
