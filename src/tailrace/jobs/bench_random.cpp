// Fills an array that is far larger than any cache.
#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/random/source.hpp"

namespace tailrace::jobs {

void bench_random(const BenchSettings& settings) {
  using random::Source;
  constexpr std::array<std::pair<std::string_view, void (Source::*)(std::span<float>)>, 3> variates{
      {{"uniform", &Source::uniform}, {"normal", &Source::normal}, {"exponential", &Source::exponential}}};
  for (const Bench& bench : benches(settings)) {
    const std::size_t wanted =
        (std::size_t{1} << (bench.device.is_gpu() ? 28 : 26)) / settings.shrink / settings.shrink;
    Buffer<float> values(bench.device, std::min(wanted, free_memory(bench.device) / 8));
    for (const random::Generator generator : {random::Generator::philox, random::Generator::mt607}) {
      Source source(bench.device, {generator});
      for (const auto& [variate, fill] : variates) {
        // The best of five stretches.
        const int fills = bench.device.is_gpu() ? 20 : 1;
        double seconds = infinity;
        for (int stretch = 0; stretch < 5; ++stretch) {
          const Stopwatch watch;
          for (int i = 0; i < fills; ++i) (source.*fill)({values.data(), values.size()});
          synchronize(bench.device);
          seconds = std::min(seconds, watch.seconds() / fills);
        }
        report::Measurement result = bench.measurement(
            "random", fmt::format("{} {}", random::generator_names[static_cast<int>(generator)], variate),
            static_cast<double>(values.size()) / seconds, sizeof(float));
        result.unit = "billion values/s";
        settings.deliver(result);
      }
    }
  }
}

}  // namespace tailrace::jobs
