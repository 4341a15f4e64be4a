#include "tailrace/case/scan_values.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "tailrace/base/vec.hpp"

namespace tailrace {
namespace {

constexpr int most_bins = 1 << 16;

/// A narrow type has few enough values for a table, which starts at the lowest.
template <class T>
constexpr bool is_narrow = sizeof(T) <= 2;
template <class T>
constexpr int lowest = std::is_signed_v<T> ? -(1 << (8 * sizeof(T) - 1)) : 0;
template <class T>
constexpr int table_size = 1 << 8 * sizeof(T);

/// Sets of values, as a function from a value to its phase.
template <class T>
class Sorter {
 public:
  explicit Sorter(std::span<const ValueSet> sets) {
    // So that 0.1 names the float that is nearest to it.
    const auto as_stored = [](double end) {
      return std::is_same_v<T, float> && std::abs(end) <= std::numeric_limits<float>::max() ? static_cast<float>(end)
                                                                                            : end;
    };
    for (std::size_t i = 0; i < sets.size(); ++i) {
      for (const auto& [low, high] : sets[i].ranges)
        rules_.push_back({as_stored(low), as_stored(high), static_cast<std::uint8_t>(i + 1)});
    }
    if constexpr (is_narrow<T>) {
      for (int i = 0; i < table_size<T>; ++i) table_.push_back(by_rules(lowest<T> + i));
    }
  }

  void sort(const T* from, int count, std::uint8_t* to) const {
    if constexpr (is_narrow<T>) {
      const std::uint8_t* table = table_.data() - lowest<T>;
      for (int i = 0; i < count; ++i) to[i] = table[from[i]];
    } else {
      for (int i = 0; i < count; ++i) to[i] = by_rules(static_cast<double>(from[i]));
    }
  }

 private:
  struct Rule {
    double low, high;
    std::uint8_t phase;
  };

  [[nodiscard]] std::uint8_t by_rules(double value) const {
    std::uint8_t phase = 0;
    for (const Rule& rule : rules_) phase = value >= rule.low && value <= rule.high ? rule.phase : phase;
    return phase;
  }

  std::vector<Rule> rules_;
  std::vector<std::uint8_t> table_;
};

template <class T>
Histogram count_narrow(const std::vector<T>& values, Extent size, const ScanPart& part, const Device& host) {
  std::vector<std::int64_t> total(table_size<T>);
#pragma omp parallel num_threads(host.threads)
  {
    std::vector<std::int64_t> own(table_size<T>);
    std::int64_t* counts = own.data() - lowest<T>;
#pragma omp for
    for (std::int64_t row = 0; row < part.rows(); ++row) {
      const T *at = &values[part.row_start(row, size)], *end = at + part.size.x;
      // Counting one label again and again would wait on its counter, so a run is counted at once.
      for (constexpr int run = 17; end - at >= run; at += run) {
        if (std::memcmp(at, at + 1, (run - 1) * sizeof(T)) == 0) {
          counts[*at] += run;
        } else {
          for (int i = 0; i < run; ++i) ++counts[at[i]];
        }
      }
      for (; at < end; ++at) ++counts[*at];
    }
#pragma omp critical
    for (int i = 0; i < table_size<T>; ++i) total[i] += own[i];
  }
  total = ranks(host).joined(ranks(host).merged(std::move(total)));
  Histogram histogram;
  for (int i = 0; i < table_size<T>; ++i) {
    if (total[i] > 0) histogram.bins.push_back({static_cast<double>(lowest<T> + i), static_cast<double>(total[i])});
  }
  histogram.least = histogram.bins.front().value;
  histogram.grey = histogram.bins.size() > Histogram::most_labels;
  return histogram;
}

/// Stops at one more than can be labels.
void add_label(std::vector<Histogram::Bin>& labels, Histogram::Bin more) {
  if (labels.size() > Histogram::most_labels) return;
  const auto bin = std::ranges::find(labels, more.value, &Histogram::Bin::value);
  (bin == labels.end() ? labels.emplace_back(Histogram::Bin{more.value, 0}) : *bin).count += more.count;
}

Histogram::Bin merge_bins(Histogram::Bin a, Histogram::Bin b) {
  return {std::max(a.value, b.value), a.count + b.count};
}

template <class T>
Histogram count_wide(const std::vector<T>& values, Extent size, const ScanPart& part, const Communicator& all) {
  const auto for_each_value = [&](auto visit) {
    for (std::int64_t row = 0; row < part.rows(); ++row) {
      for (const T value : std::span(&values[part.row_start(row, size)], part.size.x)) {
        if (std::isfinite(value)) visit(static_cast<double>(value));
      }
    }
  };
  std::vector<Histogram::Bin> own, bins;
  double least = infinity, most = -infinity;
  for_each_value([&](double value) {
    least = std::min(least, value), most = std::max(most, value);
    add_label(own, {value, 1});
  });
  least = all.least(least), most = all.most(most);
  for (const Histogram::Bin bin : all.joined(std::move(own))) add_label(bins, bin);
  const bool grey = bins.size() > Histogram::most_labels;
  if (grey) {
    bins.assign(most_bins, {-infinity, 0});
    for_each_value([&](double value) {
      const double place = (value / 2 - least / 2) / (most / 2 - least / 2);  // halved, lest it overflow
      Histogram::Bin& bin = bins[static_cast<int>(place * (most_bins - 1))];
      bin = merge_bins(bin, {value, 1});
    });
    bins = all.joined(all.merged(std::move(bins), merge_bins));
    std::erase_if(bins, [](const Histogram::Bin& bin) { return bin.count == 0; });
  }
  std::ranges::sort(bins, {}, &Histogram::Bin::value);
  return {bins, least, grey};
}

/// Gives the system the whole pages among bytes that will not be read again.
void give_back(char* first, char* end) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  first += (page - reinterpret_cast<std::uintptr_t>(first) % page) % page;
  if (first < end) madvise(first, (end - first) / page * page, MADV_DONTNEED);
}

template <class T>
std::vector<std::uint8_t> split(std::vector<T>& values, Extent size, const ScanPart& part,
                                std::span<const ValueSet> sets, int threads) {
  const Sorter<T> sorter(sets);
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    if (part.size == size) {  // in place, which saves touching new pages
#pragma omp parallel for num_threads(threads)
      for (std::int64_t row = 0; row < part.rows(); ++row)
        sorter.sort(&values[row * size.x], size.x, &values[row * size.x]);
      return std::move(values);
    }
  }
  std::vector<std::uint8_t> phases;
  phases.reserve(part.size.count());
  const std::int64_t rows_at_once = std::max((1 << 22) / part.size.x, 1);
  char* spent = reinterpret_cast<char*>(values.data());
  for (std::int64_t first = 0; first < part.rows(); first += rows_at_once) {
    const std::int64_t end = std::min(first + rows_at_once, part.rows());
    phases.resize(end * part.size.x);
#pragma omp parallel for num_threads(threads)
    for (std::int64_t row = first; row < end; ++row)
      sorter.sort(&values[part.row_start(row, size)], part.size.x, &phases[row * part.size.x]);
    char* read = reinterpret_cast<char*>(&values[part.row_start(end - 1, size)]);
    give_back(spent, read);
    spent = read;
  }
  return phases;
}

}  // namespace

double Histogram::share(double low, double high) const {
  double inside = 0, all = 0;
  for (const auto& [value, count] : bins) all += count, inside += value >= low && value <= high ? count : 0;
  return inside / all;
}

double Histogram::otsu_threshold() const {
  double count = 0, sum = 0;
  for (const Bin& bin : bins) count += bin.count, sum += bin.count * (bin.value - least);
  double threshold = bins.front().value, best = 0, count_below = 0, sum_below = 0;
  for (const Bin& bin : std::span(bins).first(bins.size() - 1)) {
    count_below += bin.count, sum_below += bin.count * (bin.value - least);
    const double gap = (sum - sum_below) / (count - count_below) - sum_below / count_below;
    const double deviation = std::sqrt(count_below * (count - count_below)) * gap;
    if (deviation > best) best = deviation, threshold = bin.value;
  }
  return threshold;
}

Histogram count_values(const io::Volume& volume, const ScanPart& part, const Device& host) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) {
        if constexpr (is_narrow<T>) {
          return count_narrow(values, volume.size, part, host);
        } else {
          return count_wide(values, volume.size, part, ranks(host));
        }
      },
      volume.values);
}

bool holds_any(const io::Volume& volume, const ValueSet& values) {
  return std::visit(
      [&]<class T>(const std::vector<T>& stored) {
        const Sorter<T> sorter({&values, 1});
        std::vector<std::uint8_t> row(volume.size.x);
        for (std::size_t first = 0; first < stored.size(); first += row.size()) {
          sorter.sort(&stored[first], volume.size.x, row.data());
          if (std::memchr(row.data(), 1, row.size()) != nullptr) return true;
        }
        return false;
      },
      volume.values);
}

std::optional<Cell> find_not_finite(const io::Volume& volume, const ScanPart& part) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) -> std::optional<Cell> {
        for (std::int64_t row = 0; std::is_floating_point_v<T> && row < part.rows(); ++row) {
          const std::int64_t first = part.row_start(row, volume.size);
          for (std::int64_t i = first; i < first + part.size.x; ++i) {
            if (!std::isfinite(values[i])) return volume.origin + volume.size.cell(i);
          }
        }
        return std::nullopt;
      },
      volume.values);
}

std::vector<std::uint8_t> split_values(io::Volume volume, const ScanPart& part, std::span<const ValueSet> sets,
                                       int threads) {
  return std::visit([&](auto& values) { return split(values, volume.size, part, sets, threads); }, volume.values);
}

}  // namespace tailrace
