#pragma once

#include <span>
#include <vector>

namespace tailrace::simulation {

/// The amplitude of each frequency in a signal, after its straight-line trend is taken out, under a Hann window.
struct Spectrum {
  std::vector<double> frequency, amplitude;
  double peak_frequency = 0;
  double purity = 0;  ///< the share of the variance that lies in the peak
};

/// `signal` has at least four samples, `interval` apart.
[[nodiscard]] Spectrum spectrum_of(std::span<const double> signal, double interval);

[[nodiscard]] double mean(std::span<const double> signal);

/// The root-mean-square distance from the best straight line.
[[nodiscard]] double fluctuation(std::span<const double> signal);

}  // namespace tailrace::simulation
