#include "tailrace/pores/dispersion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tailrace::pores {
namespace {

/// A step is short beside the pores, by diffusion and by the flow. Its kicks must also fit an int of quanta.
Swarm::Settings swarm_settings(const DispersionSettings& s, Swarm::Start start) {
  const double reach = std::clamp(s.length / 30, 0.7, 10.0);
  const double diffusivity = std::min(reach * reach / 2, 0.5 * reach * s.length / s.peclet);
  return {start, s.tracers, s.seed, s.peclet * diffusivity / s.length, diffusivity};
}

/// In stretches, between which the run can be ended. Returns how far it came.
int advance(Swarm& swarm, const Current& current, int from, int to, const DispersionSettings& settings) {
  const int moves = current.pores.ranks().least(current.pores.device().is_gpu() ? 1'000'000'000 : 10'000'000);
  const int stretch = std::clamp(moves / settings.tracers, 1, 4096);
  for (bool go_on = true; go_on && from < to; go_on = settings.go_on(from, to))
    swarm.advance_to(from = std::min(to, from + stretch));
  return from;
}

/// For each tracer, the square of how far it has strayed from the cloud's drift: along the flow, and per axis across
/// it.
std::array<std::vector<double>, 2> straying(const std::vector<Vec3>& start, std::vector<Vec3> now,
                                            const Current& current) {
  std::ranges::transform(now, start, now.begin(), [](Vec3 a, Vec3 b) { return a - b; });
  const Communicator& all = current.pores.ranks();
  const Vec3 mean =
      all.total(std::accumulate(now.begin(), now.end(), Vec3{})) / static_cast<double>(all.total(now.size()));
  const Vec3 direction = current.mean / norm(current.mean);
  std::array<std::vector<double>, 2> squares;
  for (const Vec3 shift : now) {
    const double along = dot(shift - mean, direction);
    const Vec3 across = shift - mean - along * direction;
    squares[0].push_back(along * along);
    squares[1].push_back(dot(across, across) / (current.pores.dimensions() - 1));
  }
  return squares;
}

/// `free_growth` is that of a cloud in open water.
Coefficient growth(const Communicator& all, const std::vector<double>& before, const std::vector<double>& after,
                   double free_growth, double earlier) {
  double sum = 0, squares = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const double gain = (after[i] - before[i]) / free_growth;
    sum += gain, squares += gain * gain;
  }
  sum = all.total(sum), squares = all.total(squares);
  const auto count = static_cast<double>(all.total(after.size()));
  const double mean = sum / count;
  return {mean, std::sqrt(std::max(squares / count - mean * mean, 0.0) / count), mean - earlier};
}

/// A cloud that walls confine has a coefficient of 0, which only a change too small to matter can show.
bool has_settled(const Coefficient& c) { return std::abs(c.drift) <= 0.03 * c.value + 2 * c.noise + 1e-3; }

/// Those of all ranks, each of which keeps its own.
struct Arrivals {
  const Communicator& all;
  std::vector<int> steps;

  [[nodiscard]] std::int64_t up_to(double step) const {
    return all.total(std::ranges::upper_bound(steps, step) - steps.begin());
  }

  /// The step in which more than `count` have come, as they have by the step `last`.
  [[nodiscard]] int step_beyond(std::int64_t count, int last) const {
    for (int too_early = 0; last > too_early + 1;) {
      const int middle = std::midpoint(too_early, last);
      (up_to(middle) > count ? last : too_early) = middle;
    }
    return last;
  }
};

}  // namespace

// The run doubles in length until the second half of it gives what the quarter before did.
Dispersion disperse(const Current& current, const DispersionSettings& settings) {
  const Swarm::Settings pace = swarm_settings(settings, Swarm::Start::everywhere);
  const Communicator& all = current.pores.ranks();
  Swarm swarm(current, pace);
  const std::vector<Vec3> start = swarm.positions();
  // Before a tracer has seen several pores, the coefficients can be still and yet far from their limits.
  const double least_steps =
      std::min(8 * settings.length * settings.length / pace.diffusivity, 100 * settings.length / pace.speed);
  const auto most = static_cast<double>(std::min<std::int64_t>(settings.most_steps, 1 << 30));
  auto before = straying(start, start, current);
  Dispersion result;
  for (int done = 0, next = static_cast<int>(std::ceil(std::min(least_steps, most) / 4));
       next <= most && !result.settled; next *= 2) {
    const int reached = advance(swarm, current, done, next, settings);
    auto after = straying(start, swarm.positions(), current);
    const double free_growth = 2 * pace.diffusivity * (reached - done);
    result.longitudinal = growth(all, before[0], after[0], free_growth, result.longitudinal.value);
    result.transverse = growth(all, before[1], after[1], free_growth, result.transverse.value);
    result.steps = done = reached;
    if (reached < next || next >= 1 << 30) break;
    result.settled = done >= least_steps && has_settled(result.longitudinal) && has_settled(result.transverse);
    before = std::move(after);
  }
  return result;
}

Breakthrough breakthrough(const Current& current, const DispersionSettings& settings,
                          std::span<const double> pore_volumes) {
  Swarm::Settings pace = swarm_settings(settings, Swarm::Start::at_inlet);
  // Arrivals are counted in whole steps, so a short sample takes shorter ones.
  const double length = current.pores.size()[current.along] * norm(current.mean) / current.mean[current.along];
  const double shrink = std::min(1.0, length / (1000 * pace.speed));
  pace.speed *= shrink, pace.diffusivity *= shrink;
  const double per_volume = length / pace.speed;
  const double planned = std::ceil(pore_volumes.back() * per_volume);
  if (planned > static_cast<double>(settings.most_steps)) return {};
  Swarm swarm(current, pace);
  const int reached = advance(swarm, current, 0, static_cast<int>(planned), settings);
  const Arrivals arrivals{current.pores.ranks(), swarm.arrivals()};
  Breakthrough result;
  for (const double volumes : pore_volumes) {
    const double step = volumes * per_volume;
    const auto arrived = static_cast<double>(arrivals.up_to(step));
    result.shares.push_back(step <= reached ? arrived / settings.tracers : std::numeric_limits<double>::quiet_NaN());
  }
  // At t pore volumes, (t − 1) / √t is normally distributed, with a variance of 2 D / (U L) (Brigham et al. 1961).
  const auto count = [&](double share) { return static_cast<std::int64_t>(share * settings.tracers); };
  if (arrivals.up_to(reached) <= count(0.8413)) return result;
  const auto spread = [&](double share) {
    const double t = arrivals.step_beyond(count(share), reached) / per_volume;
    return (t - 1) / std::sqrt(t);
  };
  // That holds only where the flow carries the pulse further than it spreads.
  const double late = spread(0.8413), early = spread(0.1587), share = std::pow(late - early, 2) / 8;
  if (share < 0.5 && pace.speed * length > 10 * pace.diffusivity)
    result.longitudinal = share * pace.speed * length / pace.diffusivity;
  return result;
}

}  // namespace tailrace::pores
