// Species on a flow through passages, in SI units. Both `tailrace mixer` and case files use it.
#pragma once

#include "tailrace/case/solid.hpp"
#include "tailrace/channels/passages.hpp"
#include "tailrace/report/solute_summary.hpp"
#include "tailrace/simulation/run.hpp"
#include "tailrace/species/voxels/solutes.hpp"

namespace tailrace::simulation {

/// A port or a solid.
struct Surface {
  enum class Kind : std::uint8_t { open, wall, mirror };
  std::string name;
  Kind kind = Kind::wall;
  Concentrations concentration = {};
  Absorption absorption = {};
  std::string side = {};  ///< that a port lies in

  [[nodiscard]] bool answers_to(const std::string& where) const { return where == name || where == side; }
};

struct Basin {
  const channels::Passages& passages;
  const double* fluxes;  ///< on the device
  std::vector<Surface> surfaces;
  std::optional<double> depth = {};  ///< between the floor and the ceiling of a plane
  std::vector<double> gaps = {};     ///< in cells, from each rim's cell to its surface; ½ without them

  /// Per depth in a plane that has none.
  [[nodiscard]] double cell_volume() const {
    return std::pow(passages.grid().cell_size, passages.grid().dimensions) * depth.value_or(1);
  }
};

/// Each rank has the values of its own cells and rims. Whatever changes them, or gives a figure, is collective.
class Dissolved {
 public:
  /// Starts from the initial values. Throws InputError.
  Dissolved(SolutesCase solutes, Basin basin);

  [[nodiscard]] const SolutesCase& solutes() const { return case_; }
  [[nodiscard]] const channels::Passages& passages() const { return basin_.passages; }
  [[nodiscard]] int count() const { return static_cast<int>(case_.species.size()); }
  [[nodiscard]] std::vector<double> values(int species) const { return solver_.values(species); }
  /// What flows in through each rim.
  [[nodiscard]] const std::vector<double>& given(int species) const { return given_[species]; }
  /// The highest value that a surface or a release gives up to `time`.
  [[nodiscard]] double highest_given(int species, double time) const;

  /// Must follow each change of the fluxes.
  void heed_flow(double time);

  /// Throws InputError unless something fixes the level of each species.
  void require_steady_state() const;
  /// Returns false if it was interrupted.
  [[nodiscard]] bool settle(const Observer& observer);

  /// A step that suits the present flow.
  [[nodiscard]] double usual_step(double duration) const;
  /// In as many parts as keep the values within their bounds.
  void advance(double time, double step);

  [[nodiscard]] report::SoluteFigures figures(int species);
  /// Empty, unless a species has not converged.
  [[nodiscard]] std::string failure() const;

  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  [[nodiscard]] const Communicator& ranks() const { return passages().ranks(); }
  [[nodiscard]] double given_at(const Expression& value, const channels::Passages::Rim& rim, double time) const;
  [[nodiscard]] double grip(int species, std::size_t rim, bool drains) const;
  void set_rims(double time);
  void set_sources(double time);
  /// With the sources as they are. Returns whether this rank could follow the reactions.
  [[nodiscard]] bool follow(double time, double step);
  void keep_bounds(int species);
  [[nodiscard]] bool is_held(int species) const;

  SolutesCase case_;
  Basin basin_;
  species::Solutes solver_;
  std::vector<std::vector<int>> sites_;  ///< the own cells of each release
  std::vector<double> site_volumes_;     ///< on all ranks
  std::vector<bool> releasing_;
  std::vector<double> outflows_;
  std::vector<std::vector<double>> given_, grips_;
  bool rims_vary_ = false;
  double longest_step_ = infinity;
  std::vector<species::Settling> settled_;  ///< empty in time
  bool interrupted_ = false;                ///< as they settled, so that a large change is no sign of divergence
  int lost_steps_ = 0;                      ///< in which a reaction could not be followed
};

}  // namespace tailrace::simulation
