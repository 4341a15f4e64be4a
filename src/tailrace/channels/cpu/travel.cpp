// Each crossing of a cell waits for the one before, so a few walkers take turns and the processor overlaps them.
#include "tailrace/channels/travel.hpp"
#include "tailrace/compute/lanes.hpp"

namespace tailrace::channels {
namespace {

constexpr int width = 16;

[[gnu::flatten]] int follow(const Travel& travel, int first, int count) {
  Walker* const walkers = travel.walkers + first;
  int inside = count;
  for (int step = 0; step < travel.stretch && inside > 0; ++step) {
    float times[width];
    int drifting[width], left = 0;
    for (int i = 0; i < count; ++i) {
      times[i] = travel.time_in(walkers[i]), drifting[left] = i;
      left += travel.moves(walkers[i]) && times[i] > 0 ? 1 : 0;
    }
    for (int round = 0; left > 0 && round < Travel::most_cells; ++round) {
      const int turns = left;
      left = 0;
      for (int turn = 0; turn < turns; ++turn) {
        const int i = drifting[turn];
        travel.drift(walkers[i], times[i]);
        drifting[left] = i, left += times[i] > 0 ? 1 : 0;
      }
    }
    inside = 0;
    for (int i = 0; i < count; ++i) {
      if (travel.moves(walkers[i])) travel.diffuse(walkers[i], first + i);
      inside += travel.moves(walkers[i]) ? 1 : 0;
    }
  }
  return inside;
}

}  // namespace

template <>
int travel_on_cpu<native_instructions>(const Device& device, const Travel& travel, int count) {
  int inside = 0;
#pragma omp parallel for num_threads(device.threads) schedule(dynamic, 4) reduction(+ : inside)
  for (int first = 0; first < count; first += width)
    inside += follow(travel, first, count - first < width ? count - first : width);
  return inside;
}

}  // namespace tailrace::channels
