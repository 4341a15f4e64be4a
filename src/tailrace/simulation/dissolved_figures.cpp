#include <fmt/format.h>

#include <numeric>
#include <tuple>

#include "tailrace/channels/sections.hpp"
#include "tailrace/simulation/dissolved.hpp"

namespace tailrace::simulation {
namespace {

/// Through one surface, in cells a second.
struct Passing {
  double volume = 0, carried = 0;  ///< whichever way they go
  double net = 0;                  ///< inwards, with what diffuses

  friend Passing operator+(const Passing& a, const Passing& b) {
    return {a.volume + b.volume, a.carried + b.carried, a.net + b.net};
  }
};

bool is_used(const SolutesCase& c, int species) {
  return c.reacts(species) && std::ranges::any_of(c.reactions, [&](const SolutesCase::Reaction& r) {
           return std::ranges::count(r.equation.left, species) > 0;
         });
}

/// `ends` holds what passes through each rim.
void add_ends(report::SoluteFigures& f, std::span<const double> outflows, std::span<const double> ends, bool steady,
              const Communicator& all) {
  const channels::Spread in = channels::spread_at_ends(outflows, ends, false, all),
                         out = channels::spread_at_ends(outflows, ends, true, all);
  const auto [least, most] = channels::value_range(all, outflows);
  if (least < 0) f.inlet_mean = in.mean;
  if (most > 0) f.outlet_mean = out.mean;
  if (!steady || !f.outlet_mean || in.deviation <= 1e-9 * in.mean) return;
  f.mixing_index = 1 - out.deviation / in.deviation, f.area_mixing_index = 1 - out.area_deviation / in.deviation;
}

}  // namespace

report::SoluteFigures Dissolved::figures(int species) {
  const std::vector<double> cells = values(species);
  const double volume = basin_.cell_volume(), sum = ranks().total(std::accumulate(cells.begin(), cells.end(), 0.0));
  report::SoluteFigures f;
  f.name = case_.species[species].name, f.diffusivity = case_.species[species].diffusivity;
  std::tie(f.least, f.most) = channels::value_range(ranks(), cells);
  f.mean = sum / static_cast<double>(passages().total()), f.amount = sum * volume;

  const std::vector<channels::Passages::Rim>& rims = passages().rims();
  std::vector<Passing> passing(basin_.surfaces.size());
  std::vector<double> ends(rims.size());
  for (std::size_t r = 0; r < rims.size(); ++r) {
    const double own = cells[rims[r].cell], given = given_[species][r], grip = grips_[species][r];
    ends[r] = outflows_[r] < 0 && grip >= 0 ? given : own;
    Passing& p = passing[rims[r].surface];
    p.volume += std::abs(outflows_[r]), p.carried += std::abs(outflows_[r]) * ends[r];
    p.net += std::max(grip, 0.0) * (given - own) - outflows_[r] * ends[r];
  }
  ranks().add_up(std::span(passing));
  for (std::size_t i = 0; i < passing.size(); ++i) {
    const Passing& p = passing[i];
    (p.net > 0 ? f.inflow : f.outflow) += volume * std::abs(p.net);
    if (p.volume == 0 && p.net == 0) continue;
    f.surfaces.push_back({basin_.surfaces[i].name, volume * p.net, {}});
    if (p.volume > 0) f.surfaces.back().concentration = p.carried / p.volume;
  }
  if (settled_.empty() || interrupted_ || !settled_[species].diverged())
    add_ends(f, outflows_, ends, !settled_.empty(), ranks());
  f.converged = lost_steps_ == 0;
  if (settled_.empty()) return f;

  f.iterations = settled_[species].iterations, f.converged = settled_[species].converged;
  if (is_used(case_, species) && f.outlet_mean && f.inlet_mean > 0)
    f.conversion = 1 - *f.outlet_mean / f.inlet_mean.value_or(1);
  if (is_held(species) || f.inflow + f.outflow == 0) return f;
  const double made = volume * solver_.production(species);
  f.imbalance = (f.inflow + made - f.outflow) / std::max({f.inflow, f.outflow, std::abs(made), 1e-300});
  return f;
}

std::string Dissolved::failure() const {
  if (lost_steps_ > 0) {
    return fmt::format(
        "in {} steps a reaction could not be followed, as when it runs away; check the rates and their units",
        lost_steps_);
  }
  const auto s = std::ranges::find(settled_, false, &species::Settling::converged);
  if (s == settled_.end() || interrupted_) return {};
  const std::string& name = case_.species[s - settled_.begin()].name;
  if (s->diverged())
    return fmt::format("no steady state of {} was found, and its values mean nothing; follow it in time", name);
  return fmt::format(
      "{} has not become steady: after {} iterations it still changes by {:.1e} of its highest value; follow it in "
      "time",
      name, s->iterations, s->change);
}

}  // namespace tailrace::simulation
