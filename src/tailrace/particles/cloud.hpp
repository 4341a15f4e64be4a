// Brownian molecules that diffuse, drift and react.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tailrace/particles/census.hpp"
#include "tailrace/particles/reactions.hpp"
#include "tailrace/particles/site.hpp"

namespace tailrace::particles {

/// The molecules of one species that have left by one surface in one way.
struct Exit {
  int surface, species;
  Fate fate;
  std::int64_t count;
  double mean_age, age_variance;
};

/// What happens depends on the settings alone: not on the device, its threads, the ranks, or how the steps are grouped.
/// Each rank keeps the molecules in its territory. All ranks call the functions that move or count them.
class Cloud {
 public:
  /// Makes the molecules of time 0, and keeps nothing of `vessel`. Throws InputError.
  Cloud(const Device& device, const Vessel& vessel, Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Radii>& radii() const { return chemistry_.radii; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] double time() const { return static_cast<double>(steps_) * settings_.step; }
  /// The slots that a step works on: the molecules, and a few that have gone.
  [[nodiscard]] std::int64_t load() const { return ranks(device_).total<std::int64_t>(own_load()); }
  /// The same of this rank alone.
  [[nodiscard]] int own_load() const { return store_.size(); }

  /// Takes the flow of `vessel`, which is otherwise the one that it began with.
  void set_flow(const Vessel& vessel);
  /// Throws Overcrowded on all ranks or none, and can then go no further.
  void advance(std::int64_t steps);

  [[nodiscard]] Census census(int species) { return take_census(store_, terrain_, species); }
  /// Those of this rank alone.
  [[nodiscard]] std::vector<Molecule> molecules(double share = 1) {
    return list_molecules(store_, terrain_, share, steps_, settings_.step);
  }
  /// By releases and by reactions of order 0.
  [[nodiscard]] std::int64_t released(int species) const;
  [[nodiscard]] std::vector<Exit> exits() const;
  /// How many have left at the ages from `age_at(i)` to `age_at(i + 1)`.
  [[nodiscard]] std::vector<Counter> ages(int species, Fate fate) const;
  [[nodiscard]] double age_at(int bin) const {
    return static_cast<double>(Ledger::first_age(bin)) * settings_.step / Ledger::ticks_per_step;
  }

  /// Calls `visit` with each part of the state in turn. How large a part is may depend on earlier ones.
  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  struct Source {
    Release release;
    Buffer<Patch> patches;
    Sphere sphere;
    double rate;  ///< molecules a second
    bool flows_in, all_fluid;
  };

  [[nodiscard]] Source source_for(const Release& release, const Vessel& vessel) const;
  [[nodiscard]] Ledger ledger();
  /// How many steps can be taken before anything but motion happens.
  [[nodiscard]] std::int64_t free_steps() const;
  void move(int steps);
  /// All that falls due in the step which has just ended.
  void release();
  void emit(std::size_t source, double count, bool flowed_in);

  Device device_;
  Settings settings_;
  Terrain terrain_;
  Chemistry chemistry_;
  Store store_;
  Borders borders_;
  Buffer<float> spreads_;
  Buffer<double> grips_;
  Buffer<Ledger::Account> accounts_;
  Buffer<Counter> histogram_;
  std::optional<Decays> decays_;
  std::optional<Encounters> encounters_;
  std::vector<Source> sources_;
  std::vector<std::int64_t> emitted_;  ///< by each source
  Buffer<std::uint32_t> last_tries_;
  std::int64_t steps_ = 0;
  bool scattered_ = false;  ///< molecules may lie with any rank
};

}  // namespace tailrace::particles
