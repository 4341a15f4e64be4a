// Copies of other ranks' entries of a list, such as the cells of a mesh or the pores of a scan.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/communicator.hpp"

namespace tailrace {

/// Knows which entries each rank wants of which other. One exchange may be under way at a time.
class Halo {
 public:
  /// An entry of a rank's own list.
  struct Ghost {
    int rank;
    std::uint32_t index;
    auto operator<=>(const Ghost&) const = default;
  };

  /// Without ghosts, as on one rank.
  Halo() = default;
  /// All ranks call it. `ghosts` are in the order in which they are stored, which must be by rising rank.
  Halo(const Device& device, std::span<const Ghost> ghosts);

  [[nodiscard]] int ghosts() const { return ghosts_; }
  /// The rank of each ghost.
  [[nodiscard]] std::vector<int> owners() const;
  /// This rank's entries that others want; one that several want is listed for each.
  [[nodiscard]] const Buffer<std::uint32_t>& wanted() const { return wanted_; }

  /// Starts to fill `ghosts` from the `own` lists of the other ranks. An entry is `width` values side by side.
  /// Once this has returned, kernels may change `own`.
  template <class T>
  [[nodiscard]] std::unique_ptr<Transfer> start(const T* own, T* ghosts, int width = 1) const {
    pack(own, sizeof(T) * width, alignof(T));
    return send(ghosts, sizeof(T) * width);
  }
  /// The whole exchange, for an array whose ghosts follow its `count` own entries.
  template <class T>
  void refresh(T* values, std::size_t count, int width = 1) const {
    if (!borders_.empty()) start(values, values + count * width, width)->finish();
  }

  /// For values that are computed as they are sent: a kernel puts one for each of `wanted` here, and `send` follows.
  [[nodiscard]] void* outbox(std::size_t entry_bytes) const;
  [[nodiscard]] std::unique_ptr<Transfer> send(void* ghosts, std::size_t entry_bytes) const;

 private:
  struct Border {
    int peer;
    std::size_t sent, received;
  };

  void pack(const void* own, std::size_t entry_bytes, std::size_t alignment) const;

  Device device_;
  int ghosts_ = 0;
  std::vector<Border> borders_;
  Buffer<std::uint32_t> wanted_;
  mutable Buffer<std::byte> outbox_;
};

}  // namespace tailrace
