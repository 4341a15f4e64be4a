#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/compute/device.hpp"

namespace tailrace::test {

/// "baseline", "avx2", "avx512", "cpu" (the widest of those) or "cuda", if this machine has it.
inline std::optional<Device> find_backend(const std::string& backend) {
  if (backend == "cuda") {
    const std::vector<Device> gpus = survey_gpus(2).devices;
    return gpus.empty() ? std::nullopt : std::optional(gpus[0]);
  }
  Device device = cpu_device(2);
  if (backend == "baseline") device.instructions = InstructionSet::baseline;
  if (backend == "avx2") device.instructions = InstructionSet::avx2;
  if (backend == "avx512") device.instructions = InstructionSet::avx512;
  if (std::ranges::count(supported_instruction_sets(), device.instructions) == 0) return std::nullopt;
  return device;
}

/// A suite that runs once for each back end, and is reported as skipped where the machine lacks it.
class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::optional<Device> found = find_backend(GetParam());
    if (!found) GTEST_SKIP() << "this machine has no " << GetParam();
    device = *found;
  }

  Device device;
};

inline const auto each_device = testing::Values("cpu", "cuda");
inline const auto each_backend = testing::Values("baseline", "avx2", "avx512", "cuda");
inline std::string backend_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace tailrace::test
