// Tracers go in batches: their kicks are drawn in vectors, and one's memory arrives while the others move.
#include "tailrace/compute/lanes.hpp"
#include "tailrace/compute/vectorized.hpp"
#include "tailrace/pores/tracer.hpp"

namespace tailrace::pores {
namespace {

constexpr int width = 16;

INLINE void travel(const Journey& journey, int first) {
  const int count = journey.count - first < width ? journey.count - first : width;
  Tracer* const tracers = journey.tracers + first;
  alignas(64) int ids[width] = {}, steps[width] = {};
  for (int i = 0; i < count; ++i) ids[i] = tracers[i].id, steps[i] = tracers[i].step;
  int moving = count;
  for (int taken = 0; taken < journey.most_steps && moving > 0; ++taken) {
    alignas(64) float kicks[3][width];
    INDEPENDENT
    for (int i = 0; i < width; ++i) {
      const std::array<float, 3> normals = journey.kick(ids[i], steps[i] + taken);
      kicks[0][i] = normals[0], kicks[1][i] = normals[1], kicks[2][i] = normals[2];
    }
    moving = 0;
    for (int i = 0; i < count; ++i) {
      if (!journey.can_move(tracers[i])) continue;
      journey.take(tracers[i], {kicks[0][i], kicks[1][i], kicks[2][i]});
      __builtin_prefetch(journey.flow + tracers[i].pore);
      ++moving;
    }
  }
}

}  // namespace

template <>
void travel_on_cpu<native_instructions>(const Device& device, const Journey& journey) {
#pragma omp parallel for num_threads(device.threads) schedule(dynamic) firstprivate(journey)
  for (int first = 0; first < journey.count; first += width) travel(journey, first);
}

}  // namespace tailrace::pores
