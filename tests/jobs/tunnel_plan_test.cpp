// How a picture and options become a case.
#include <gmock/gmock.h>
#include <png.h>

#include <cmath>

#include "support/files.hpp"
#include "tailrace/jobs/tunnel.hpp"

namespace tailrace::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class TunnelPlan : public testing::Test {
 protected:
  TunnelPlan() {
    options.input = source_path("examples/disc.png");
    options.reynolds = 100;
  }

  [[nodiscard]] jobs::Job plan() const { return plan_tunnel(options, cpu_device()); }
  [[nodiscard]] Vec3 body_size() const { return plan().description.solids[0].shape->bounds().size(); }

  /// A block of 40 × 10 pixels on a background, each as red, green, blue and alpha.
  void use_block(std::array<png_byte, 4> block, std::array<png_byte, 4> background) {
    constexpr Extent size{60, 30};
    std::vector pixels(size.count(), background);
    for (int y = 10; y < 20; ++y) std::fill_n(&pixels[size.index({10, y})], 40, block);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = size.x;
    image.height = size.y;
    image.format = PNG_FORMAT_RGBA;
    options.input = scratch.path() / "block.JPG";  // the content decides, not the name
    ASSERT_NE(png_image_write_to_file(&image, options.input.c_str(), 0, pixels.data(), 0, nullptr), 0);
  }

  io::ScratchFolder scratch;
  jobs::TunnelOptions options;
};

TEST_F(TunnelPlan, FindsTheSameBodyInAnyInk) {
  const auto expect_block = [&] {
    EXPECT_NEAR(body_size().x, 1, 1e-9);
    EXPECT_NEAR(body_size().y, 0.25, 1e-6);
  };
  use_block({0, 0, 0, 255}, {0, 0, 0, 0});
  expect_block();
  use_block({255, 220, 0, 255}, {255, 255, 255, 255});
  expect_block();
  use_block({255, 255, 255, 255}, {0, 0, 0, 255});
  EXPECT_THAT(refusal([&] { static_cast<void>(plan()); }), HasSubstr("add --invert"));
  options.invert = true;
  expect_block();
}

TEST_F(TunnelPlan, TurnsTheBodyAndSizesTheTunnelToIt) {
  use_block({0, 0, 0, 255}, {255, 255, 255, 255});
  options.angle = 90;
  options.resolution = 31;
  EXPECT_NEAR(body_size().y, 1, 1e-9);
  EXPECT_EQ(plan().description.grid.cells.y, 621);
  options.blockage = 0.2;
  EXPECT_NEAR(plan().blockage.value_or(0), 0.2, 1e-3);
}

TEST_F(TunnelPlan, WarnsOfADrawingThatMayBeMisread) {
  const auto warnings = [&](const std::function<bool(Vec2)>& inside, float patch = 255) {
    geometry::Drawing drawing = draw({200, 120}, inside, 4);
    for (int y = 40; y < 80; ++y) {
      for (int x = 110; x < 150; ++x) drawing.grey[drawing.size.index({x, y})] *= patch / 255;
    }
    options.input = scratch.path() / "drawing.png";
    save_png(options.input, drawing);
    return plan().remarks.warnings;
  };
  const auto radius = [](Vec2 p) { return std::hypot(p.x - 60, p.y - 60); };
  const auto ring = [&](Vec2 p) { return std::abs(radius(p) - 45) < 1; };
  const auto frame = [](Vec2 p) {
    return Box2{{2, 2}, {198, 118}}.contains(p) && !Box2{{3, 3}, {197, 117}}.contains(p);
  };
  EXPECT_THAT(warnings(ring), testing::IsEmpty());
  EXPECT_THAT(warnings([&](Vec2 p) { return ring(p) && p.x < 95; }), Contains(HasSubstr("thin line")));
  EXPECT_THAT(warnings([&](Vec2 p) { return ring(p) || frame(p); }), Contains(HasSubstr("frame")));
  EXPECT_THAT(warnings([&](Vec2 p) { return ring(p) || radius(p - Vec2{130, 0}) < 3; }),
              Contains(HasSubstr("stray mark")));
  EXPECT_THAT(warnings([&](Vec2 p) { return radius(p) < 45; }, 180), Contains(HasSubstr("--threshold")));
}

TEST_F(TunnelPlan, CountsTheBoundaryLayerOfASlenderBodyAsBlockage) {
  options.input = source_path("examples/naca2412.dat");
  EXPECT_THAT(plan().remarks.warnings, testing::ElementsAre(HasSubstr("feels the sides")));
  options.blockage = 0.01;
  EXPECT_THAT(plan().remarks.warnings, testing::IsEmpty());
}

TEST_F(TunnelPlan, WarnsOnlyWhereThereIsDoubt) {
  EXPECT_THAT(plan().remarks.warnings, testing::IsEmpty());
  options.blockage = 0.2;
  EXPECT_THAT(plan().remarks.warnings, testing::ElementsAre(HasSubstr("--blockage")));
  options.blockage.reset();
  options.resolution = 8;
  EXPECT_THAT(plan().remarks.warnings, testing::ElementsAre(HasSubstr("--resolution 16")));
  options.reynolds = 1e4;
  EXPECT_THAT(plan().remarks.warnings, Contains(HasSubstr("qualitative")));
  options.reynolds = 1;
  EXPECT_THAT(plan().remarks.warnings, Contains(HasSubstr("feels the sides")));
}

}  // namespace
}  // namespace tailrace::test
