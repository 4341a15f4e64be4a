#pragma once

#include "tailrace/compute/device.hpp"

namespace tailrace {

/// Bytes read plus bytes written per second by the best of several large copies within the device's memory.
[[nodiscard]] double measure_copy_rate(const Device& device);

}  // namespace tailrace
