// Balls are painted onto a sample of the voxels. A rank holds the samples in its slab, and is sent the balls that reach
// it.
#include <algorithm>
#include <cmath>

#include "tailrace/compute/atomic.hpp"
#include "tailrace/flow/lattice.hpp"
#include "tailrace/pores/structure.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

struct Ball {
  Cell center;
  int square;  ///< of its radius

  [[nodiscard]] KERNEL int reach() const { return static_cast<int>(::sqrtf(static_cast<float>(square))); }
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
  Cell first = {};  ///< of this rank's
  View<int> best = {};

  /// Its place among those follows the golden ratio, so that no regular structure can hide between the samples.
  [[nodiscard]] KERNEL int place(int sample) const {
    const std::uint32_t fraction = sample * 0x9e3779b9U;
    return sample * stride + static_cast<int>(std::uint64_t{fraction} * stride >> 32);
  }
  /// How many lie before a layer.
  [[nodiscard]] int before(int layer) const { return layer / stride + (place(layer / stride) < layer ? 1 : 0); }

  /// Calls `visit(sample, what is left of the square)` for the samples along `axis` that lie within its root.
  template <class Visit>
  KERNEL void along(int axis, Ball ball, Visit visit) const {
    const int length = pores.size[axis];
    const bool wraps = pores.edges[axis] == Edge::wrap;
    const int reach = wraps && ball.reach() > length / 2 ? length / 2 : ball.reach();
    for (int shift = wraps ? -length : 0; shift <= (wraps ? length : 0); shift += length) {
      const int middle = ball.center[axis] + shift, low = (middle - reach) / stride;
      for (int i = low > first[axis] ? low : first[axis];
           i * stride <= middle + reach && i < first[axis] + best.size[axis]; ++i) {
        const int gap = place(i) - middle;
        if (gap * gap < ball.square) visit(i - first[axis], ball.square - gap * gap);
      }
    }
  }

  KERNEL void paint(Ball ball) const {
    along(2, ball, [&](int z, int in_plane) {
      along(1, {ball.center, in_plane}, [&](int y, int in_row) {
        along(0, {ball.center, in_row}, [&](int x, int) {
          if (atomic_load(best[{x, y, z}]) < ball.square) atomic_max(best[{x, y, z}], ball.square);
        });
      });
    });
  }
};

struct StartSamples : Samples {
  const int* squares;
  KERNEL void operator()(Cell c) const {
    const int pore = pores.find({place(first.x + c.x), place(first.y + c.y), place(first.z + c.z)});
    best[c] = pore < 0 ? 0 : squares[pore];
  }
};

struct Ridge {
  const std::uint8_t* marks;
  const int* squares;
};

struct PaintOwn : Samples {
  Ridge ridge;
  KERNEL void operator()(Cell each) const {
    if (ridge.marks[each.x] != 0) paint({pores.cell(each.x), ridge.squares[each.x]});
  }
};

struct PaintOthers : Samples {
  const Ball* balls;
  KERNEL void operator()(Cell each) const { paint(balls[each.x]); }
};

/// Counts the balls that stick out of the slab, and given a `list`, enters them.
struct ListOutreaching {
  PoreView pores;
  Ridge ridge;
  Ball* list = nullptr;
  Counter* listed = nullptr;

  KERNEL int operator()(Cell each) const {
    if (ridge.marks[each.x] == 0) return 0;
    const Ball ball{pores.cell(each.x), ridge.squares[each.x]};
    const Cell step = unit(pores.rows.axis, ball.reach());
    if (pores.rows.owns(ball.center + step) && pores.rows.owns(ball.center + -step)) return 0;
    if (list != nullptr) list[atomic_add(*listed, 1)] = ball;
    return 1;
  }
};

/// Those of other ranks that reach this one's slab.
std::vector<Ball> balls_from_beyond(const PoreSpace& space, Edges edges, Ridge ridge) {
  if (!space.ranks().several()) return {};
  const Device& device = space.device();
  Buffer<Ball> list(device, reduce(device, {space.count()}, ListOutreaching{space.view(), ridge}));
  Buffer<Counter> listed(device, 1);
  static_cast<void>(reduce(device, {space.count()}, ListOutreaching{space.view(), ridge, list.data(), listed.data()}));

  const Slabs& slabs = space.slabs();
  const int axis = slabs.axis(), layers = slabs.whole()[axis], margin = edges[axis] == Edge::wrap ? layers : 0;
  std::vector<std::vector<Ball>> sent(space.ranks().size());
  for (const Ball& ball : list.download()) {
    const int last = std::min(ball.center[axis] + ball.reach(), layers - 1 + margin);
    for (int at = std::max(ball.center[axis] - ball.reach(), -margin); at <= last;) {
      const int layer = (at + layers) % layers, rank = slabs.owner(layer);
      if (rank != space.ranks().rank()) sent[rank].push_back(ball);
      at += slabs.end(rank) - layer;
    }
  }
  std::vector<Ball> balls;
  for (const std::vector<Ball>& some : space.ranks().deal(sent)) balls.insert(balls.end(), some.begin(), some.end());
  return balls;
}

}  // namespace

std::vector<float> pore_diameters(const PoreSpace& space, Edges edges, const Distances& distances) {
  const Device& device = space.device();
  Buffer<std::uint8_t> marks(device, space.count());
  const double work = sum_over(space, FindRidge{space.view(edges), distances.squares.data(), marks.data()});
  const Ridge ridge{marks.data(), distances.squares.data()};

  // Enough samples for three digits, but fewer where very large balls overlap.
  const auto count = static_cast<double>(space.total());
  const double thinning = std::max({1.0, count / 1e5, work / (1e8 + 50 * count)});
  Samples samples{space.view(edges), static_cast<int>(std::pow(thinning, 1.0 / space.dimensions()))};
  Extent& size = samples.best.size;
  for (int a = 0; a < 3; ++a) {
    const int begin = space.slabs().origin()[a];
    samples.first[a] = samples.before(begin);
    size[a] = samples.before(begin + space.slabs().size()[a]) - samples.first[a];
  }
  Buffer<int> best(device, size.count());
  samples.best.data = best.data();
  const Buffer<Ball> others(device, balls_from_beyond(space, edges, ridge));
  for_each(device, size, StartSamples{samples, ridge.squares});
  for_each(device, {space.count()}, PaintOwn{samples, ridge});
  for_each(device, {static_cast<int>(others.size())}, PaintOthers{samples, others.data()});

  std::vector<float> diameters;
  for (const int square : best.download()) {
    if (square > 0) diameters.push_back(ball_diameter(square));
  }
  diameters = space.ranks().collected(std::move(diameters));
  std::ranges::sort(diameters);
  return diameters;
}

}  // namespace tailrace::pores
