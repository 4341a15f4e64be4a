#include "tailrace/compute/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <charconv>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/runtime.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

std::string obstacle([[maybe_unused]] int gpu) {
  if constexpr (built_with_cuda) return cuda_obstacle(gpu);
  return "this program was built without CUDA";
}

int gpu_index(std::string_view request) {
  constexpr std::string_view prefix = "cuda:";
  if (request == "cuda") return 0;
  if (request.starts_with(prefix)) {
    int index = 0;
    const char* end = request.data() + request.size();
    const auto parsed = std::from_chars(request.data() + prefix.size(), end, index);
    if (parsed.ec == std::errc{} && parsed.ptr == end && index >= 0) return index;
  }
  throw InputError(fmt::format("--device: \"{}\" is unknown; choose auto, cpu, cuda or cuda:N", request));
}

int gpu_count() {
  if constexpr (built_with_cuda) return cuda_cards();
  return 0;
}

}  // namespace

std::string_view name(Precision precision) {
  return precision == Precision::float32 ? "single" : precision == Precision::float64 ? "double" : "half";
}

std::string_view name(InstructionSet instructions) {
  switch (instructions) {
    case InstructionSet::avx2: return "AVX2";
    case InstructionSet::avx512: return "AVX-512";
    default: return "baseline";
  }
}

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector sets{InstructionSet::baseline};
#if defined(__x86_64__) && !defined(TAILRACE_BASELINE_ONLY)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("f16c")) return sets;
  sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) sets.push_back(InstructionSet::avx512);
#endif
  return sets;
}

Device cpu_device(int threads) {
  return {.threads = threads > 0 ? threads : omp_get_max_threads(),
          .instructions = supported_instruction_sets().back()};
}

Device open_device(std::string_view request, int threads) {
  Device device = cpu_device(threads);
  if (request == "cpu") return device;
  const int gpu = request == "auto" ? 0 : gpu_index(request);
  const std::string why = obstacle(gpu);
  if (why.empty()) {
    device.gpu = gpu;
  } else if (request != "auto") {
    throw InputError(fmt::format("--device {}: {}; use --device cpu, or see `tailrace info`", request, why));
  }
  return device;
}

Device open_device(std::string_view request, int threads, const Communicator& all) {
  if (!all.several()) return open_device(request, threads);
  const Communicator::Node node = all.node();
  if (threads == 0) threads = std::min(node.cores, omp_get_max_threads());
  omp_set_num_threads(threads);

  const bool any_card = request == "auto" || request == "cuda";
  const int gpu = any_card ? node.rank % std::max(gpu_count(), 1) : 0;
  std::string own(gpu > 0 ? fmt::format("cuda:{}", gpu) : request);
  if (request == "auto" && all.any(!obstacle(gpu).empty())) own = "cpu";
  Device device = open_device(own, threads);
  device.communicator = &all;
  return device;
}

GpuSurvey survey_gpus(int threads) {
  GpuSurvey survey{.devices = {}, .obstacle = obstacle(0)};
  Device device = cpu_device(threads);
  for (device.gpu = 0; obstacle(device.gpu).empty(); ++device.gpu) survey.devices.push_back(device);
  return survey;
}

const Runtime& runtime([[maybe_unused]] const Device& device) {
  if constexpr (built_with_cuda) {
    if (device.is_gpu()) return cuda_runtime();
  }
  return host_runtime();
}

std::string name(const Device& device) { return device.is_gpu() ? fmt::format("cuda:{}", device.gpu) : "cpu"; }
std::string describe(const Device& device) {
  const std::string own = runtime(device).describe(device);
  return ranks(device).several() ? fmt::format("{}, for the first of {} ranks", own, ranks(device).size()) : own;
}
// A launcher may show each rank only its own card, so ranks that seem to share one need not.
std::size_t free_memory(const Device& device) {
  return runtime(device).free_memory(device) / (device.is_gpu() ? 1 : ranks(device).node().size);
}
void synchronize(const Device& device) { runtime(device).synchronize(device); }

}  // namespace tailrace
