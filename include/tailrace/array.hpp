#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tailrace/error.hpp"

namespace tailrace {

/// Numbers in memory, as NumPy describes them. Tailrace never changes one that it is given.
struct Array {
  /// By NumPy's letters.
  enum class Kind : char { boolean = 'b', natural = 'u', integer = 'i', real = 'f' };
  static constexpr int no_gpu = -1;

  const void* data = nullptr;
  Kind kind = Kind::real;
  int bits = 64;
  std::vector<std::int64_t> shape = {};    ///< [z, y, x]
  std::vector<std::int64_t> strides = {};  ///< in values; none if they lie densely, with the last index fastest
  int gpu = no_gpu;                        ///< CUDA's index of the card that holds them
  std::shared_ptr<const void> owner = {};  ///< keeps those of a result alive

  /// A view of values that the caller keeps.
  template <class T>
  [[nodiscard]] static Array of(const T* values, std::vector<std::int64_t> sizes) {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
    const Kind whole = std::is_same_v<T, bool> ? Kind::boolean : std::is_signed_v<T> ? Kind::integer : Kind::natural;
    return {values, std::is_floating_point_v<T> ? Kind::real : whole, 8 * sizeof(T), std::move(sizes)};
  }

  [[nodiscard]] std::int64_t size() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }

  /// Throws InputError unless they are of type `T`, dense and on the host.
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    if (const Array wanted = of<T>(nullptr, {}); wanted.kind != kind || wanted.bits != bits)
      throw InputError("Array::values: the array is of another type; see its kind and bits");
    if (!strides.empty() || gpu != no_gpu)
      throw InputError("Array::values: the array has strides or lies on a GPU; go through its data");
    return {static_cast<const T*>(data), static_cast<std::size_t>(size())};
  }
};

}  // namespace tailrace
