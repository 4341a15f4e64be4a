// Between a caller's arrays, of any type and order, and buffers.
#pragma once

#include <string>

#include "tailrace/array.hpp"
#include "tailrace/base/vec.hpp"
#include "tailrace/compute/buffer.hpp"

namespace tailrace {

/// Throws InputError, beginning with `name`, if it describes no array, or lies on a GPU that is not `device`.
void check_array(const Array& array, const std::string& name, const Device& device);

/// The name of the device that was asked for; but for "auto", that of the card on which the array lies, if it does.
[[nodiscard]] inline std::string device_for(const Array& array, const std::string& request) {
  return request == "auto" && array.gpu != Array::no_gpu ? "cuda:" + std::to_string(array.gpu) : request;
}

[[nodiscard]] bool is_dense(const Array& array);

/// A dense copy on `device`, for float and double. The array lies there or on the host.
template <class T>
[[nodiscard]] Buffer<T> converted(const Device& device, const Array& array);

/// An array that owns `values`, which lie on that card or on the host.
template <class Values>
[[nodiscard]] Array owning(Values values, std::vector<std::int64_t> shape, int gpu = Array::no_gpu) {
  const auto owner = std::make_shared<const Values>(std::move(values));
  Array array = Array::of(owner->data(), std::move(shape));
  array.gpu = gpu, array.owner = owner;
  return array;
}

/// The first components of each vector, side by side.
[[nodiscard]] inline std::vector<double> flattened(std::span<const Vec3> vectors, int components = 3) {
  std::vector<double> values;
  values.reserve(vectors.size() * components);
  for (const Vec3 vector : vectors) {
    for (int axis = 0; axis < components; ++axis) values.push_back(vector[axis]);
  }
  return values;
}

/// As `owning`, for a buffer on `device`, which is first brought to the host unless it is to `stay`.
template <class T>
[[nodiscard]] Array handed_over(const Device& device, Buffer<T> values, std::vector<std::int64_t> shape, bool stay) {
  synchronize(device);
  if (device.is_gpu() && !stay) return owning(values.download(), std::move(shape));
  return owning(std::move(values), std::move(shape), device.gpu);
}

}  // namespace tailrace
