#include "bridge.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <array>

namespace tailrace::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr std::array array_kinds{std::pair{Code::Bool, Array::Kind::boolean},
                                 std::pair{Code::UInt, Array::Kind::natural},
                                 std::pair{Code::Int, Array::Kind::integer}, std::pair{Code::Float, Array::Kind::real}};

/// Taking the GIL from a busy thread costs 5 ms.
constexpr double seconds_between_calls = 0.1;

}  // namespace

Array from_python(const AnyArray& array) {
  const auto* kind =
      std::ranges::find(array_kinds, static_cast<Code>(array.dtype().code), [](auto k) { return k.first; });
  if (kind == array_kinds.end())
    throw InputError("an array does not hold booleans, integers or reals of up to 64 bits; convert it to float");
  const int place = array.device_type();
  const bool on_gpu = place == nb::device::cuda::value || place == nb::device::cuda_managed::value;
  if (!on_gpu && place != nb::device::cpu::value && place != nb::device::cuda_host::value)
    throw InputError("an array lies neither on the host nor on an NVIDIA GPU; copy it to one of those");
  // CuPy may divide a negative stride by the width as if it had no sign.
  const int width = std::max(array.dtype().bits / 8, 1);
  std::vector<std::int64_t> strides(array.stride_ptr(), array.stride_ptr() + array.ndim());
  for (std::int64_t& stride : strides)
    stride = static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * width) / width;
  return {.data = array.data(),
          .kind = kind->second,
          .bits = array.dtype().bits,
          .shape = {array.shape_ptr(), array.shape_ptr() + array.ndim()},
          .strides = strides,
          .gpu = on_gpu ? array.device_id() : Array::no_gpu};
}

nb::object to_python(const Array& array) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule owner(new Owner(array.owner), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const Code code = std::ranges::find(array_kinds, array.kind, [](auto k) { return k.second; })->first;
  const nb::dlpack::dtype type{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(array.bits), 1};
  const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
  void* data = const_cast<void*>(array.data);
  if (array.gpu == Array::no_gpu)
    return nb::cast(nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), owner, nullptr, type));
  return nb::cast(nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), owner, nullptr, type,
                                             nb::device::cuda::value, array.gpu));
}

nb::str to_python(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void Watch::with_gil(const std::function<void()>& call) {
  if (raised_) return;
  const nb::gil_scoped_acquire acquire;
  try {
    call();
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
}

Monitor Watch::monitor() {
  const auto saying = [this](const char* method) {
    return [this, method](const std::string& text) { with_gil([&] { listener_.attr(method)(to_python(text)); }); };
  };
  const auto progress = [this](const std::string& figures, std::optional<double> done) {
    if (since_progress_.seconds() < seconds_between_calls) return;
    with_gil([&] { listener_.attr("progress")(to_python(figures), done); });
    since_progress_ = {};
  };
  const auto should_stop = [this] {
    if (since_signals_.seconds() < seconds_between_calls) return raised_ != nullptr;
    with_gil([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    since_signals_ = {};
    return raised_ != nullptr;
  };
  return {saying("note"), saying("warn"), progress, should_stop};
}

}  // namespace tailrace::python
