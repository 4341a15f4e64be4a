// The generators as a user's kernel would call them.
#pragma once

#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/random/mt607.hpp"

namespace tailrace::test {

std::vector<std::uint32_t> twister_words(const Device& device, const random::Parameters& parameters, std::uint32_t seed,
                                         int count);
random::Block philox_block(const Device& device, const random::Block& counter, std::uint32_t key0, std::uint32_t key1);

}  // namespace tailrace::test
