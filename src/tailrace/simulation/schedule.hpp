#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace tailrace::simulation {

/// When things happen, in steps.
struct Schedule {
  std::int64_t planned = 0;  ///< the whole of a fixed run; the first stretch of any other
  std::int64_t limit = 0;
  std::int64_t sample_every = 1;
  std::optional<std::int64_t> fields_every, average_from;
  int frames = 0;
};

inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

[[nodiscard]] inline std::int64_t next_multiple(std::int64_t now, std::optional<std::int64_t> every) {
  return every ? (now / *every + 1) * *every : never;
}

/// The step of the first frame after `now`; the last frame shows the last planned step.
[[nodiscard]] inline std::int64_t next_frame(const Schedule& s, std::int64_t now) {
  if (s.frames == 0 || now >= s.planned) return never;
  const std::int64_t index = ((now + 1) * s.frames + s.planned - 1) / s.planned;
  return index * s.planned / s.frames;
}

}  // namespace tailrace::simulation
