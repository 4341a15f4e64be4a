#include "tailrace/case/scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "tailrace/case/scan_blur.hpp"
#include "tailrace/case/scan_choice.hpp"
#include "tailrace/case/scan_doubts.hpp"
#include "tailrace/case/scan_slabs.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

bool overlap(const ValueSet& a, const ValueSet& b) {
  return std::ranges::any_of(a.ranges, [&](ValueSet::Range r) {
    return std::ranges::any_of(b.ranges, [&](ValueSet::Range s) { return r.low <= s.high && s.low <= r.high; });
  });
}

bool has_range(const ValueSet& values) {
  return std::ranges::any_of(values.ranges, [](ValueSet::Range range) { return range.low < range.high; });
}

/// What the values mean is decided on the whole file, so that it is the same for any crop.
/// Each rank reads its share of the file, with the margin that the blur needs.
class ScanReader {
 public:
  ScanReader(const std::filesystem::path& path, const ScanOptions& options, const PlaceOf& place, const Device& device)
      : name_(path.string()), options_(options), place_(place), host_(device), all_(ranks(device)) {
    host_.gpu = Device::no_gpu;
    blur_ = {options.smooth.value_or(0), host_.alone()};
  }

  Scan read() && {
    check_options();
    all_.together([&] {
      volume_ = io::read_volume(name_, {options_.shape, place_("shape"), [&](Extent size) { take_crop(size); },
                                        options_.held, [&](Extent size) { return take_share(size); }, host_});
    });
    scan_ = {kept_.size, kept_.origin, {}, {}, std::move(volume_.warnings)};
    cropped_ = kept_.size != volume_.whole;
    check_values();
    const PoreChoice pore = options_.pore ? take_pore(*options_.pore) : choose_pore();
    check_overlap(pore);
    scan_.choice = pore.words;
    std::vector<ValueSet> sets{pore.values};
    sets.insert(sets.end(), options_.phases.begin(), options_.phases.end());
    split(sets);
    warn(doubt_border(scan_, all_, place_));
    balance(all_, scan_);
    doubt_phases(sets);
    return std::move(scan_);
  }

 private:
  void check_options() const {
    if (!(blur_.sigma >= 0) || blur_.sigma > 100)
      throw InputError(
          fmt::format("{}: {:g} is out of range; give from 0 to 100 voxels, such as 1", place_("smooth"), blur_.sigma));
    const std::vector<ValueSet>& phases = options_.phases;
    if (phases.size() > Scan::most_phases)
      throw InputError(
          fmt::format("{}: there are {} phases; give {} at most", place_("phase"), phases.size(), Scan::most_phases));
    for (std::size_t i = 0; i < phases.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (overlap(phases[i], phases[j]))
          throw InputError(fmt::format("{}: {} overlaps {}; give each value to one phase (a range includes both ends)",
                                       place_("phase"), to_text(phases[i]), to_text(phases[j])));
      }
    }
  }

  void check_overlap(const PoreChoice& pore) const {
    for (const ValueSet& phase : options_.phases) {
      if (overlap(phase, pore.values))
        throw InputError(fmt::format("{}: {} overlaps the pore, which is {}; give other values here or to {}",
                                     place_("phase"), to_text(phase), pore.words, place_("pore")));
    }
  }

  void take_crop(Extent size) {
    const Crop crop = options_.crop.value_or(Crop{});
    for (int a = 0; a < 3; ++a) {
      const int first = crop[a][0].value_or(0), end = crop[a][1].value_or(size[a]);
      if (first < 0 || first >= end || end > size[a]) {
        throw InputError(fmt::format("{}: {} does not fit {}, which is {}; along {}, give a range within 0:{}",
                                     place_("crop"), to_text(crop), name_, io::format_size(size), "xyz"[a], size[a]));
      }
      kept_.origin[a] = first, kept_.size[a] = end - first;
    }
    if (const std::int64_t held = held_voxels(equal_slabs(all_, kept_.size)); held > most_held_voxels) {
      throw InputError(fmt::format(
          "{}: {} is {} voxels{}, and the most for a rank is {} (1290 cubed); take a part with {}, or run it on more "
          "ranks with mpirun",
          name_, io::format_size(kept_.size), kept_.size.count(),
          all_.several() ? fmt::format(", of which one of {} ranks would hold {}", all_.size(), held) : "",
          most_held_voxels, place_("crop")));
    }
  }

  io::Layers take_share(Extent size) {
    share_ = share_of(all_, size);
    const ScanPart read = share_.grown(blur_.reach(), size);
    const int axis = slowest_axis(size);
    return {read.origin[axis], read.origin[axis] + read.size[axis]};
  }

  void check_values() {
    all_.together([&] {
      const std::optional<Cell> at = find_not_finite(volume_, own(kept_.grown(blur_.reach(), volume_.whole)));
      if (!at) return;
      throw InputError(fmt::format(
          "{}: the value at x = {}, y = {}, z = {} is NaN or infinite; replace it, or leave it out with {}{}", name_,
          at->x, at->y, at->z, place_("crop"),
          smooths() ? fmt::format(", by the {} voxels that the blur reaches", blur_.reach()) : ""));
    });
    for (const ValueSet& phase : options_.phases) {
      if (!occurs(phase)) throw InputError(no_match("phase", phase) + "; give values that it has");
    }
  }

  PoreChoice take_pore(const ValueSet& values) {
    if (!occurs(values)) {
      if (!cropped_ && histogram().bins.size() > 1)
        throw InputError(no_match("pore", values) + "; give values that it has");
      scan_.warnings.push_back(no_match("pore", values) + ", so nothing is pore");
      warned_of_no_pore_ = true;
    }
    // Single values name labels, however many others there are.
    if (smooths() && (has_range(values) || std::ranges::any_of(options_.phases, has_range)) && histogram().grey)
      blur_values(kept_);
    return {values, fmt::format("{}, as given", describe(values))};
  }

  PoreChoice choose_pore() {
    if (histogram().grey) return choose_threshold();
    if (histogram().bins.size() > 2) {
      throw InputError(fmt::format("{}: the scan has {}; choose the pore among these labels with {}", name_,
                                   describe(histogram(), volume_.encoding), place_("pore")));
    }
    PoreChoice choice = choose_label(histogram(), volume_.encoding);
    if (histogram().bins.size() == 1) {
      warned_of_no_pore_ = true;
      scan_.warnings.push_back(fmt::format("{}: the scan has {}, and is taken as all {}; say otherwise with {}", name_,
                                           describe(histogram(), volume_.encoding),
                                           choice.values.ranges.empty() ? "solid" : "pore", place_("pore")));
    }
    return choice;
  }

  PoreChoice choose_threshold() {
    const bool segmented = is_black_and_white(histogram(), volume_.encoding);
    if (smooths()) blur_values(share_);
    PoreChoice choice = choose_by_threshold(histogram(), volume_.encoding, segmented);
    if (segmented) return choice;
    if (!cropped_) return warn(doubt_light(volume_, share_, histogram(), host_)), choice;
    // A crop may be there to cut off a holder or the air, which would have swayed the threshold.
    const Histogram of_crop = count_values(volume_, own(kept_), host_);
    const double whole = histogram().otsu_threshold(), alone = of_crop.otsu_threshold(),
                 all = -std::numeric_limits<double>::infinity();
    if (std::abs(of_crop.share(all, whole) - of_crop.share(all, alone)) > 0.01) {
      scan_.warnings.push_back(fmt::format(
          "{}: Otsu's threshold is {} for the whole file, which was taken, but {} for the crop alone; "
          "look at the slices, and choose with {}",
          name_, format_value(whole, volume_.encoding), format_value(alone, volume_.encoding), place_("pore")));
    }
    return choice;
  }

  void blur_values(const ScanPart& part) {
    const auto width =
        static_cast<double>(std::visit([](const auto& values) { return sizeof values[0]; }, volume_.values));
    require_memory(width * static_cast<double>(own(part).size.count()) + blur_.working_bytes(volume_.size));
    volume_ = blur_.of_values(volume_, own(part));
    histogram_.reset();
    blurred_ = true;
  }

  void split(const std::vector<ValueSet>& sets) {
    const bool blurs_phases = smooths() && !blurred_;
    const ScanPart inner = own(kept_), part = inner.grown(blurs_phases ? blur_.reach() : 0, volume_.size);
    scan_.phases = split_values(std::move(volume_), part, sets, host_.threads);
    if (!blurs_phases) return;
    require_memory(static_cast<double>(inner.size.count()) + blur_.working_bytes(part.size));
    scan_.phases = blur_.of_phases(scan_.phases, part.size, inner.within(part));
  }

  void doubt_phases(const std::vector<ValueSet>& sets) {
    const char* cause = !smooths() ? "the crop" : cropped_ ? "the crop and the smoothing" : "the smoothing";
    for (int i = warned_of_no_pore_ ? 1 : 0; i < std::ssize(sets); ++i) {
      if (all_.any(std::memchr(scan_.phases.data(), Scan::pore + i, scan_.phases.size()) != nullptr)) continue;
      scan_.warnings.push_back(fmt::format("{}: no voxel of the {} ({}) is left after {}", name_,
                                           i == 0 ? "pore" : "phase", describe(sets[i]), cause));
    }
  }

  void warn(const std::optional<std::string>& doubt) {
    if (doubt) scan_.warnings.push_back(name_ + ": " + *doubt);
  }

  [[nodiscard]] bool smooths() const { return blur_.reach() > 0; }

  [[nodiscard]] bool occurs(const ValueSet& values) const { return all_.any(holds_any(volume_, values)); }

  /// This rank's share of a part of the file, counted in `volume_`.
  [[nodiscard]] ScanPart own(const ScanPart& part) const {
    return part.cut_to(share_).within({volume_.origin, volume_.size});
  }

  void require_memory(double bytes) const {
    all_.together([&] { io::require_memory(bytes, name_, host_); });
  }

  const Histogram& histogram() {
    if (!histogram_) histogram_ = count_values(volume_, own(share_), host_);
    return *histogram_;
  }

  std::string no_match(const std::string& key, const ValueSet& values) {
    return fmt::format("{}: {} matches no voxel of {}, which has {}", place_(key), to_text(values), name_,
                       describe(histogram(), volume_.encoding));
  }

  std::string name_;
  const ScanOptions& options_;
  const PlaceOf& place_;
  Device host_;
  const Communicator& all_;
  ScanBlur blur_;
  io::Volume volume_;
  ScanPart kept_, share_;  ///< of the file
  std::optional<Histogram> histogram_;
  bool cropped_ = false, blurred_ = false, warned_of_no_pore_ = false;
  Scan scan_;
};

}  // namespace

Scan read_scan(const std::filesystem::path& path, const ScanOptions& options, const PlaceOf& place,
               const Device& device) {
  return ScanReader(path, options, place, device).read();
}

}  // namespace tailrace
