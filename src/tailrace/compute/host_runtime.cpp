#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>

#include "tailrace/compute/runtime.hpp"

namespace tailrace {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Calls `work(offset, bytes)` on consecutive pieces, spread over the threads.
template <class Work>
void in_pieces(const Device& device, std::size_t bytes, Work work) {
#pragma omp parallel for num_threads(device.threads) schedule(static) if (bytes > huge_page)
  for (std::size_t offset = 0; offset < bytes; offset += huge_page) work(offset, std::min(huge_page, bytes - offset));
}

/// What follows the colon on the first line of a /proc file that starts with `key`.
std::string proc_entry(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(": \t", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::size_t proc_bytes(const char* path, std::string_view key) {
  return 1024 * std::strtoull(proc_entry(path, key).c_str(), nullptr, 10);
}

class HostRuntime final : public Runtime {
 public:
  [[nodiscard]] void* allocate(const Device& device, std::size_t bytes) const override {
#ifdef __GLIBC__
    // The heap keeps what smaller arrays have freed, but serves no large one from it.
    if (bytes > 32 * huge_page) malloc_trim(0);
#endif
    const std::size_t alignment = bytes >= huge_page ? huge_page : 64;
    auto* memory = static_cast<char*>(std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment));
    if (memory == nullptr) return nullptr;
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    // Touching the pages from all threads spreads them over the memory nodes.
    in_pieces(device, bytes, [&](std::size_t offset, std::size_t count) { std::memset(memory + offset, 0, count); });
    return memory;
  }

  void release(void* memory) const noexcept override { std::free(memory); }

  void copy(const Device& device, void* to, const void* from, std::size_t bytes) const override {
    in_pieces(device, bytes, [&](std::size_t offset, std::size_t count) {
      std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, count);
    });
  }

  void synchronize(const Device& /*device*/) const override {}

  /// The least of what the machine, the container and `ulimit -v` leave.
  [[nodiscard]] std::size_t free_memory(const Device& /*device*/) const override {
    std::size_t bytes = proc_bytes("/proc/meminfo", "MemAvailable");
    if (bytes == 0) bytes = std::numeric_limits<std::size_t>::max();
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(path) >> limit)
        bytes = std::min(bytes, limit - std::min(proc_bytes("/proc/self/status", "RssAnon"), limit));
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      const std::size_t used = std::min<std::size_t>(proc_bytes("/proc/self/status", "VmSize"), limit.rlim_cur);
      bytes = std::min<std::size_t>(bytes, limit.rlim_cur - used);
    }
    return bytes;
  }

  [[nodiscard]] std::string describe(const Device& device) const override {
    const std::string model = proc_entry("/proc/cpuinfo", "model name");
    return fmt::format("{}, {} thread{}, {}", model.empty() ? "CPU" : model, device.threads,
                       device.threads == 1 ? "" : "s", name(device.instructions));
  }
};

}  // namespace

const Runtime& host_runtime() {
  static const HostRuntime instance;
  return instance;
}

}  // namespace tailrace
