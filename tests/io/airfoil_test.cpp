#include "tailrace/io/airfoil.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/files.hpp"
#include "support/property.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

double area(const std::string& text) {
  const std::vector<Vec2> points = io::parse_airfoil(text, "foil.dat");
  double sum = 0;
  for (std::size_t i = 0; i < points.size(); ++i) sum += cross(points[i], points[(i + 1) % points.size()]) / 2;
  return sum;
}

std::string refused(const std::string& text) {
  return refusal([&] { area(text); });
}

TEST(Airfoils, BothFormsAndEverydaySpellingsGiveOneShape) {
  for (const char* text : {
           "Diamond\n1 0\n0.5 0.1\n0 0\n0.5 -0.05\n1 0\n",
           "Diamond\n 3. 3.\n\n0 0\n0.5 0.1\n1 0\n\n0 0\n.5 -.05\n1 0\n",
           "\ufeff1,0\r\n0.5,0.1\r\n0,0\r\n0.5,-5e-2\r\n1,0",
           "1 0 0\n0.5 0.1 0\n0 0 0\n0.5 -0.05 0.0\n1 0 0\n",
           "1,0,0\n0.5,0.1,0\n0,0,0\n0.5,-0.05,0\n1,0,0\n",
           "x,y\n1,0\n\"0,5\",\"0,1\"\n\"0\",0\n\"0,5\",\"-0,05\"\n1, 0\n",
           "1 0\n,5 ,1\n0 0\n,5 -,05\n1 0\n",
           "NACA 0012\nx\ty\n1\t0\r0,5\t0,1\r0\t0\r0,5\t-0,05\r1\t0\rfrom a tunnel test\n",
           "# note\n1;0\n0,5;0,1 # top\n;\n0;0\n0,5;\u22120,05\n1;0\n",
       }) {
    EXPECT_NEAR(area(text), 0.075, 1e-12) << text;
  }
  std::string wide = "\xff\xfe";
  for (const char c : std::string("1 0\n0.5 0.1\n0 0\n0.5 -0.05\n1 0\n")) wide += {c, 0};
  EXPECT_NEAR(area(wide), 0.075, 1e-12);
  EXPECT_NEAR(area("in mm\n100 2\n50 10\n0 0\n50 -5\n100 -2\n"), 850, 1e-9);
}

TEST(Airfoils, FaultsAreNamed) {
  EXPECT_THAT(refused("name\n1 0\n0.5 O.1\n0 0\n1 0\n"), HasSubstr("foil.dat:3:"));
  EXPECT_THAT(refused("name\n1 0\n0.5 0.1\nlower\n0 0\n1 0\n"), HasSubstr("foil.dat:4:"));
  EXPECT_THAT(refused("name\n1 0\n0.5 0.1\n0 0\n0.3 -0.05\n"), HasSubstr("truncated"));
  EXPECT_THAT(refused("name\n3 3\n0 0\n0.5 0.1\n1 0\n0 0\n"), HasSubstr("promises 3 + 3 points, but 4"));
  EXPECT_THAT(refused("name\n1 0\n0 0\n1 0\n"), HasSubstr("no area"));
  EXPECT_THAT(refused("name\n1,0,0,0\n0,5,0,1\n"), HasSubstr("foil.dat:2: expected two numbers, x and y; if commas"));
  EXPECT_THAT(refused("Dear reader,\n"), HasSubstr("neither"));
}

TEST(Airfoils, SurviveAnySpreadsheet) {
  check_property(200, [] {
    const bool comma = pick(0, 1) == 1;
    const std::string quote = pick(0, 1) == 1 ? "\"" : "";
    const auto between = *rc::gen::element<std::string>(" ", "\t", ";", ", ", comma && quote.empty() ? "\u00a0" : ",");
    const auto line_end = *rc::gen::element<std::string>("\n", "\r\n", "\r", " \n\n");
    const auto spelled = [&](double value) {
      std::string number = fmt::format("{}", value);
      if (comma) std::ranges::replace(number, '.', ',');
      return fmt::format("{0}{1}{0}", quote, number);
    };
    const double chord = pick(1, 200);
    std::vector<Vec2> points;
    std::string text = "A name" + line_end;
    for (int i = 0, count = pick(3, 40); i <= count; ++i) {
      const double angle = 2 * M_PI * i / count;
      points.push_back({chord * std::cos(angle), std::sin(angle) / 10});
      text += fmt::format("{}{}{}{}", spelled(points.back().x), between, spelled(points.back().y), line_end);
    }
    RC_ASSERT(std::ranges::equal(io::parse_airfoil(text, "foil.dat"), points,
                                 [](Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }));
  });
}

TEST(Airfoils, PublishedFilesHaveTheirAreas) {
  const fs::path folder = outside_path("inputs/airfoils");
  if (!fs::exists(folder)) GTEST_SKIP() << "set TAILRACE_TEST_DATA to find " << folder;
  for (const auto& [name, expected] : {std::pair{"naca0012.dat", 0.082095},
                                       {"clarky.dat", 0.080937},
                                       {"e387.dat", 0.057285},
                                       {"s1223.dat", 0.064920}}) {
    EXPECT_NEAR(area(io::read_file(folder / name)), expected, 1e-6) << name;
  }
}

}  // namespace
}  // namespace tailrace::test
