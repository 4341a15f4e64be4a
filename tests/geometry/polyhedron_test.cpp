#include "tailrace/geometry/polyhedron.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>

#include "support/files.hpp"
#include "support/property.hpp"
#include "tailrace/geometry/mending.hpp"
#include "tailrace/geometry/voxels.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace::test {
namespace {

using geometry::polyhedron;
using testing::HasSubstr;

constexpr Grid unit_cells{{12, 12, 12}, 1, {}, 3};

std::int64_t solid_cells(const std::vector<Triangle>& triangles, const Grid& grid = unit_cells) {
  geometry::Voxels voxels(grid, 2);
  voxels.add(polyhedron(triangles).shape);
  return voxels.solid_cells(0);
}

/// From `cells` cells along the longest side.
double volume(const std::vector<Triangle>& triangles, int cells) {
  const Box3 box = geometry::bounds(triangles);
  Grid grid{{}, largest(box.size()) / cells, box.low, 3};
  for (int a = 0; a < 3; ++a) grid.cells[a] = static_cast<int>(box.size()[a] / grid.cell_size) + 1;
  return static_cast<double>(solid_cells(triangles, grid)) * std::pow(grid.cell_size, 3);
}

std::vector<Triangle> load(const fs::path& path) {
  std::vector<Triangle> all;
  for (const io::StlPart& part : io::parse_stl(io::read_file(path), path.string()))
    std::ranges::copy(part.triangles, std::back_inserter(all));
  return all;
}

TEST(Polyhedron, CornersEdgesAndFacesOnCellCentersCountOnce) {
  EXPECT_EQ(solid_cells(box_triangles({{1.5, 2.5, 3.5}, {6.5, 7.5, 8.5}})), 125);
}

TEST(Polyhedron, TrianglesMayFaceAnyWay) {
  std::vector<Triangle> box = box_triangles({{2, 2, 2}, {8, 8, 8}});
  for (Triangle& triangle : box) {
    std::swap(triangle[0], triangle[1]);
    EXPECT_EQ(solid_cells(box), 216);
    EXPECT_EQ(polyhedron(box).holes, 0);
  }
}

TEST(Polyhedron, BodiesThatOverlapAreJoinedAndAHollowStaysEmpty) {
  std::vector<Triangle> both = box_triangles({{1, 1, 1}, {7, 7, 7}}), hollow = both;
  for (const Triangle& t : box_triangles({{5, 5, 5}, {9, 9, 9}})) both.push_back(t);
  for (const Triangle& t : box_triangles({{3, 3, 3}, {5, 5, 5}})) hollow.push_back({t[1], t[0], t[2]});
  EXPECT_EQ(solid_cells(both), 216 + 64 - 8);
  EXPECT_EQ(solid_cells(hollow), 216 - 8);
  for (Triangle& triangle : std::span(both).subspan(12)) {  // until the second body is inside out
    std::swap(triangle[0], triangle[1]);
    EXPECT_EQ(solid_cells(both), 216 + 64 - 8);
  }
}

TEST(Polyhedron, CracksNeitherEmptyItNorPutWallsInsideIt) {
  for (const double width : {1e-6, 3e-3}) {
    std::vector<Triangle> box = box_triangles({{2, 2, 2}, {9, 9, 9}});
    double phase = 0;
    for (Triangle& triangle : box) {
      for (Vec3& corner : triangle) {
        ++phase;
        corner += width * Vec3{std::sin(phase), std::sin(2 * phase), std::cos(3 * phase)};
      }
    }
    EXPECT_EQ(polyhedron(box).holes, 0);
    EXPECT_EQ(solid_cells(box), 343);
    EXPECT_FALSE(polyhedron(box).shape->passage({3, 3.3, 4.1}, {8, 7.6, 4.4}));
  }
  // Each triangle has a corner in the middle of a neighbour's edge.
  std::vector<Triangle> seamed;
  for (const auto& [a, b, c] : box_triangles({{2, 2, 2}, {9, 9, 9}})) {
    const Vec3 cut = a + (0.3 + 0.01 * static_cast<double>(seamed.size())) * (b - a);
    seamed.insert(seamed.end(), {Triangle{a, cut, c}, Triangle{cut, b, c}});
  }
  EXPECT_GT(polyhedron(seamed).holes, 0);
  EXPECT_EQ(solid_cells(seamed), 343);
  EXPECT_FALSE(polyhedron(seamed).shape->passage({3, 3.3, 4.1}, {8, 7.6, 4.4}));
}

TEST(Polyhedron, HolesAreClosed) {
  std::vector<Triangle> tube = box_triangles({{2, 2, 2}, {8, 8, 8}});
  tube.erase(tube.begin(), tube.begin() + 4);
  EXPECT_EQ(polyhedron(tube).holes, 2);
  EXPECT_EQ(polyhedron(tube).open_edges, 8);
  EXPECT_EQ(solid_cells(tube), 216);
}

TEST(Polyhedron, ASheetOrAThinPlateLetsNoLinkThrough) {
  const std::vector<Triangle> sheet{Triangle{{{-30, -30, 2}, {90, -30, 9.5}, {-30, 90, 14}}}};
  geometry::Motion tilt = geometry::Motion::turning({20, 10, 0});
  tilt.shift = {6, 6, 6};
  for (const auto& shape :
       {polyhedron(sheet).shape, moved(polyhedron(box_triangles({{-30, -30, 0}, {30, 30, 0.01}})).shape, tilt)}) {
    geometry::Voxels voxels(unit_cells);
    voxels.add(shape);
    std::vector<Cell> reached{{0, 0, 0}};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (int k = 0; k < 27; ++k) {
        const Cell c = reached[next], step = Extent{3, 3, 3}.cell(k) + Cell{-1, -1, -1};
        if (voxels.open(c, step) && std::ranges::count(reached, c + step) == 0) reached.push_back(c + step);
      }
    }
    EXPECT_THAT(reached.size(), testing::AllOf(testing::Gt(500), testing::Lt(1300)));
  }
}

TEST(Polyhedron, FrontalAreaIsThatOfTheShadow) {
  const auto cube = moved(polyhedron(box_triangles({{}, {1, 1, 1}})).shape, geometry::Motion::turning({0, 0, 45}));
  EXPECT_NEAR(frontal_area(*cube, cube->bounds().grown(1)), std::sqrt(2), 1e-3);
}

TEST(Stl, PublishedFilesAreReadAndKeepTheirVolumeWhenTurned) {
  const fs::path folder = outside_path("inputs/stl");
  if (!fs::exists(folder)) GTEST_SKIP() << "set TAILRACE_TEST_DATA to find " << folder;
  const std::vector<std::string> rows = lines(io::read_file(folder / "expected.csv"));
  ASSERT_GE(rows.size(), 13);
  for (const std::string& row : std::span(rows).subspan(1)) {
    const std::vector<std::string> facts = split(row, ',');
    EXPECT_TRUE(io::is_stl(io::read_file(folder / facts[0]), "")) << facts[0];
    const std::vector<Triangle> triangles = load(folder / facts[0]);
    EXPECT_EQ(triangles.size(), std::stoul(facts[3])) << facts[0];
    EXPECT_NEAR(geometry::bounds(triangles).high.y, std::stod(facts[12]), 1e-6 * std::abs(std::stod(facts[12])))
        << facts[0];
    EXPECT_EQ(polyhedron(triangles).open_edges, std::stoul(facts[5])) << facts[0];
    // The listed volume means nothing for the open teapot, nor for multibody.stl, where some triangles face inwards.
    double exact = 0;
    const geometry::Mended mended = geometry::mend(triangles);
    for (const auto* list : {&mended.triangles, &mended.patches}) {
      for (const Triangle& t : *list) exact += dot(t[0], cross(t[1], t[2])) / 6;
    }
    exact = std::abs(exact);
    if (facts[0] != "teapot.stl" && facts[0] != "multibody.stl") {
      EXPECT_NEAR(exact / std::stod(facts[6]), 1, 1e-5) << facts[0];
    }
    for (const double degrees : {0, 30, 90}) {
      const geometry::Motion turn = geometry::Motion::turning({degrees, 0, degrees});
      std::vector<Triangle> turned = triangles;
      for (Triangle& t : turned) t = {turn(t[0]), turn(t[1]), turn(t[2])};
      // Flat walls are only as exact as whole cells are.
      const Vec3 size = geometry::bounds(triangles).size();
      const int cells = static_cast<int>(std::max(100.0, 30 * largest(size) / -largest(-1 * size)));
      EXPECT_NEAR(volume(turned, cells) / exact, 1, 0.02) << facts[0] << " at " << degrees;
    }
  }
}

TEST(Stl, BothEncodingsReadBack) {
  check_property(40, [] {
    std::vector<Triangle> triangles(pick(1, 6));
    const std::string_view gap = std::array{"\n", "\r\n", " ", "\t\n"}[pick(0, 3)];
    std::string text, binary = fmt::format("{:80}{:c}", "solid heading", triangles.size()) + std::string(3, 0);
    for (Triangle& t : triangles) {
      text += fmt::format("solid part{0}facet normal 0 0 1{0}outer loop{0}", gap);
      binary.append(12, 0);
      for (Vec3& p : t) {
        for (int a = 0; a < 3; ++a) {
          p[a] = std::ldexp(pick(-1'000'000, 1'000'000), pick(-40, 40));
          binary.append(std::bit_cast<std::array<char, 4>>(static_cast<float>(p[a])).data(), 4);
        }
        text += fmt::format("vertex {} {} {}{}", p.x, p.y, p.z, gap);
      }
      text += fmt::format("endloop{0}endfacet{0}endsolid part{0}", gap);
      binary.append(2, 0);
    }
    for (const std::string& bytes : {text, binary}) {
      std::vector<Triangle> found;
      for (const io::StlPart& part : io::parse_stl(bytes, ""))
        found.insert(found.end(), part.triangles.begin(), part.triangles.end());
      RC_ASSERT(found == triangles);
    }
  });
}

TEST(Stl, DamageIsNamed) {
  const std::string facet =
      "facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 1 0 0\n vertex 0 1e0 +0\n endloop\nendfacet\n";
  const auto refused = [](const std::string& bytes) {
    return refusal([&] { static_cast<void>(io::parse_stl(bytes, "a.stl")); });
  };
  EXPECT_EQ(
      io::parse_stl("solid one\n" + facet + "endsolid\nsolid two parts\r\n" + facet + "endsolid x", "").at(1).name,
      "two parts");
  EXPECT_THAT(refused("solid\n" + facet), HasSubstr("the file ends"));
  EXPECT_THAT(refused("solid\n" + facet.substr(0, 52) + " 1,5"), HasSubstr("a.stl:5: expected a number"));
  EXPECT_THAT(refused("solid\n" + facet.substr(0, 52) + " 1e300"), HasSubstr("a number up to 1e+30"));
  EXPECT_THAT(refused("solid\nendsolid"), HasSubstr("no triangles"));
  std::string binary = io::read_file(source_path("examples/shapes/pipe.stl"));
  EXPECT_THAT(refused(binary.substr(0, 1000)), HasSubstr("promises 512 triangles"));
  EXPECT_THAT(refused(binary.replace(84 + 50 + 12, 4, "\xff\xff\xff\xff")), HasSubstr("triangle 2"));
}

}  // namespace
}  // namespace tailrace::test
