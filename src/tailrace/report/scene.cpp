#include "tailrace/report/scene.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tailrace/geometry/box_tree.hpp"

namespace tailrace::report {
namespace {

constexpr Color body_color{150, 156, 168}, vessel_color{214, 218, 226}, black{0, 0, 0};

Vec3 normalized(Vec3 v) { return norm(v) > 0 ? v / norm(v) : v; }

struct Camera {
  Vec3 back = normalized({-0.42, 0.42, 0.8});  ///< towards the eye
  Vec3 right = normalized(cross(Vec3::unit(1), back)), up = cross(back, right);
  Vec3 light = normalized(back + 0.6 * up - 0.35 * right);

  [[nodiscard]] Color lit(Color color, Vec3 normal) const {
    normal = normalized(dot(normal, back) < 0 ? -1 * normal : normal);
    const double gloss = std::pow(std::max(dot(normal, normalized(light + back)), 0.0), 40);
    return blend(blend(black, color, 0.42 + 0.58 * std::max(dot(normal, light), 0.0)), paper, 0.3 * gloss);
  }
};

class Tracer {
 public:
  Tracer(const Scene& scene, const FramePainter::Style& style)
      : scene_(scene), style_(style), bodies_(scene.bodies, [&](const geometry::ShapePtr& body) {
          const auto in_view = [&](Vec3 p) { return lower(upper(p, scene.view.low), scene.view.high); };
          return Box3{in_view(body->bounds().low), in_view(body->bounds().high)};
        }) {}

  [[nodiscard]] Color trace(Vec2 on_screen) const {
    const Vec3 start = on_screen.x * camera_.right + on_screen.y * camera_.up;
    double near = infinity, far = -infinity;  // along `back`
    int far_axis = 0;
    for (int a = 0; a < 3; ++a) {
      const double low = (scene_.view.low[a] - start[a]) / camera_.back[a],
                   high = (scene_.view.high[a] - start[a]) / camera_.back[a];
      near = std::min(near, std::max(low, high));
      if (std::min(low, high) > far) far_axis = a;
      far = std::max(far, std::min(low, high));
    }
    if (near <= far) return paper;
    const Vec3 from = start + near * camera_.back, to = start + far * camera_.back;

    // The far sides of the view are pale walls, which give the picture its depth.
    Color color = blend(paper, backdrop, 0.35 + 0.25 * ((far_axis + 1) % 3));
    double reach = 1;
    for (const geometry::ShapePtr& vessel : scene_.vessels) {
      const Vec3 beyond = 1e-3 * (to - from);
      const geometry::Passage behind = vessel->passage(to + beyond, from - beyond);
      if (behind) color = blend(camera_.lit(vessel_color, behind.normal), paper, 0.25);
    }
    bodies_.along(from, to, [&](const geometry::ShapePtr& body) {
      geometry::Passage hit = body->passage(from, to);
      if (body->contains(from)) hit.include(0, camera_.back);
      if (!hit || hit.first > reach) return;
      reach = hit.first;
      color = camera_.lit(body_color, hit.normal);
    });
    return scene_.values.empty() ? color : march(from, from + reach * (to - from)).value_or(color);
  }

 private:
  [[nodiscard]] double sample(const std::vector<float>& values, Vec3 p) const {
    const Extent n = scene_.grid.cells;
    Cell low, step;
    for (int a = 0; a < 3; ++a) {
      p[a] = std::clamp(p[a], 0.0, n[a] - 1.0);
      low[a] = static_cast<int>(p[a]);
      step[a] = low[a] + 1 < n[a] ? 1 : 0;
      p[a] -= low[a];
    }
    const auto row = [&](int y, int z) {
      const float* at = &values[n.index(low + Cell{0, y, z})];
      return at[0] + p.x * (at[step.x] - at[0]);
    };
    const auto layer = [&](int z) { return (1 - p.y) * row(0, z) + p.y * row(step.y, z); };
    return (1 - p.z) * layer(0) + p.z * layer(step.z);
  }

  [[nodiscard]] std::optional<Color> march(Vec3 from, Vec3 to) const {
    from = scene_.grid.locate(from);
    to = scene_.grid.locate(to);
    const int steps = static_cast<int>(norm(to - from) / 0.7) + 1;
    double before = 0;
    for (int step = 0; step <= steps; ++step) {
      const double excess = sample(scene_.values, from + 1.0 * step / steps * (to - from)) - scene_.level;
      if (excess < 0 || std::isnan(excess)) {
        before = excess;
        continue;
      }
      const Vec3 p = from + (step == 0 ? 0 : step - excess / (excess - before)) / steps * (to - from);
      if (!std::isfinite(norm(p))) break;
      Vec3 normal = camera_.back;
      for (int a = 0; a < 3 && step > 0; ++a) {
        normal[a] = sample(scene_.values, p + 0.7 * Vec3::unit(a)) - sample(scene_.values, p - 0.7 * Vec3::unit(a));
      }
      const double tint = (sample(scene_.tints, p) - style_.middle) / style_.range;
      return camera_.lit(style_.colors(static_cast<float>(tint)), std::isfinite(norm(normal)) ? normal : camera_.back);
    }
    return std::nullopt;
  }

  const Scene& scene_;
  const FramePainter::Style& style_;
  geometry::BoxTree<geometry::ShapePtr> bodies_;
  Camera camera_;
};

/// What the camera sees of a box, widened to the proportions of a frame.
Box2 screen_of(const Box3& view) {
  const Camera camera;
  const auto reach = [&](Vec3 axis) { return 0.52 * dot(upper(axis, -1 * axis), view.size()); };
  const double height = std::max(reach(camera.up), reach(camera.right) / FramePainter::aspect);
  const Vec2 middle{dot(view.center(), camera.right), dot(view.center(), camera.up)},
      half{height * FramePainter::aspect, height};
  return {middle - half, middle + half};
}

}  // namespace

io::Image render(const Scene& scene, FramePainter::Style style, std::string_view caption, int threads) {
  style.view = screen_of(scene.view);
  const FramePainter painter(style);
  const Grid& pixels = painter.pixels();
  const Tracer tracer(scene, style);
  std::vector<Color> colors(pixels.cells.count());
  const auto trace = [&](std::int64_t i, double dx, double dy) {
    const Vec3 p = pixels.center(pixels.cells.cell(i));
    return tracer.trace(Vec2{p.x, p.y} + pixels.cell_size * Vec2{dx, dy});
  };
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1024)
  for (std::int64_t i = 0; i < std::ssize(colors); ++i) colors[i] = trace(i, 0, 0);

  // Edges get four rays a pixel.
  std::vector<Color> smoothed = colors;
  const std::int64_t width = pixels.cells.x;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 1024)
  for (std::int64_t i = width; i < std::ssize(colors) - width; ++i) {
    const auto differs = [&](std::int64_t step) { return std::abs(colors[i + step].green - colors[i].green) > 10; };
    if (!differs(1) && !differs(-1) && !differs(width) && !differs(-width)) continue;
    smoothed[i] = blend(blend(trace(i, -0.375, 0.125), trace(i, 0.375, -0.125), 0.5),
                        blend(trace(i, 0.125, 0.375), trace(i, -0.125, -0.375), 0.5), 0.5);
  }
  return painter.paint(smoothed, caption);
}

}  // namespace tailrace::report
