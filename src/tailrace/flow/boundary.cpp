#include "tailrace/flow/boundary.hpp"

#include <algorithm>
#include <cmath>

namespace tailrace::flow {
namespace {

using Type = Boundary::Type;
using Rule = LinkRule<double>;

/// returned = f^eq_in + ratio·(out − f^eq_out), about the equilibrium of `far`.
Rule open_rule(Direction direction, const State& far, double ratio) {
  return {.absorbed = 1 - ratio,
          .source = equilibrium(direction.reversed(), far) - ratio * equilibrium(direction, far)};
}

/// In a plane sound wave that leaves along `normal`, δu = c δρ. This is δf_in / δf_out in such a wave, so a side
/// that keeps the ratio matches the fluid's impedance and reflects nothing. At rest it is √3 − 2.
double outgoing_wave_ratio(Direction direction, Vec3 velocity, Vec3 normal) {
  constexpr double amplitude = 1e-4;
  const Vec3 swing = amplitude * std::sqrt(sound_speed_squared) * normal;
  const auto change = [&](Direction d) {
    return equilibrium(d, {amplitude, velocity + swing}) - equilibrium(d, {-amplitude, velocity - swing});
  };
  return change(direction.reversed()) / change(direction);
}

/// Linear interpolation (Bouzidi, Firdaouss & Lallemand 2001) in the one-cell form of Zhao & Yong (2017): the value
/// from the next cell is the one that arrived from it a step earlier. It is second order, and works in a gap of one
/// cell. Interpolation must add nothing in fluid that moves with the wall, or that rests under a force: the source
/// takes that out again, and `rest` pays for it.
Rule wall_rule(Direction direction, double distance, Vec3 velocity, Vec3 force, Rule& rest) {
  Rule rule = distance < 0.5 ? Rule{.lagging = 1 - 2 * distance} : Rule{.inward = 1 - 0.5 / distance};
  const double repair = direction.share(2 * rule.inward * velocity + (rule.inward + rule.lagging) * force);
  rule.source = repair - 2 * direction.share(velocity);
  rest.source -= repair;
  return rule;
}

}  // namespace

void RuleMaker::make(std::span<const Cut> cuts, std::int64_t step, double time, std::span<Rule> rules) const {
  std::ranges::fill(rules, Rule{});
  for (const Cut& cut : cuts) {
    const auto& [boundary, normal] = surfaces[cut.surface];
    const Direction direction = directions[cut.direction];
    Rule& rule = rules[cut.direction];
    const bool adapted = boundary.adapts_for > 0 && !boundary.adapts_at(step);
    if (boundary.type == Type::pressure || adapted) {
      rule = {.absorbed = Rule::twice, .source = 2 * direction.weight * boundary.excess_density(cut.point, time)};
      rules[0].absorbed = Rule::twice;
      continue;
    }
    const Vec3 velocity = boundary.velocity && !cut.at_rest ? boundary.velocity(cut.point, time) : Vec3{};
    if (boundary.type == Type::outflow) {
      const State far{boundary.excess_density(cut.point, time), velocity};
      rule = open_rule(direction, far, outgoing_wave_ratio(direction, velocity, normal));
    } else if (boundary.type == Type::equilibrium) {
      rule = open_rule(direction, {0, velocity}, 0);
    } else {
      rule = wall_rule(direction, cut.distance, velocity, force, rules[0]);
    }
  }
}

}  // namespace tailrace::flow
