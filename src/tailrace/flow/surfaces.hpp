// The ports and bodies of a running solver: their rules on the device, kept up with the time, and their measurement.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/flow/kernels.hpp"

namespace tailrace::flow {

template <class T>
LinkRule<T> rounded(const LinkRule<double>& r) {
  return {T(r.inward), T(r.lagging), T(r.absorbed), T(r.source)};
}

/// Rules change only between passes, and only at multiples of `interval`, so the depth of a pass changes no bit.
template <class Lattice, class Stored>
class Surfaces {
  using T = Real<Stored>;
  static constexpr int q = Lattice::q;
  static constexpr int adapting_interval = 48;  ///< whole passes on every device
  /// The pattern of the outflow makes no sound in a duct, so it may follow the fluid closely.
  static constexpr double pattern_share = 0.5;

 public:
  Surfaces(const Device& device, Links<Lattice>& links, std::int64_t fluid_cells, bool force_varies)
      : device_(device),
        maker_(std::move(links.maker)),
        ports_(links.ports),
        driven_(std::move(links.driven)),
        cuts_(device, links.cuts),
        cells_(links.layout.cells),
        fluid_cells_(fluid_cells) {
    std::vector<LinkRule<T>> rules(links.rules.size());
    std::ranges::transform(links.rules, rules.begin(), rounded<T>);
    rules_ = Buffer<LinkRule<T>>(device, rules);
    for (const std::vector<Contact>& list : links.contacts) contacts_.emplace_back(device, list);
    for (const DrivenCell& cell : driven_) {
      for (const Cut& cut : cell.cuts) {
        if (maker_.surfaces[cut.surface].boundary.adapts_for > 0)
          adaptive_.push_back(cell.rule_set * q + cut.direction);
      }
    }
    varies_ = std::ranges::any_of(maker_.surfaces, [](const Surface& s) { return s.boundary.varies; });
    // Sound crosses under a hundredth of the box between two changes.
    if (varies_ || force_varies)
      interval_ = static_cast<int>(std::bit_floor(std::clamp(longest_side() / 64U, 1U, 16U)));
    if (interval_ == 0 && !adaptive_.empty()) interval_ = adapting_interval;
  }

  [[nodiscard]] const LinkRule<T>* rules() const { return rules_.data(); }
  [[nodiscard]] const Cuts* cuts() const { return cuts_.data(); }

  /// How long the rules hold from `step` on.
  [[nodiscard]] std::int64_t steps_unchanged(std::int64_t step) const {
    return interval_ == 0 ? Boundary::forever : interval_ - step % interval_;
  }
  /// The time whose values hold at `step`: the middle of its interval.
  [[nodiscard]] double time_at(std::int64_t step) const {
    return interval_ == 0 ? 0 : static_cast<double>(step - step % interval_) + 0.5 * interval_;
  }

  /// Call it after each pass, with the steps made so far.
  void keep_up(const Kernels<Lattice, Stored>& kernels, std::int64_t step) {
    if (interval_ == 0 || step % interval_ != 0) return;
    bool stale = varies_;
    for (int port = 0; port < ports_ && step > 0 && step % adapting_interval == 0; ++port) {
      const Boundary& boundary = maker_.surfaces[port].boundary;
      if (boundary.adapts_at(step)) {
        kernels.adapt(contacts(port), boundary.excess_density({}, 0), adapting_share(port), pattern_share,
                      rules_.data());
      } else if (boundary.adapts_for > 0 && boundary.adapts_at(step - adapting_interval)) {
        stale = true;
      }
    }
    if (stale) refresh(kernels, step);
  }

  void ease_start(const Kernels<Lattice, Stored>& kernels) const {
    for (int port = 0; port < ports_; ++port) {
      const Boundary& boundary = maker_.surfaces[port].boundary;
      const bool acts = boundary.velocity || boundary.type == Boundary::Type::pressure;
      if (acts && boundary.type != Boundary::Type::equilibrium) kernels.ease(contacts(port));
    }
  }

  /// Remakes the rules that follow from the time alone.
  void refresh(const Kernels<Lattice, Stored>& kernels, std::int64_t step) {
    const std::int64_t adapted = step - step % adapting_interval;
    std::vector<std::size_t> starts{0};
    const auto follows_time = [&](const Cut& cut) { return !maker_.surfaces[cut.surface].boundary.adapts_at(adapted); };
    for (const DrivenCell& cell : driven_)
      starts.push_back(starts.back() + 1 + std::ranges::count_if(cell.cuts, follows_time));
    std::vector<Patch<T>> patches(starts.back());
#pragma omp parallel for num_threads(device_.threads) schedule(static) if (driven_.size() > 256)
    for (std::size_t c = 0; c < driven_.size(); ++c) {
      LinkRule<double> rules[q];
      maker_.make(driven_[c].cuts, adapted, time_at(step), rules);
      Patch<T>* patch = &patches[starts[c]];
      *patch++ = {rounded<T>(rules[0]), driven_[c].rule_set * q};
      for (const Cut& cut : driven_[c].cuts) {
        if (follows_time(cut)) *patch++ = {rounded<T>(rules[cut.direction]), driven_[c].rule_set * q + cut.direction};
      }
    }
    if (patches_.size() < patches.size()) patches_ = Buffer<Patch<T>>(device_, patches.size());
    copy(device_, patches_.data(), patches.data(), patches.size());
    kernels.patch({patches_.data(), {static_cast<int>(patches.size())}}, rules_.data());
  }

  [[nodiscard]] Exchange port_exchange(const Kernels<Lattice, Stored>& kernels, int port) const {
    const Vec3 normal = maker_.surfaces[port].normal;
    const Cell outward{static_cast<int>(normal.x), static_cast<int>(normal.y), static_cast<int>(normal.z)};
    Exchange sum = kernels.exchange(contacts(port), {}, -outward);
    sum.excess_density /= std::max(contacts(port).size.x, 1);
    return sum;
  }
  [[nodiscard]] Exchange body_exchange(const Kernels<Lattice, Stored>& kernels, int body, Vec3 pivot) const {
    return kernels.exchange(contacts(ports_ + body), pivot, {});
  }

  /// The sources of the links that adapt, by cell and then by direction.
  [[nodiscard]] NamedState state() {
    const auto save = [this](std::size_t first, std::span<std::byte> to) {
      const std::vector<LinkRule<T>> rules = to.empty() ? std::vector<LinkRule<T>>() : rules_.download();
      for (std::size_t at = 0; at < to.size(); at += sizeof(T))
        std::memcpy(&to[at], &rules[adaptive_[first++]].source, sizeof(T));
    };
    const auto load = [this](std::size_t first, std::span<const std::byte> from) {
      std::vector<LinkRule<T>> rules = rules_.download();
      for (std::size_t at = 0; at < from.size(); at += sizeof(T)) {
        std::memcpy(&rules[adaptive_[first++]].source, &from[at], sizeof(T));
      }
      copy(device_, rules_.data(), rules.data(), rules.size());
    };
    return {"flow.outlets", adaptive_.size(), sizeof(T), save, load};
  }

 private:
  [[nodiscard]] View<const Contact> contacts(int surface) const {
    return {contacts_[surface].data(), {static_cast<int>(contacts_[surface].size())}};
  }
  [[nodiscard]] unsigned longest_side() const { return std::max({cells_.x, cells_.y, cells_.z}); }

  /// A duct of length L rings down fastest if its outlet's pressure relaxes at 0.56 c / L (Selle, Nicoud & Poinsot
  /// 2004). A source moves that pressure by 2 / (3 − √3) of its change. A vessel acts as a duct of its volume.
  [[nodiscard]] double adapting_share(int port) const {
    const double area = std::max(contacts(port).size.x, 1);
    const double length = std::max<double>(longest_side(), static_cast<double>(fluid_cells_) / area);
    return std::min(0.56 * 0.634 * std::sqrt(sound_speed_squared) / length * adapting_interval, 0.25);
  }

  Device device_;
  RuleMaker maker_;
  int ports_;
  std::vector<DrivenCell> driven_;
  Buffer<Cuts> cuts_;
  Extent cells_;
  std::int64_t fluid_cells_;
  Buffer<LinkRule<T>> rules_;
  Buffer<Patch<T>> patches_;
  std::vector<Buffer<Contact>> contacts_;
  std::vector<std::uint32_t> adaptive_;  ///< indices of rules
  bool varies_ = false;
  int interval_ = 0;  ///< 0 if nothing ever changes
};

}  // namespace tailrace::flow
