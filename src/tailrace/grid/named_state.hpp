#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tailrace/compute/buffer.hpp"

namespace tailrace {

/// Part of what a run needs in order to go on. This is all that checkpoints know of a solver.
/// The bytes are the same on every device. They pass through the host in order, in pieces of whole records.
struct NamedState {
  std::string name;
  std::size_t records = 0, record_bytes = 1;
  std::function<void(std::size_t first, std::span<std::byte>)> save;
  std::function<void(std::size_t first, std::span<const std::byte>)> load;
  /// Set if the number of records changes during a run. It is called before `load`.
  std::function<void(std::size_t records)> resize = {};
  /// Empty if every rank holds all the records. Otherwise `records` and `first` count this rank's own, and these are
  /// the lengths of the stretches that they come in. The whole is every rank's first stretch, then every rank's second,
  /// and so on. With `resize` there is one stretch, and each rank is given an equal part.
  std::vector<std::size_t> stretches = {};

  /// As one rank's part of a list that the ranks hold in turn.
  [[nodiscard]] NamedState in_turn() && {
    stretches = {records};
    return std::move(*this);
  }
};

/// `count` values that lie on `device`, and outlive the result.
template <class T>
NamedState named_state(std::string name, const Device& device, T* values, std::size_t count) {
  return {std::move(name), count, sizeof(T),
          [=](std::size_t first, std::span<std::byte> to) {
            copy(device, reinterpret_cast<T*>(to.data()), values + first, to.size() / sizeof(T));
          },
          [=](std::size_t first, std::span<const std::byte> from) {
            copy(device, values + first, reinterpret_cast<const T*>(from.data()), from.size() / sizeof(T));
          }};
}

/// A list of any length, which outlives the result.
template <class T>
NamedState named_state(std::string name, std::vector<T>& values) {
  return {std::move(name),
          values.size(),
          sizeof(T),
          [&values](std::size_t first, std::span<std::byte> to) { std::memcpy(to.data(), &values[first], to.size()); },
          [&values](std::size_t first, std::span<const std::byte> from) {
            std::memcpy(&values[first], from.data(), from.size());
          },
          [&values](std::size_t records) { values.resize(records); }};
}

}  // namespace tailrace
