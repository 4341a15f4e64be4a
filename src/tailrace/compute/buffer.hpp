#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/runtime.hpp"
#include "tailrace/compute/tally.hpp"

namespace tailrace {

/// Copies `count` values within `device`, or between it and the host.
template <class T>
void copy(const Device& device, T* to, const T* from, std::size_t count) {
  if (count > 0) runtime(device).copy(device, to, from, count * sizeof(T));
}

/// An array on a device, zeroed at the start. Throws std::bad_alloc if there is no room.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  Buffer(const Device& device, std::size_t size) : device_(device), size_(size) {
    if (size == 0) return;
    const Runtime& owner = runtime(device);
    data_ = {static_cast<T*>(owner.allocate(device, size * sizeof(T))), Release{&owner, size * sizeof(T), tally()}};
    if (!data_) throw std::bad_alloc();
    const std::size_t held = tally()->held += size * sizeof(T);
    if (held > peak_buffer_bytes()) tally()->peak = held;
  }

  Buffer(const Device& device, std::span<const T> values) : Buffer(device, values.size()) {
    copy(device_, data(), values.data(), size_);
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(size_);
    copy(device_, values.data(), data(), size_);
    return values;
  }

 private:
  struct Release {
    const Runtime* owner;
    std::size_t bytes;
    std::shared_ptr<Tally> counted;
    void operator()(T* memory) const {
      owner->release(memory);
      counted->held -= bytes;
    }
  };

  Device device_;
  std::size_t size_ = 0;
  std::unique_ptr<T, Release> data_{nullptr, Release{nullptr, 0, nullptr}};
};

}  // namespace tailrace
