#include <fmt/format.h>

#include "tailrace/api/pacer.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/stencil/weights.hpp"
#include "tailrace/tailrace.hpp"

namespace tailrace {
namespace {

stencil::Shape shape_of(const Array& array) {
  stencil::Shape shape;
  for (int axis = 0; axis < std::ssize(array.shape); ++axis) shape[axis] = static_cast<int>(array.shape.rbegin()[axis]);
  return shape;
}

stencil::Edges edges_of(const StencilOptions& options, std::size_t axes) {
  const std::vector<std::string_view> names{"clamp", "mirror", "reflect", "wrap", "constant"};
  const std::vector<std::string>& given = options.boundary;
  if (given.size() != 1 && given.size() != axes) {
    throw InputError(
        fmt::format("boundary: there are {} modes for {} axes; give one, or one for each axis", given.size(), axes));
  }
  std::array<stencil::Edge, stencil::axes> edges{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::string& name = given[given.size() == 1 ? 0 : axes - 1 - axis];
    jobs::require_among(name, "boundary", names);
    edges[axis] = static_cast<stencil::Edge>(std::ranges::find(names, name) - names.begin());
  }
  return {edges[0], edges[1], edges[2], edges[3], options.value};
}

template <class T>
Array repeat(const Device& device, const Array& values, const stencil::Weights& weights, const stencil::Domain& domain,
             std::int64_t steps, const Monitor& monitor) {
  // The kernels may read whole vectors, so only an array that is aligned for those is read where it lies.
  const bool in_place = steps > 0 && values.kind == Array::Kind::real && values.bits == 8 * sizeof(T) &&
                        is_dense(values) && values.gpu == device.gpu &&
                        reinterpret_cast<std::uintptr_t>(values.data) % 16 == 0;
  Buffer<T> present = in_place ? Buffer<T>() : converted<T>(device, values), next, spare;
  const T* in = in_place ? static_cast<const T*>(values.data) : present.data();
  const std::size_t count = values.size();
  synchronize(device);
  const bool finished = api::in_batches(steps, static_cast<double>(count), monitor, [&](std::int64_t batch) {
    if (next.size() == 0) next = Buffer<T>(device, count);
    if (spare.size() == 0 && batch > 1) spare = Buffer<T>(device, count);
    stencil::correlate(device, weights, domain, in, next.data(), static_cast<int>(batch), spare.data());
    synchronize(device);
    std::swap(present, next);
    in = present.data();
    return true;
  });
  return finished ? handed_over(device, std::move(present), values.shape, values.gpu != Array::no_gpu) : Array{};
}

}  // namespace

Array correlate(const Array& values, const Array& weights, const StencilOptions& options, const Monitor& monitor) {
  const CallersGpu callers_gpu;
  jobs::require_within(std::optional(options.steps), "steps", 0, 1e12);
  jobs::require_within(std::optional(options.threads), "threads", 0, Device::most_threads);
  const Device device = open_device(device_for(values, options.device), options.threads);
  check_array(values, "array", device);
  check_array(weights, "weights", device);
  if (weights.shape.size() != values.shape.size()) {
    throw InputError(fmt::format("weights: they have {} axes, and the array has {}; give both as many",
                                 weights.shape.size(), values.shape.size()));
  }
  Device home = device;
  home.gpu = weights.gpu;
  const stencil::Weights taps{shape_of(weights), converted<double>(home, weights).download()};
  const stencil::Domain domain{shape_of(values), edges_of(options, values.shape.size())};
  const bool single = values.kind == Array::Kind::real && values.bits <= 32;
  return (single ? repeat<float> : repeat<double>)(device, values, taps, domain, options.steps, monitor);
}

}  // namespace tailrace
