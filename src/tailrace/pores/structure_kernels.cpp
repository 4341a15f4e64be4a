#include <algorithm>
#include <cmath>

#include "tailrace/compute/atomic.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/flow/lattice.hpp"
#include "tailrace/pores/clusters.hpp"
#include "tailrace/pores/structure.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

/// A surface with the normal n has |n_x| + |n_y| + |n_z| faces for each unit of its area. The normal comes from the
/// 3 × 3 voxels on either side of a face, which is exact for walls along the axes and at 45°.
struct MeasureWalls {
  PoreView pores;

  [[nodiscard]] KERNEL double share(Cell c, int side) const {
    const int axis = side / 2;
    double normal = 0, first = 0, second = 0;
    UNROLLED
    for (int u = -1; u <= 1; ++u) {
      UNROLLED
      for (int v = -1; v <= 1; ++v) {
        const Cell step = in_layer({u, v}, axis, 0);
        const int near = pores.beside(c, step).pore >= 0 ? 1 : 0;
        const int far = pores.beside(c, step + side::outward(side)).pore >= 0 ? 1 : 0;
        const int weight = (2 - u * u) * (2 - v * v);
        normal += weight * (near - far), first += weight * u * (near + far), second += weight * v * (near + far);
      }
    }
    // A shallow slope shows only beside its steps, so those faces stand in for the flat ones between. The power of ¾
    // is a fit to spheres.
    const auto steepened = [&](double part) {
      return ::sqrt(::fabs(part) * ::sqrt(::fabs(part) * ::fmax(::fabs(part), ::fabs(normal))));
    };
    first = steepened(first), second = steepened(second);
    const double faces = ::fabs(normal) + first + second;
    return faces > 0 ? ::sqrt(normal * normal + first * first + second * second) / faces : 1;
  }

  KERNEL Surface operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    Surface surface;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      if (pores.beside(c, side::outward(side)).pore < 0) surface = surface + Surface{share(c, side), 1};
    }
    return surface;
  }
};

/// Marks the centres of the balls that no neighbour's ball holds, or nearly so. Returns the box round such a ball.
struct FindRidge {
  PoreView pores;
  const int* squares;
  std::uint8_t* ridge;

  KERNEL double operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    const float radius = ::sqrtf(static_cast<float>(squares[each.x]));
    UNROLLED
    for (int k = 1; k < flow::D3Q27::q; ++k) {
      const Cell step = flow::D3Q27::step(k);
      const int other = pores.beside(c, step).pore, length = step.x * step.x + step.y * step.y + step.z * step.z;
      const float enough = radius + (length == 1 ? 0.9F : length == 2 ? 1.27F : 1.56F);
      if (other >= 0 && static_cast<float>(squares[other]) > enough * enough) return 0;
    }
    ridge[each.x] = 1;
    double box = 1;
    for (int a = 0; a < 3; ++a) box *= ::fmin(2.0 * radius, 1.0 * pores.size[a]);
    return box;
  }
};

/// One voxel of every `stride` along each axis.
struct Samples {
  PoreView pores;
  int stride;
  const int* squares;
  View<int> best;

  /// Its place among those follows the golden ratio, so that no regular structure can hide between the samples.
  [[nodiscard]] KERNEL int place(int sample) const {
    const std::uint32_t fraction = sample * 0x9e3779b9U;
    return sample * stride + static_cast<int>(std::uint64_t{fraction} * stride >> 32);
  }
};

struct StartSamples : Samples {
  KERNEL void operator()(Cell c) const {
    const Cell at{place(c.x), place(c.y), place(c.z)};
    const int pore = pores.size.contains(at) && pores.rows.owns(at) ? pores.find(at) : -1;
    best[c] = pore < 0 ? 0 : squares[pore];
  }
};

struct PaintBalls : Samples {
  const std::uint8_t* ridge;

  /// Calls `visit(sample, what is left of the square)` for the samples along `axis` that lie within its root.
  template <class Visit>
  KERNEL void along(int axis, int center, int square, Visit visit) const {
    const int length = pores.size[axis], root = static_cast<int>(::sqrtf(static_cast<float>(square)));
    const bool wraps = pores.edges[axis] == Edge::wrap;
    const int reach = wraps && root > length / 2 ? length / 2 : root;
    for (int shift = wraps ? -length : 0; shift <= (wraps ? length : 0); shift += length) {
      const int middle = center + shift, low = middle - reach > 0 ? middle - reach : 0;
      for (int i = low / stride; i * stride <= middle + reach && i < best.size[axis]; ++i) {
        const int gap = place(i) - middle;
        if (place(i) < length && gap * gap < square) visit(i, square - gap * gap);
      }
    }
  }

  KERNEL void operator()(Cell each) const {
    if (ridge[each.x] == 0) return;
    const Cell c = pores.cell(each.x);
    const int square = squares[each.x];
    along(2, c.z, square, [&](int z, int in_plane) {
      along(1, c.y, in_plane, [&](int y, int in_row) {
        along(0, c.x, in_row, [&](int x, int) {
          if (atomic_load(best[{x, y, z}]) < square) atomic_max(best[{x, y, z}], square);
        });
      });
    });
  }
};

}  // namespace

Surface wall_area(const PoreSpace& space, Edges edges) { return sum_over(space, MeasureWalls{space.view(edges)}); }

std::vector<float> pore_diameters(const PoreSpace& space, Edges edges, const Distances& distances) {
  const Device& device = space.device();
  const Extent all{space.count()};
  Buffer<std::uint8_t> ridge(device, all.x);
  const double work = sum_over(space, FindRidge{space.view(edges), distances.squares.data(), ridge.data()});
  // Enough samples for three digits, but fewer where very large balls overlap.
  const auto count = static_cast<double>(space.total());
  const double thinning = std::max({1.0, count / 1e5, work / (1e8 + 50 * count)});
  const int stride = static_cast<int>(std::pow(thinning, 1.0 / space.dimensions()));
  Extent size;
  for (int a = 0; a < 3; ++a) size[a] = (space.size()[a] - 1) / stride + 1;
  Buffer<int> best(device, size.count());
  const Samples samples{space.view(edges), stride, distances.squares.data(), {best.data(), size}};
  for_each(device, size, StartSamples{samples});
  for_each(device, all, PaintBalls{samples, ridge.data()});

  std::vector<float> diameters;
  for (const int square : space.ranks().merged(best.download(), [](int a, int b) { return std::max(a, b); })) {
    if (square > 0) diameters.push_back(ball_diameter(square));
  }
  std::ranges::sort(diameters);
  return diameters;
}

double throat_diameter(const PoreSpace& space, const Distances& distances, int axis, bool periodic) {
  int passes = 1, sticks = distances.largest + 1;
  while (sticks > passes + 1) {
    const int trial = std::max(passes + 1, static_cast<int>(std::sqrt(1.0 * passes * sticks)));
    (percolation(space.at_least(distances.squares, trial), periodic).along(axis) ? passes : sticks) = trial;
  }
  return ball_diameter(passes);
}

}  // namespace tailrace::pores
