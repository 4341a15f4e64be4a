#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace {

inline constexpr bool built_with_cuda = TAILRACE_HAS_CUDA != 0;

enum class Precision : std::uint8_t { float32, float64, float16 };
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// "single", "double" or "half".
[[nodiscard]] std::string_view name(Precision precision);
[[nodiscard]] std::string_view name(InstructionSet instructions);

class Communicator;

/// Where fields live and kernels run. A small value: copy it freely.
struct Device {
  static constexpr int no_gpu = -1, most_threads = 1024;
  int gpu = no_gpu;  ///< CUDA's index of the card
  int threads = 1;   ///< for work on the host, also beside a GPU
  InstructionSet instructions = InstructionSet::baseline;
  /// The ranks that share the work, each on a device of its own. `ranks` in communicator.hpp reads it.
  const Communicator* communicator = nullptr;

  [[nodiscard]] bool is_gpu() const { return gpu != no_gpu; }
  /// For work that this rank does by itself.
  [[nodiscard]] Device alone() const { return {gpu, threads, instructions}; }
};

/// The host with its widest instructions; 0 threads means all that the process may use.
[[nodiscard]] Device cpu_device(int threads = 0);

/// Takes "auto", "cpu", "cuda" or "cuda:N". Throws InputError if that device cannot be used.
[[nodiscard]] Device open_device(std::string_view request, int threads = 0);

/// The same for each of several ranks, which all call it. Those of one node share out its GPUs and, unless `threads`
/// is given, its cores.
[[nodiscard]] Device open_device(std::string_view request, int threads, const Communicator& all);

/// Every GPU that can be used, and if there is none, why.
struct GpuSurvey {
  std::vector<Device> devices;
  std::string obstacle;
};
[[nodiscard]] GpuSurvey survey_gpus(int threads = 0);

/// The instruction sets that this processor runs, narrowest first.
[[nodiscard]] std::vector<InstructionSet> supported_instruction_sets();

/// "cpu" or "cuda:0".
[[nodiscard]] std::string name(const Device& device);

/// The hardware in words.
[[nodiscard]] std::string describe(const Device& device);

/// Bytes that can still be allocated; of the host's, an equal part for each rank that runs there.
[[nodiscard]] std::size_t free_memory(const Device& device);

/// Waits for all kernels and copies.
void synchronize(const Device& device);

}  // namespace tailrace
