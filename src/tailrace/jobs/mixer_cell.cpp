#include "tailrace/jobs/mixer_cell.hpp"

#include <cmath>
#include <map>

namespace tailrace::jobs {
namespace {

struct Measures {
  Measures(std::span<const Triangle> triangles, Vec3 middle) {
    for (const Triangle& t : triangles) {
      const Vec3 normal = cross(t[1] - t[0], t[2] - t[0]);
      volume += dot(t[0] - middle, normal) / 6, area += norm(normal) / 2;
      for (int a = 0; a < 3; ++a) {
        if (std::abs(normal[a]) > (1 - 1e-8) * norm(normal)) flats[{a, t[0][a] - middle[a]}] += norm(normal) / 2;
      }
    }
    volume = std::abs(volume);
  }

  /// How far the flat walls lie from the nearest faces of cells, in the mean over all walls.
  [[nodiscard]] double misfit(double cell, Vec3 size) const {
    double sum = 0;
    for (const auto& [plane, its_area] : flats)
      sum += its_area * std::abs(std::remainder(plane.second + std::round(size[plane.first] / cell) * cell / 2, cell));
    return sum / area;
  }

  double volume = 0, area = 0;
  std::map<std::pair<int, double>, double> flats;  ///< the area in each plane, by its axis and its place
};

}  // namespace

// The pressure drop goes as the cube of a channel's depth, so it pays to seek a cell that keeps that.
CellChoice choose_cell(std::span<const Triangle> triangles, const Box3& bounds, std::optional<double> asked) {
  constexpr double few_cells = 3e5, leeway = 1.3, harmless = 1e-3;
  const Measures measures(triangles, bounds.center());
  const Vec3 size = bounds.size();
  const double thinnest = std::min({size.x, size.y, size.z}), diameter = 4 * measures.volume / measures.area;
  const double suitable = std::clamp(std::cbrt(measures.volume / few_cells), diameter / 32, diameter / 16);
  const double wanted = asked ? thinnest / *asked : std::clamp(thinnest / suitable, 8.0, 256.0);
  double best = std::max(1.0, std::round(wanted));
  const auto cost = [&](double layers) {
    return measures.misfit(thinnest / layers, size) / diameter + 1e-4 * std::abs(layers / wanted - 1);
  };
  for (int layers = 8; !asked && layers <= leeway * wanted; ++layers) {
    if (layers * leeway >= wanted && cost(layers) < cost(best)) best = layers;
  }
  return {thinnest / best, measures.misfit(thinnest / best, size) > harmless * diameter};
}

}  // namespace tailrace::jobs
