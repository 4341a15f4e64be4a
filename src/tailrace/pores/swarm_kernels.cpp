// On several ranks tracers move in rounds, each at its own pace, and are handed over between those.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "tailrace/compute/dispatch.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/swarm.hpp"

namespace tailrace::pores {
namespace {

/// A longer round would keep those that wait at a border waiting for longer.
constexpr int steps_in_round = 64;

/// Runs over the tracers of all ranks, and returns whether one starts here. Those are listed if there is a list.
struct Release {
  Journey journey;
  Openings inflows;
  std::int64_t pores_before, all_pores;
  Counter* cursor;

  [[nodiscard]] KERNEL std::int64_t choose_pore(double chance) const {
    if (!journey.ends_on_arrival)
      return static_cast<std::int64_t>(chance * static_cast<double>(all_pores)) - pores_before;
    const Cell c = end_voxel(inflows.choose(chance), true, journey.pores.size, journey.axis);
    return journey.pores.rows.owns(c) ? journey.pores.find(c) : -1;
  }

  KERNEL int operator()(Cell each) const {
    random::Philox draw(journey.seed, each.x, ~0U);
    const std::int64_t pore = choose_pore(random::fine_uniform(draw));
    if (pore < 0 || pore >= journey.own_pores) return 0;
    if (journey.tracers == nullptr) return 1;
    Tracer t{};
    t.id = each.x, t.pore = static_cast<int>(pore), t.cell = journey.pores.cell(t.pore);
    for (int a = 0; a < 3; ++a)
      t.at[a] = journey.ends_on_arrival && a == journey.axis ? 0 : static_cast<int>(draw() % Tracer::quanta);
    journey.tracers[atomic_add(*cursor, 1)] = t;
    return 1;
  }
};

/// Those that neither move nor are away are done.
struct Census {
  int moving = 0, away = 0;

  KERNEL friend Census operator+(Census a, Census b) { return {a.moving + b.moving, a.away + b.away}; }
};

struct Count {
  Journey journey;

  KERNEL Census operator()(Cell each) const {
    const Tracer& t = journey.tracers[each.x];
    return {journey.can_move(t) ? 1 : 0, journey.is_away(t) ? 1 : 0};
  }
};

struct Sort {
  Journey journey;
  Counter* cursors;  ///< for those that are done, that move, and that are away
  Tracer* sorted;

  KERNEL void operator()(Cell each) const {
    const Tracer& t = journey.tracers[each.x];
    sorted[atomic_add(cursors[journey.is_away(t) ? 2 : journey.can_move(t) ? 1 : 0], 1)] = t;
  }
};

struct Resume {
  Journey journey;

  KERNEL void operator()(Cell each) const {
    Tracer t = journey.tracers[each.x];
    journey.resume(t);
    journey.tracers[each.x] = t;
  }
};

void make_room(const Device& device, Buffer<Tracer>& list, std::size_t count, std::size_t kept) {
  if (count <= list.size()) return;
  Buffer<Tracer> longer(device, count + count / 8 + 1024);
  copy(device, longer.data(), list.data(), kept);
  list = std::move(longer);
}

}  // namespace

Swarm::Swarm(const Current& current, const Settings& settings)
    : device_(current.pores.device()),
      slabs_(current.pores.slabs()),
      total_(settings.count),
      cursors_(device_, 3),
      journey_{.pores = current.pores.view(current.edges),
               .own_pores = current.pores.count(),
               .flow = current.faces.data(),
               .axis = current.along,
               .dimensions = current.pores.dimensions(),
               .seam = {current.places.data(), Openings(current.short_of_flow), Openings(current.lone_inlets),
                        Openings(current.lone_outlets)},
               .speed = static_cast<float>(settings.speed / norm(current.mean)),
               .spread = static_cast<float>(std::sqrt(2 * settings.diffusivity) * Tracer::quanta),
               .ends_on_arrival = settings.start == Start::at_inlet,
               .seed = settings.seed,
               .last_step = 0,
               .most_steps = 0,
               .count = 0,
               .tracers = nullptr} {
  const std::vector<int> counts = slabs_.ranks().each(current.pores.count());
  Release release{journey_, Openings(current.inflows),
                  std::accumulate(counts.begin(), counts.begin() + slabs_.ranks().rank(), std::int64_t{0}),
                  current.pores.total(), cursors_.data()};
  count_ = reduce(device_, {total_}, release);
  tracers_ = Buffer<Tracer>(device_, count_);
  release.journey.tracers = tracers_.data();
  for_each(device_, {total_}, release);
}

void Swarm::advance_to(int step) {
  const Communicator& all = slabs_.ranks();
  journey_.most_steps = all.several() ? steps_in_round : step - journey_.last_step;
  journey_.last_step = step;
  travel(0);
  for (int resting = 0; all.several(); travel(resting)) {
    hand_over(sort_out(resting));
    if (!all.any(resting < count_)) break;
  }
  synchronize(device_);
}

Journey Swarm::journey_from(int first) {
  Journey part = journey_;
  part.count = count_ - first, part.tracers = tracers_.data() + first;
  return part;
}

void Swarm::travel(int first) {
  const Journey journey = journey_from(first);
  if (device_.is_gpu()) return for_each(device_, {journey.count}, journey);
  for_instructions(device_, [&](auto set) { travel_on_cpu<set>(device_, journey); });
}

std::vector<Tracer> Swarm::sort_out(int& resting) {
  const Journey journey = journey_from(resting);
  if (journey.count == 0) return {};
  const Census census = reduce(device_, {journey.count}, Count{journey});
  const int staying = journey.count - census.away, done = staying - census.moving;
  const std::array<Counter, 3> starts{0, static_cast<Counter>(done), static_cast<Counter>(staying)};
  copy(device_, cursors_.data(), starts.data(), starts.size());
  make_room(device_, sorted_, journey.count, 0);
  for_each(device_, {journey.count}, Sort{journey, cursors_.data(), sorted_.data()});
  copy(device_, journey.tracers, sorted_.data(), staying);
  resting += done, count_ -= census.away;
  return download(sorted_, staying, journey.count);
}

void Swarm::hand_over(const std::vector<Tracer>& leaving) {
  std::vector<std::vector<Tracer>> lists(slabs_.ranks().size());
  for (const Tracer& t : leaving) lists[slabs_.owner(t.cell[slabs_.axis()])].push_back(t);
  const int first = count_;
  for (const std::vector<Tracer>& come : slabs_.ranks().deal(lists)) {
    make_room(device_, tracers_, count_ + come.size(), count_);
    copy(device_, tracers_.data() + count_, come.data(), come.size());
    count_ += static_cast<int>(come.size());
  }
  for_each(device_, {count_ - first}, Resume{journey_from(first)});
}

std::vector<Tracer> Swarm::download(const Buffer<Tracer>& list, int first, int end) const {
  std::vector<Tracer> part(end - first);
  copy(device_, part.data(), list.data() + first, part.size());
  return part;
}

template <class Visit>
void Swarm::visit_tracers(Visit visit) const {
  constexpr int at_once = 1 << 16;
  for (int first = 0; first < count_; first += at_once) {
    for (const Tracer& tracer : download(tracers_, first, std::min(first + at_once, count_))) visit(tracer);
  }
}

std::vector<Vec3> Swarm::positions() const {
  struct Sighting {
    int index;
    Vec3 at;
  };
  const Communicator& all = slabs_.ranks();
  const int takers = all.size();
  std::vector<std::vector<Sighting>> lists(takers);
  for (std::vector<Sighting>& list : lists) list.reserve(count_ / takers);
  visit_tracers([&](const Tracer& t) { lists[t.id % takers].push_back({t.id / takers, t.position(journey_.pores)}); });
  lists = all.deal(lists);
  std::vector<Vec3> share((total_ - all.rank() + takers - 1) / takers);
  for (const std::vector<Sighting>& list : lists) {
    for (const Sighting& seen : list) share[seen.index] = seen.at;
  }
  return share;
}

std::vector<int> Swarm::arrivals() const {
  std::vector<int> steps;
  visit_tracers([&](const Tracer& tracer) {
    if (tracer.arrival > 0) steps.push_back(tracer.arrival);
  });
  std::ranges::sort(steps);
  return steps;
}

}  // namespace tailrace::pores
