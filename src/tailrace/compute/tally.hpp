// How much memory a job's buffers hold, apart from those of earlier results and of other threads' jobs.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace tailrace {

/// Bytes, on every device together.
struct Tally {
  std::atomic<std::size_t> held{0}, peak{0};
};

/// Counts the buffers that this thread has made since it last called `restart_tally`.
[[nodiscard]] const std::shared_ptr<Tally>& tally();
void restart_tally();

[[nodiscard]] inline std::size_t buffer_bytes() { return tally()->held; }
[[nodiscard]] inline std::size_t peak_buffer_bytes() { return tally()->peak; }

}  // namespace tailrace
