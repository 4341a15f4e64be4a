#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/half.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace {
namespace {

using Kind = Array::Kind;

constexpr int most_axes = 4;

/// Cell (x, y, z) is the index x of the last axis, y of the one before, and z of the first two together.
template <class From, class To>
struct Convert {
  const From* from;
  std::int64_t strides[most_axes];
  int second_size;
  View<To> to;

  KERNEL void operator()(Cell c) const {
    const std::int64_t layer = c.z / second_size * strides[0] + c.z % second_size * strides[1];
    to[c] = static_cast<To>(static_cast<Real<From>>(from[layer + c.y * strides[2] + c.x * strides[3]]));
  }
};

template <class From, class To>
void convert(const Device& device, const Array& array, To* to) {
  Convert<From, To> kernel{static_cast<const From*>(array.data), {}, 1, {}};
  int sizes[most_axes]{1, 1, 1, 1};
  std::int64_t dense = 1;
  for (int given = static_cast<int>(array.shape.size()) - 1, axis = most_axes - 1; given >= 0; --given, --axis) {
    sizes[axis] = static_cast<int>(array.shape[given]);
    kernel.strides[axis] = array.strides.empty() ? dense : array.strides[given];
    dense *= sizes[axis];
  }
  kernel.second_size = sizes[1], kernel.to = {to, {sizes[3], sizes[2], sizes[0] * sizes[1]}};
  for_each(device, kernel.to.size, kernel);
}

template <class To, class... From>
void convert_from_one_of(const Device& device, const Array& array, To* to) {
  ((array.bits == 8 * sizeof(From) ? convert<From>(device, array, to) : void()), ...);
}

}  // namespace

void check_array(const Array& array, const std::string& name, const Device& device) {
  const auto require = [&](bool holds, const std::string& complaint) {
    if (!holds) throw InputError(name + ": " + complaint);
  };
  const int least_bits = array.kind == Kind::real ? 16 : 8, most_bits = array.kind == Kind::boolean ? 8 : 64;
  require(array.bits >= least_bits && array.bits <= most_bits && (array.bits & (array.bits - 1)) == 0,
          "the array does not hold booleans, integers or reals of up to 64 bits; convert it to float");
  require(!array.shape.empty() && array.shape.size() <= most_axes,
          "the array has " + std::to_string(array.shape.size()) + " axes; give one with 1 to 4");
  require(array.strides.empty() || array.strides.size() == array.shape.size(),
          "the strides do not match the shape; give one for each axis, or none");
  require(std::ranges::min(array.shape) > 0 && array.data != nullptr, "the array is empty; give one that has values");
  double count = 1;
  for (const std::int64_t size : array.shape) count *= static_cast<double>(size);
  require(count < 1e15 && std::ranges::max(array.shape) < 2'000'000'000 &&
              (array.shape.size() < most_axes || array.shape[0] * array.shape[1] < 2'000'000'000),
          "the array is too large; keep each axis, and the first two of four together, under two billion");
  require(array.gpu == Array::no_gpu || array.gpu == device.gpu, "the array lies on cuda:" + std::to_string(array.gpu) +
                                                                     ", but is needed on " + tailrace::name(device) +
                                                                     "; copy it there first");
}

bool is_dense(const Array& array) {
  std::int64_t dense = 1;
  for (std::size_t axis = array.strides.size(); axis-- > 0; dense *= array.shape[axis]) {
    if (array.strides[axis] != dense && array.shape[axis] > 1) return false;
  }
  return true;
}

template <class T>
Buffer<T> converted(const Device& device, const Array& array) {
  const auto count = static_cast<std::size_t>(array.size());
  if (array.gpu != Array::no_gpu) synchronize(device);  // its maker may still be at work, on any stream
  if (array.kind == Kind::real && array.bits == 8 * sizeof(T) && is_dense(array))
    return {device, std::span(static_cast<const T*>(array.data), count)};
  Device home = device;
  home.gpu = array.gpu;
  Buffer<T> values(home, count);
  if (array.kind == Kind::real) {
    convert_from_one_of<T, Half, float, double>(home, array, values.data());
  } else if (array.kind == Kind::integer) {
    convert_from_one_of<T, std::int8_t, std::int16_t, std::int32_t, std::int64_t>(home, array, values.data());
  } else {
    convert_from_one_of<T, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(home, array, values.data());
  }
  if (home.gpu == device.gpu) return values;
  return {device, std::span<const T>(values.data(), count)};
}

template Buffer<float> converted(const Device&, const Array&);
template Buffer<double> converted(const Device&, const Array&);

}  // namespace tailrace
