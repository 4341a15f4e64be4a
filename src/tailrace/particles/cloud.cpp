#include "tailrace/particles/cloud.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tailrace/compute/dispatch.hpp"
#include "tailrace/particles/motion.hpp"

namespace tailrace::particles {
namespace {

/// A released molecule's id is the number of its source, from 1, above this many bits that count what the source made.
constexpr int serial_bits = 48;
constexpr int longest_pass = 256;
/// Every rank draws all molecules of a release and keeps its own, so many at a time.
constexpr std::int64_t sown_at_once = 1 << 18;

Settings checked(Settings s) {
  const auto known = [&](int species) { return species >= 0 && species < std::ssize(s.species); };
  const auto sound = [&](const Reaction& r) {
    return r.reactants.size() <= 2 && r.products.size() <= most_products && std::ranges::all_of(r.reactants, known) &&
           std::ranges::all_of(r.products, known) && r.rate >= 0 && (!r.reactants.empty() || r.products.size() == 1);
  };
  if (s.step > 0 && !s.species.empty() && s.species.size() <= most_species && std::ranges::all_of(s.reactions, sound) &&
      std::ranges::all_of(s.releases, known, &Release::species) &&
      s.releases.size() + s.reactions.size() <= most_releases)
    return s;
  throw std::invalid_argument("the settings of a cloud break the limits in settings.hpp");
}

std::vector<float> spreads_of(const Settings& settings, const Terrain& terrain) {
  // A walk visits each cell on its way, and an Origin is rounded by up to 32 quanta.
  constexpr double most_cells = 1e4, least_quanta = 128;
  const Space& space = terrain.space();
  double cell = 1 << space.shift;
  for (int axis = 0; axis < space.dimensions; ++axis) cell = std::min<double>(cell, space.length[axis]);
  std::vector<float> spreads;
  for (const Species& species : settings.species) {
    const double meters = std::sqrt(2 * species.diffusivity * settings.step), spread = meters / terrain.quantum();
    if (spread > most_cells * cell || (spread > 0 && spread < least_quanta)) {
      throw fault(species.place,
                  fmt::format("{} diffuses {:.3g} m in a step, which is too {} for this geometry; check the units of "
                              "diffusivity and size, or change the step",
                              species.name, meters, spread < least_quanta ? "little" : "far"));
    }
    spreads.push_back(static_cast<float>(spread));
  }
  return spreads;
}

/// Nothing if no surface absorbs.
std::vector<double> grips_of(const Settings& settings, const Vessel& vessel) {
  const std::size_t count = settings.species.size();
  std::vector<double> grips(count * vessel.surfaces());
  for (std::size_t surface = 0; surface < vessel.absorption.size(); ++surface) {
    for (std::size_t i = 0; i < vessel.absorption[surface].size(); ++i) {
      const double diffusivity = settings.species.at(i).diffusivity;
      if (diffusivity > 0)
        grips.at(surface * count + i) = vessel.absorption[surface][i] * std::sqrt(settings.step / diffusivity);
    }
  }
  return std::ranges::any_of(grips, [](double grip) { return grip > 0; }) ? grips : std::vector<double>{};
}

Terrain::Reach reach_of(const std::vector<float>& spreads, const Chemistry& chemistry, bool absorbs) {
  // No normal variate is larger, and a walk looks so far beyond its ends for a wall that absorbs.
  constexpr double longest_kick = 7.6, lookout = 3;
  double radius = 0, offset = 0;
  for (const Rule& rule : chemistry.pairs) radius = std::max<double>(radius, rule.radius);
  for (const Channel& channel : chemistry.channels) {
    for (const float each : channel.offsets) offset = std::max<double>(offset, std::abs(each));
  }
  const double spread = std::ranges::max(spreads);
  // A ghost lies within one radius, and the site of its reaction within another.
  return {longest_kick * spread, (absorbs ? lookout * spread : 0) + 2 * radius + offset};
}

/// The sums of all ranks.
template <class T>
std::vector<T> totals(const Device& device, std::vector<T> values) {
  return ranks(device).joined(ranks(device).merged(std::move(values)));
}

/// The first rank takes `values`, and the others zeros.
template <class T>
void leave_to_first(const Device& device, std::vector<T> values, Buffer<T>& to) {
  if (!ranks(device).first()) std::ranges::fill(values, T{});
  copy(device, to.data(), values.data(), values.size());
}

/// The time of a pulse, in whole steps.
double step_of(const Release& release, double step) { return std::round(release.start / step); }

}  // namespace

Cloud::Cloud(const Device& device, const Vessel& vessel, Settings settings)
    : device_(device),
      settings_(checked(std::move(settings))),
      terrain_(device, vessel, settings_.step),
      chemistry_(settings_, vessel, terrain_.quantum()),
      store_(device, settings_),
      borders_(device, terrain_.territory()),
      spreads_(device, spreads_of(settings_, terrain_)),
      grips_(device, grips_of(settings_, vessel)),
      accounts_(device, 2 * settings_.species.size() * vessel.surfaces()),
      histogram_(device, 2 * settings_.species.size() * Ledger::bins) {
  terrain_.set_reach(reach_of(spreads_.download(), chemistry_, grips_.size() > 0));
  if (vessel.flow != nullptr) terrain_.set_flow(*vessel.flow);
  const auto used = [](const Rule& rule) { return rule.count > 0; };
  if (std::ranges::any_of(chemistry_.singles, used)) decays_.emplace(device, chemistry_);
  if (std::ranges::any_of(chemistry_.pairs, used)) encounters_.emplace(device, chemistry_);
  std::int64_t at_start = 0;
  for (const Release& each : settings_.releases) {
    sources_.push_back(source_for(each, vessel));
    if (step_of(each, settings_.step) == 0) at_start += each.count;
  }
  for (const Reaction& r : settings_.reactions) {
    if (r.reactants.empty())
      sources_.push_back(
          source_for({.species = r.products[0], .rate = r.rate * vessel.volume(), .place = r.place}, vessel));
  }
  emitted_.resize(sources_.size());
  store_.reserve(equal_part(device, at_start));
  release();
}

Cloud::Source Cloud::source_for(const Release& release, const Vessel& vessel) const {
  const Site site(release, vessel, terrain_);
  return {release,         {device_, site.patches}, site.sphere, release.rate + release.concentration * site.inflow,
          site.inflow > 0, site.all_fluid};
}

void Cloud::set_flow(const Vessel& vessel) {
  terrain_.set_flow(*vessel.flow);
  for (Source& source : sources_) {
    if (std::holds_alternative<Release::Inlet>(source.release.site)) source = source_for(source.release, vessel);
  }
}

Ledger Cloud::ledger() { return {static_cast<int>(settings_.species.size()), accounts_.data(), histogram_.data()}; }

std::int64_t Cloud::free_steps() const {
  if (decays_ || encounters_) return 1;
  const auto now = static_cast<double>(steps_);
  double free = std::min(longest_pass, terrain_.safe_steps());
  for (const Source& source : sources_) {
    const Release& r = source.release;
    if (const double pulse = step_of(r, settings_.step); r.count > 0 && pulse > now) free = std::min(free, pulse - now);
    if (source.rate > 0 && r.stop > time()) free = std::min(free, std::floor(r.start / settings_.step) - now);
  }
  return static_cast<std::int64_t>(std::max(free, 1.0));
}

void Cloud::advance(std::int64_t steps) {
  const std::int64_t end = steps_ + steps;
  if (end > most_steps) throw std::invalid_argument("a cloud can take two billion steps at most");
  if (std::exchange(scattered_, false)) borders_.migrate(store_);
  while (steps_ < end) {
    const auto pass = static_cast<int>(std::min(end - steps_, free_steps()));
    move(pass);
    borders_.migrate(store_);
    if (decays_) decays_->run(terrain_.space(), store_, static_cast<std::uint32_t>(steps_));
    if (encounters_) encounters_->run(terrain_.space(), store_, borders_, static_cast<std::uint32_t>(steps_));
    steps_ += pass;
    // Counting the vacancies makes a GPU wait.
    constexpr int tidy_every = 16;
    if (steps_ % tidy_every < pass) store_.compact();
    release();
  }
}

void Cloud::move(int steps) {
  if (store_.size() == 0) return;
  const Motion motion{terrain_.space(),
                      store_.molecules(),
                      ledger(),
                      spreads_.data(),
                      grips_.data(),
                      static_cast<std::uint32_t>(steps_),
                      steps};
  if constexpr (built_with_cuda) {
    if (device_.is_gpu()) return move_on_gpu(device_, motion);
  }
  for_instructions(device_, [&](auto set) { move_on_cpu<decltype(set)::value>(device_, motion); });
}

void Cloud::release() {
  const random::Settings& noise = settings_.noise;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const Release& r = sources_[i].release;
    if (step_of(r, settings_.step) == static_cast<double>(steps_)) emit(i, static_cast<double>(r.count), false);
    const double open = std::min(time(), r.stop) - std::max(static_cast<double>(steps_ - 1) * settings_.step, r.start);
    if (steps_ == 0 || open <= 0 || sources_[i].rate == 0) continue;
    // A stream that no molecule has.
    const std::uint64_t stream = static_cast<std::uint64_t>(steps_) * most_releases + i;
    const auto draw = [&](auto generator) {
      const double mean = sources_[i].rate * open;
      return mean > 1e12 ? mean : static_cast<double>(random::poisson(generator, mean));
    };
    emit(i,
         noise.generator == random::Generator::philox
             ? draw(random::Philox(noise.seed, stream))
             : draw(random::MT607::stream(noise.sets()[stream % noise.sets().size()], noise.seed, stream)),
         sources_[i].flows_in);
  }
}

void Cloud::emit(std::size_t source, double count, bool flowed_in) {
  const auto whole = static_cast<std::int64_t>(std::min(count, 1e18));
  if (whole == 0) return;
  const Source& s = sources_[source];
  store_.reserve(equal_part(device_, whole));
  for (std::int64_t left = whole; left > 0; left -= sown_at_once) {
    const auto piece = static_cast<int>(std::min(left, sown_at_once));
    store_.make_room(piece);
    Sowing sowing{terrain_.space(),
                  store_.molecules(),
                  ledger(),
                  s.patches.data(),
                  static_cast<int>(s.patches.size()),
                  s.sphere,
                  s.release.species,
                  ((source + 1) << serial_bits) + emitted_[source],
                  static_cast<std::uint32_t>(steps_),
                  flowed_in,
                  terrain_.territory()};
    if (!s.all_fluid && ranks(device_).several()) {
      if (last_tries_.size() == 0) last_tries_ = {device_, static_cast<std::size_t>(sown_at_once)};
      find_last_tries(device_, sowing, piece, last_tries_.data());
      sowing.last_tries = last_tries_.data();
    }
    sow(device_, sowing, piece);
    store_.extend(piece);
    emitted_[source] += piece;
    if (ranks(device_).several()) store_.compact();
  }
}

std::int64_t Cloud::released(int species) const {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < sources_.size(); ++i) sum += sources_[i].release.species == species ? emitted_[i] : 0;
  return sum;
}

std::vector<Exit> Cloud::exits() const {
  const std::vector<Ledger::Account> accounts = totals(device_, accounts_.download());
  const auto species = static_cast<int>(settings_.species.size());
  const double tick = settings_.step / Ledger::ticks_per_step;
  std::vector<Exit> all;
  for (int i = 0; i < std::ssize(accounts); ++i) {
    const Ledger::Account& a = accounts[i];
    if (a.count == 0) continue;
    const auto count = static_cast<double>(a.count), mean = static_cast<double>(a.ages) / count;
    const double square = (0x1p64 * static_cast<double>(a.squares_high) + static_cast<double>(a.squares_low)) / count;
    all.push_back({i / 2 / species, i / 2 % species, static_cast<Fate>(i % 2), static_cast<std::int64_t>(a.count),
                   tick * mean, tick * tick * std::max(0.0, square - mean * mean)});
  }
  return all;
}

std::vector<Counter> Cloud::ages(int species, Fate fate) const {
  std::vector<Counter> counts(Ledger::bins);
  copy(device_, counts.data(), histogram_.data() + counts.size() * Ledger::row(species, fate), counts.size());
  return totals(device_, std::move(counts));
}

void Cloud::visit_state(const std::function<void(NamedState)>& visit) {
  visit(named_state("particles.steps", cpu_device(1), &steps_, 1));
  visit(named_state("particles.released", cpu_device(1), emitted_.data(), emitted_.size()));
  // The first rank's ledger is the one that is saved, and every rank's is loaded.
  leave_to_first(device_, totals(device_, accounts_.download()), accounts_);
  leave_to_first(device_, totals(device_, histogram_.download()), histogram_);
  visit(named_state("particles.exits", device_, accounts_.data(), accounts_.size()));
  visit(named_state("particles.ages", device_, histogram_.data(), histogram_.size()));
  leave_to_first(device_, accounts_.download(), accounts_);
  leave_to_first(device_, histogram_.download(), histogram_);
  store_.visit_state(visit);
  scattered_ = true;
}

}  // namespace tailrace::particles
