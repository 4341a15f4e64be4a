#include "tailrace/case/scan_blur.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "tailrace/stencil/weights.hpp"

namespace tailrace {
namespace {

/// A block's voxels, with the margin that the blur reads.
struct Block {
  ScanPart outer;   ///< in the scan
  ScanPart inner;   ///< in `outer`
  ScanPart target;  ///< the same voxels in the result
};

/// Long rows suit the stencils, and a margin should not outweigh its block.
Extent block_size(int reach) {
  const int edge = std::max(64, 2 * reach);
  return {std::max(512, edge), edge, edge};
}

void for_each_block(Extent size, const ScanPart& part, int reach, const std::function<void(const Block&)>& visit) {
  const Extent most = block_size(reach);
  Extent blocks;
  for (int a = 0; a < 3; ++a) blocks[a] = (part.size[a] + most[a] - 1) / most[a];
  for (std::int64_t i = 0; i < blocks.count(); ++i) {
    ScanPart target;
    for (int a = 0; a < 3; ++a) {
      target.origin[a] = blocks.cell(i)[a] * most[a];
      target.size[a] = std::min(most[a], part.size[a] - target.origin[a]);
    }
    const ScanPart inner{part.origin + target.origin, target.size}, outer = inner.grown(reach, size);
    visit({outer, inner.within(outer), target});
  }
}

/// Fills `work` with the blur of convert(value) over `outer`.
template <class T, class Real, class Convert>
void blur_block(const ScanBlur& blur, View<const T> scan, const ScanPart& outer, std::vector<Real>& work,
                Convert convert) {
  work.resize(outer.size.count());
#pragma omp parallel for num_threads(blur.host.threads)
  for (std::int64_t row = 0; row < outer.rows(); ++row) {
    const T* from = scan.data + outer.row_start(row, scan.size);
    std::transform(from, from + outer.size.x, &work[row * outer.size.x], convert);
  }
  stencil::smooth(blur.host, blur.sigma, {stencil::Shape::of(outer.size), stencil::Edges::all(stencil::Edge::reflect)},
                  work.data());
}

template <class T, class Real>
T nearest(Real value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    constexpr T least = std::numeric_limits<T>::lowest(), most = std::numeric_limits<T>::max();
    if (value >= static_cast<Real>(most)) return most;
    return value <= static_cast<Real>(least) ? least : static_cast<T>(value + std::copysign(Real{0.5}, value));
  }
}

template <class T>
std::vector<T> blur_values(const ScanBlur& blur, View<const T> scan, const ScanPart& part) {
  using Real = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;
  std::vector<T> result(part.size.count());
  std::vector<Real> work;
  for_each_block(scan.size, part, blur.reach(), [&](const Block& block) {
    blur_block(blur, scan, block.outer, work, [](T value) { return static_cast<Real>(value); });
#pragma omp parallel for num_threads(blur.host.threads)
    for (std::int64_t row = 0; row < block.inner.rows(); ++row) {
      const Real* from = &work[block.inner.row_start(row, block.outer.size)];
      std::transform(from, from + block.inner.size.x, &result[block.target.row_start(row, part.size)],
                     [](Real value) { return nearest<T>(value); });
    }
  });
  return result;
}

}  // namespace

int ScanBlur::reach() const { return static_cast<int>(std::lround(4 * sigma)); }

double ScanBlur::working_bytes(Extent size) const {
  double bytes = 2 * sizeof(double);
  for (int a = 0; a < 3; ++a) bytes *= std::min(size[a], block_size(reach())[a] + 2 * reach());
  return bytes;
}

io::Volume ScanBlur::of_values(const io::Volume& volume, const ScanPart& part) const {
  const auto blur = [&]<class T>(const std::vector<T>& values) -> io::Volume::Values {
    return blur_values<T>(*this, {values.data(), volume.size}, part);
  };
  return {part.size, volume.encoding, std::visit(blur, volume.values), {}, volume.whole, volume.origin + part.origin};
}

std::vector<std::uint8_t> ScanBlur::of_phases(const std::vector<std::uint8_t>& phases, Extent size,
                                              const ScanPart& part) const {
  if (phases.empty()) return {};
  const int last = std::ranges::max(phases);
  std::vector<std::uint8_t> result(part.size.count());
  // The indicators add up to 1, so that of phase 0 is what the others leave.
  std::vector<float> work, largest, left;
  for_each_block(size, part, reach(), [&](const Block& block) {
    const int length = block.inner.size.x;
    largest.assign(block.inner.size.count(), 0);
    left.assign(largest.size(), 1);
    for (int phase = 1; phase <= last; ++phase) {
      blur_block<std::uint8_t>(*this, {phases.data(), size}, block.outer, work,
                               [phase](int own) { return own == phase ? 1.F : 0.F; });
#pragma omp parallel for num_threads(host.threads)
      for (std::int64_t row = 0; row < block.inner.rows(); ++row) {
        const float* share = &work[block.inner.row_start(row, block.outer.size)];
        float *best = &largest[row * length], *rest = &left[row * length];
        std::uint8_t* to = &result[block.target.row_start(row, part.size)];
        for (int x = 0; x < length; ++x) {
          if (share[x] > best[x]) best[x] = share[x], to[x] = static_cast<std::uint8_t>(phase);
          rest[x] -= share[x];
          if (phase == last && rest[x] > best[x]) to[x] = 0;
        }
      }
    }
  });
  return result;
}

}  // namespace tailrace
