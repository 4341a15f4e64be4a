#include "tailrace/compute/launch.hpp"
#include "tailrace/compute/sums.hpp"
#include "tailrace/pores/distance.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

/// The nearest solid over the axes so far and one more (Saito & Toriwaki 1994), if its square is below `limit`.
template <int Axis>
struct Search {
  PoreView pores;
  int limit;
  bool cut;  ///< by other ranks, whose part is left to SearchBeyond
  const int* from;
  int* to;

  KERNEL Largest<int> operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    int best = Axis == 0 ? limit : from[each.x];
    for (int step = 1; step * step < best && step <= pores.size[Axis]; ++step) {
      UNROLLED
      for (int sign = -1; sign <= 1; sign += 2) {
        const Cell next = c + unit(Axis, sign * step);
        if (cut && !pores.rows.owns(next) && (pores.edges[Axis] != Edge::solid || pores.size.contains(next))) continue;
        const int pore = pores.beside(c, unit(Axis, sign * step)).pore;
        const int square = step * step + (pore < 0 ? 0 : Axis == 0 ? limit : from[pore]);
        best = square < best ? square : best;
      }
    }
    return {to[each.x] = best};
  }
};

struct FillSlab {
  const int *voxels, *squares;
  int* slab;
  KERNEL void operator()(Cell c) const { slab[voxels[c.x]] = squares[c.x]; }
};

/// The same among some layers of other ranks, which start at `first`. A mirror image is never the nearest.
struct SearchBeyond {
  PoreView pores;
  View<const int> layers;
  int first;
  int* squares;

  KERNEL Largest<int> operator()(Cell each) const {
    const int axis = pores.rows.axis;
    Cell c = pores.cell(each.x);
    const int own = c[axis];
    int best = squares[each.x];
    for (c[axis] = 0; c[axis] < layers.size[axis]; ++c[axis]) {
      const std::int64_t step = first + c[axis] - own;
      if (step * step < best && step * step + layers[c] < best) best = static_cast<int>(step * step) + layers[c];
    }
    return {squares[each.x] = best};
  }
};

/// A few layers at a time, for as long as any could be nearer than what has been found. Returns the largest square.
int search_beyond(const PoreSpace& space, Edges edges, const int* from, int* to, int largest) {
  constexpr int thickness = 8;
  const Device& device = space.device();
  const Slabs& slabs = space.slabs();
  const PoreView pores = space.view(edges);
  const int all = slabs.whole()[slabs.axis()], margin = edges[slabs.axis()] == Edge::wrap ? all : 0;
  std::vector<int> own;
  {
    Buffer<int> slab(device, slabs.size().count());
    for_each(device, {space.count()}, FillSlab{pores.voxels, from, slab.data()});
    own = slab.download();
  }
  for (int reach = 0; reach < all && std::int64_t{reach + 1} * (reach + 1) < largest; reach += thickness) {
    for (const int start : {slabs.begin() - reach - thickness, slabs.end() + reach}) {
      const int first = std::clamp(start, -margin, all + margin);
      const int last = std::clamp(start + thickness, -margin, all + margin);
      const Buffer<int> layers(device, slabs.fetch<int>(own, first, last));
      largest = sum_over(space, SearchBeyond{pores, {layers.data(), slabs.layers(last - first)}, first, to}).value;
    }
  }
  return largest;
}

/// Returns the largest square.
template <int Axis>
int search(const PoreSpace& space, Edges edges, int limit, const int* from, int* to) {
  const bool cut = Axis > 0 && space.ranks().several() && space.slabs().axis() == Axis;
  const int largest = sum_over(space, Search<Axis>{space.view(edges), limit, cut, from, to}).value;
  return cut ? search_beyond(space, edges, from, to, largest) : largest;
}

}  // namespace

Distances wall_distances(const PoreSpace& space, Edges edges) {
  Distances result{{space.device(), static_cast<std::size_t>(space.held())}};
  Buffer<int> other(space.device(), space.count());
  // Without a limit, the pores of a straight channel would each search its whole length.
  for (int limit = 64 * 64; limit < 1 << 30; limit *= 8) {
    search<0>(space, edges, limit, nullptr, result.squares.data());
    search<1>(space, edges, limit, result.squares.data(), other.data());
    result.largest = search<2>(space, edges, limit, other.data(), result.squares.data());
    if (result.largest < limit) break;
  }
  space.share(result.squares.data());
  return result;
}

}  // namespace tailrace::pores
