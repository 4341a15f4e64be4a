// Times weights given at run time, with mirror edges, on random values.
#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/stencil/seams.hpp"
#include "tailrace/stencil/weights.hpp"

namespace tailrace::jobs {
namespace {

/// A step of diffusion, which keeps the values bounded.
stencil::Weights cross(int dimensions) {
  stencil::Weights weights{{3, 3, dimensions == 3 ? 3 : 1}, {}};
  for (std::int64_t i = 0; i < weights.shape.count(); ++i) {
    const stencil::Offset c = weights.shape.cell(i);
    const int distance = std::abs(c.x - 1) + std::abs(c.y - 1) + std::abs(c.z - weights.shape.z / 2);
    weights.values.push_back(distance == 0 ? 1 - 0.2 * dimensions : distance == 1 ? 0.1 : 0);
  }
  return weights;
}

template <class T>
void measure(const BenchSettings& settings, const Bench& bench, int dimensions, int side) {
  const Device& device = bench.device;
  const Communicator& all = ranks(device);
  const Extent whole{side, side, dimensions == 3 ? side : 1};
  stencil::Seams seams(Slabs(all, whole, {}));
  const stencil::Domain domain = seams.domain(stencil::Edges::all(stencil::Edge::mirror));
  std::vector<T> values(domain.shape.count());
  std::size_t i = whole.index(seams.slabs().origin());
  for (T& value : values) value = static_cast<T>(i * i * 2654435761U % 1000003) / 1000003, ++i;
  const Buffer<T> in(device, values);
  Buffer<T> out(device, values.size()), spare(device, values.size());
  const stencil::Weights weights = cross(dimensions);

  for (const int steps : {1, device.is_gpu() ? 96 : 48}) {
    const int calls = steps > 1 ? 1 : device.is_gpu() ? 40 : 4;
    std::array<double, 6> rates{};
    for (double& rate : rates) {
      all.meet();
      const Stopwatch watch;
      for (int call = 0; call < calls; ++call)
        correlate(device, weights, domain, in.data(), out.data(), steps, spare.data());
      synchronize(device);
      rate = static_cast<double>(whole.count()) * steps * calls / all.most(watch.seconds());
    }
    std::sort(rates.begin() + 1, rates.end());
    const std::string what = fmt::format("{} points {}, {} step{}", 2 * dimensions + 1, name(settings.precision), steps,
                                         steps == 1 ? "" : "s");
    settings.deliver(bench.measurement("stencil", whole, what, rates[3], 2 * sizeof(T)));
  }
}

}  // namespace

void bench_stencil(const BenchSettings& settings) {
  if (settings.precision == Precision::float16)
    return settings.note("stencils have no half precision, and are left out");
  for (const Bench& bench : benches(settings)) {
    for (const int dimensions : {2, 3}) {
      const int side = (dimensions == 2 ? 8192 : 512) / (bench.device.is_gpu() ? 1 : 2) / settings.shrink;
      (settings.precision == Precision::float32 ? measure<float> : measure<double>)(settings, bench, dimensions, side);
    }
  }
}

}  // namespace tailrace::jobs
