// What each opening of a chip is.
#pragma once

#include "tailrace/channels/passages.hpp"
#include "tailrace/jobs/mixer_chip.hpp"

namespace tailrace::jobs {

class ChipLayout {
 public:
  enum class Role : std::uint8_t {
    open,  ///< as long as no inlet is given
    wall,
    inlet,
    outlet
  };
  static constexpr std::array<std::string_view, 4> role_names{"open", "wall", "inlet", "outlet"};

  /// Fluid that lies on no way from an inlet to an outlet becomes solid. `plan` must outlive it. Throws InputError.
  /// All ranks make it together, and give the ports the same roles.
  ChipLayout(Chip chip, const MixerPlan& plan);

  [[nodiscard]] const Chip& chip() const { return chip_; }
  [[nodiscard]] const std::vector<geometry::Port>& ports() const { return chip_.ports.all(); }
  [[nodiscard]] Role role(std::size_t port) const { return roles_[port]; }
  /// Null for any other port.
  [[nodiscard]] const MixerInlet* inlet(std::size_t port) const { return inlets_[port]; }
  /// "left1 (200 µm), right1 (200 µm)".
  [[nodiscard]] std::string list() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Each surface is the port of its number. With `layers`, a plane is drawn out to so many.
  /// The device's ranks all call it, and get about as many cells each.
  [[nodiscard]] std::unique_ptr<channels::Passages> passages(const Device& device, int layers = 0) const;

 private:
  [[nodiscard]] std::size_t find(const std::string& name, const std::string& place) const;
  [[nodiscard]] std::vector<int> distances_from_all(Role role) const;
  [[nodiscard]] bool adjoin(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::pair<int, int> reach(std::size_t port, std::span<const int> distances) const;
  [[nodiscard]] bool is_passed(std::size_t port, std::span<const int> distances) const;
  [[nodiscard]] bool is_grazed(std::size_t port) const;
  void choose_outlets(std::span<const int> distances);
  void drop_dead_fluid(const MixerCase& c, std::span<const int> distances);

  Chip chip_;
  std::vector<Role> roles_;
  std::vector<const MixerInlet*> inlets_;
  std::vector<std::string> warnings_;
};

}  // namespace tailrace::jobs
