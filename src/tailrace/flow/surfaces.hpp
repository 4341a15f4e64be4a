// The ports and bodies of a running solver: their rules on the device, kept up with the time, and their measurement.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/communicator.hpp"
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
  /// All ranks of `device` call it, as they do all that adapts or measures.
  Surfaces(const Device& device, Links<Lattice>& links, const geometry::Voxels& voxels, bool force_varies)
      : device_(device),
        maker_(std::move(links.maker)),
        ports_(links.ports),
        driven_(std::move(links.driven)),
        cuts_(device, links.cuts),
        cells_(voxels.grid().cells),
        fluid_cells_(voxels.fluid_cells()) {
    std::vector<LinkRule<T>> rules(links.rules.size());
    std::ranges::transform(links.rules, rules.begin(), rounded<T>);
    rules_ = Buffer<LinkRule<T>>(device, rules);
    for (const std::vector<Contact>& list : links.contacts) contacts_.emplace_back(device, list);
    for (int port = 0; port < ports_; ++port) areas_.push_back(contacts(port).size.x);
    ranks(device).add_up(std::span(areas_));
    list_adaptive_links(voxels.slabs().axis());
    varies_ = std::ranges::any_of(maker_.surfaces, [](const Surface& s) { return s.boundary.varies; });
    // Sound crosses under a hundredth of the box between two changes.
    if (varies_ || force_varies)
      interval_ = static_cast<int>(std::bit_floor(std::clamp(longest_side() / 64U, 1U, 16U)));
    if (interval_ == 0 && adapts()) interval_ = adapting_interval;
  }

  [[nodiscard]] const LinkRule<T>* rules() const { return rules_.data(); }
  [[nodiscard]] const Cuts* cuts() const { return cuts_.data(); }

  /// Whether any port does so at any time.
  [[nodiscard]] bool adapts() const {
    return std::ranges::any_of(maker_.surfaces, [](const Surface& s) { return s.boundary.adapts_for > 0; });
  }

  /// How long the rules hold from `step` on.
  [[nodiscard]] std::int64_t steps_unchanged(std::int64_t step) const {
    return interval_ == 0 ? Boundary::forever : interval_ - step % interval_;
  }
  /// The time whose values hold at `step`: the middle of its interval.
  [[nodiscard]] double time_at(std::int64_t step) const {
    return interval_ == 0 ? 0 : static_cast<double>(step - step % interval_) + 0.5 * interval_;
  }

  /// Call these two after each pass, with the steps made so far. The first says whether a port has adapted.
  [[nodiscard]] bool adapt(const Kernels<Lattice, Stored>& kernels, std::int64_t step) {
    bool adapted = false;
    for (int port = 0; port < ports_ && step % adapting_interval == 0; ++port) {
      const Boundary& boundary = maker_.surfaces[port].boundary;
      if (!boundary.adapts_at(step)) continue;
      kernels.adapt(contacts(port), boundary.excess_density({}, 0), adapting_share(port), pattern_share, rules_.data());
      adapted = true;
    }
    return adapted;
  }
  void keep_up(const Kernels<Lattice, Stored>& kernels, std::int64_t step) {
    if (interval_ == 0 || step % interval_ != 0) return;
    bool stale = varies_;
    for (int port = 0; port < ports_ && step > 0 && step % adapting_interval == 0; ++port) {
      const Boundary& boundary = maker_.surfaces[port].boundary;
      stale = stale || (!boundary.adapts_at(step) && boundary.adapts_at(step - adapting_interval));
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
    sum.excess_density /= std::max(areas_[port], 1.0);
    return sum;
  }
  [[nodiscard]] Exchange body_exchange(const Kernels<Lattice, Stored>& kernels, int body, Vec3 pivot) const {
    return kernels.exchange(contacts(ports_ + body), pivot, {});
  }

  /// A list on the device has the sources of the links that adapt, by cell and then by direction. These copy the rules'
  /// sources to it, and back.
  void list_sources() { get_sources(device_, adaptive(), rules_.data(), sources_.data()); }
  void adopt_sources() { set_sources(device_, adaptive(), rules_.data(), sources_.data()); }
  /// The part of that list for some layers.
  [[nodiscard]] std::span<T> sources(Band band) {
    const auto start = [&](int layer) {
      return sources_.data() + (std::ranges::lower_bound(adaptive_layers_, layer) - adaptive_layers_.begin());
    };
    return {start(band.first), start(band.first + band.count)};
  }

  [[nodiscard]] NamedState state() {
    NamedState listed = named_state("flow.outlets", device_, sources_.data(), sources_.size()).in_turn();
    listed.save = [this, save = listed.save](std::size_t first, std::span<std::byte> to) {
      list_sources();
      save(first, to);
    };
    listed.load = [this, load = listed.load](std::size_t first, std::span<const std::byte> from) {
      load(first, from);
      adopt_sources();
    };
    return listed;
  }

 private:
  void list_adaptive_links(int axis) {
    std::vector<std::uint32_t> indices;
    for (const DrivenCell& driven : driven_) {
      for (const Cut& cut : driven.cuts) {
        if (maker_.surfaces[cut.surface].boundary.adapts_for <= 0) continue;
        indices.push_back(driven.rule_set * q + cut.direction);
        adaptive_layers_.push_back(driven.cell[axis]);
      }
    }
    adaptive_ = Buffer<std::uint32_t>(device_, indices);
    sources_ = Buffer<T>(device_, indices.size());
  }

  [[nodiscard]] View<const std::uint32_t> adaptive() const {
    return {adaptive_.data(), {static_cast<int>(adaptive_.size())}};
  }
  [[nodiscard]] View<const Contact> contacts(int surface) const {
    return {contacts_[surface].data(), {static_cast<int>(contacts_[surface].size())}};
  }
  [[nodiscard]] unsigned longest_side() const { return std::max({cells_.x, cells_.y, cells_.z}); }

  /// A duct of length L rings down fastest if its outlet's pressure relaxes at 0.56 c / L (Selle, Nicoud & Poinsot
  /// 2004). A source moves that pressure by 2 / (3 − √3) of its change. A vessel acts as a duct of its volume.
  [[nodiscard]] double adapting_share(int port) const {
    const double area = std::max(areas_[port], 1.0);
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
  std::vector<double> areas_;       ///< the cells of each port, on all ranks
  Buffer<std::uint32_t> adaptive_;  ///< indices of rules
  std::vector<int> adaptive_layers_;
  Buffer<T> sources_;
  bool varies_ = false;
  int interval_ = 0;  ///< 0 if nothing ever changes
};

}  // namespace tailrace::flow
