#pragma once

#include <span>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/flow/layout.hpp"

namespace tailrace::flow {

/// Holds a LinkMap on a device.
class LinkStore {
 public:
  LinkStore(const Device& device, std::span<const CellLinks> cells, int dimensions);

  template <class Lattice>
  [[nodiscard]] LinkMap<Lattice> map() const {
    return {words_.data(), groups_.data()};
  }

 private:
  Buffer<CellLinks> words_;
  Buffer<std::uint32_t> groups_;
};

}  // namespace tailrace::flow
