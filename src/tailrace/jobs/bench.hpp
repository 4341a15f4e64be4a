// The measurements of `tailrace bench`.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::jobs {

struct BenchSettings {
  Device device;
  Precision precision = Precision::float32;
  /// Called with each result as it comes.
  std::function<void(const report::Measurement&)> deliver;
  std::function<void(const std::string&)> note = [](const std::string&) {};
  /// Divides each side of the grids, and the length of the runs. Only tests change it.
  int shrink = 1;
};

/// A device, with its copy rate measured just before the work that is compared with it.
struct Bench {
  Device device;
  double copy_rate;

  Bench(const BenchSettings& settings, const Device& on);
  [[nodiscard]] report::Measurement measurement(std::string_view benchmark, Extent n, std::string_view what,
                                                double updates_per_second, double bytes_per_update) const;
  [[nodiscard]] report::Measurement measurement(std::string_view benchmark, std::string_view what,
                                                double updates_per_second, double bytes_per_update) const;
};

/// The device of the settings; before it, if that has several cores, one of them.
[[nodiscard]] std::vector<Bench> benches(const BenchSettings& settings);

struct Benchmark {
  std::string_view name;
  void (*run)(const BenchSettings&);
  bool spreads = false;  ///< over several ranks
  bool any_precision = false;
};

void bench_flow2d(const BenchSettings& settings);
void bench_flow3d(const BenchSettings& settings);
void bench_stencil(const BenchSettings& settings);
void bench_poisson(const BenchSettings& settings);
void bench_species(const BenchSettings& settings);
void bench_random(const BenchSettings& settings);
void bench_particles(const BenchSettings& settings);
void bench_pores(const BenchSettings& settings);
void bench_mixer(const BenchSettings& settings);

inline constexpr std::array benchmarks{Benchmark{"flow2d", bench_flow2d, true, true},
                                       Benchmark{"flow3d", bench_flow3d, true, true},
                                       Benchmark{"stencil", bench_stencil, true, true},
                                       Benchmark{"poisson", bench_poisson},
                                       Benchmark{"species", bench_species, true},
                                       Benchmark{"random", bench_random},
                                       Benchmark{"particles", bench_particles},
                                       Benchmark{"pores", bench_pores},
                                       Benchmark{"mixer", bench_mixer}};

}  // namespace tailrace::jobs
