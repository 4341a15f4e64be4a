#include "tailrace/simulation/spectrum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace tailrace::simulation {
namespace {

using Complex = std::complex<double>;

/// The discrete Fourier transform of a power-of-two number of values (Cooley & Tukey 1965).
void transform(std::vector<Complex>& a) {
  const std::size_t n = a.size();
  for (std::size_t i = 1, reversed = 0; i < n; ++i) {
    std::size_t bit = n / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(a[i], a[reversed]);
  }
  for (std::size_t half = 1; half < n; half *= 2) {
    for (std::size_t k = 0; k < half; ++k) {
      const Complex twiddle = std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / static_cast<double>(half));
      for (std::size_t i = k; i < n; i += 2 * half) {
        const Complex odd = twiddle * a[i + half];
        a[i + half] = a[i] - odd;
        a[i] += odd;
      }
    }
  }
}

std::vector<double> detrended(std::span<const double> signal) {
  const auto n = static_cast<double>(signal.size());
  const auto offset = [&](std::size_t i) { return static_cast<double>(i) - (n - 1) / 2; };
  const double level = mean(signal);
  double slope = 0;
  for (std::size_t i = 0; i < signal.size(); ++i) slope += offset(i) * (signal[i] - level) * 12 / (n * (n * n - 1));
  std::vector<double> rest(signal.size());
  for (std::size_t i = 0; i < signal.size(); ++i) rest[i] = signal[i] - level - slope * offset(i);
  return rest;
}

}  // namespace

double mean(std::span<const double> signal) {
  return std::accumulate(signal.begin(), signal.end(), 0.0) / static_cast<double>(signal.size());
}

double fluctuation(std::span<const double> signal) {
  if (signal.size() < 3) return 0;
  std::vector<double> squares = detrended(signal);
  for (double& value : squares) value *= value;
  return std::sqrt(mean(squares));
}

Spectrum spectrum_of(std::span<const double> signal, double interval) {
  const std::vector<double> rest = detrended(signal);
  const auto n = static_cast<double>(rest.size());
  std::vector<Complex> a(std::bit_ceil(8 * rest.size()));  // the zeros interpolate between frequencies
  for (std::size_t i = 0; i < rest.size(); ++i) {
    a[i] = rest[i] * (1 - std::cos(2 * std::numbers::pi * (static_cast<double>(i) + 0.5) / n));
  }
  transform(a);

  Spectrum s;
  const double spacing = 1 / (interval * static_cast<double>(a.size()));
  for (std::size_t k = 0; k <= a.size() / 2; ++k) {
    s.frequency.push_back(spacing * static_cast<double>(k));
    s.amplitude.push_back(2 * std::abs(a[k]) / n);
  }
  const std::size_t peak = std::max_element(s.amplitude.begin() + 1, s.amplitude.end() - 1) - s.amplitude.begin();
  const double below = s.amplitude[peak - 1], above = s.amplitude[peak + 1];
  const double curvature = below + above - 2 * s.amplitude[peak];
  const double shift = curvature < 0 ? std::clamp(0.5 * (below - above) / curvature, -0.5, 0.5) : 0;
  s.peak_frequency = s.frequency[peak] + shift * spacing;

  double total = 0, in_peak = 0;
  for (std::size_t k = 0; k < s.amplitude.size(); ++k) {
    const double power = s.amplitude[k] * s.amplitude[k];
    total += power;
    if (std::abs(s.frequency[k] - s.peak_frequency) * n * interval <= 2) in_peak += power;  // the window's main lobe
  }
  s.purity = total > 0 ? in_peak / total : 0;
  return s;
}

}  // namespace tailrace::simulation
