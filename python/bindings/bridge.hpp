// What crosses between Python and C++: arrays, texts, and the signs of life of a long call.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <exception>
#include <string_view>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/inputs.hpp"

namespace tailrace::python {

namespace nb = nanobind;

/// Of any type and order, on the host or on a GPU.
using AnyArray = nb::ndarray<nb::ro>;
template <class T>
using HostArray = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const HostArray<T>& array) {
  return {array.data(), array.size()};
}

/// A view, which lasts as long as `array` does.
[[nodiscard]] Array from_python(const AnyArray& array);
/// For NumPy, or if it lies on a GPU for DLPack. It shares the array's memory.
[[nodiscard]] nb::object to_python(const Array& array);
/// A file's name need not be UTF-8.
[[nodiscard]] nb::str to_python(std::string_view text);

/// Runs work without the GIL, and passes what it says to a Python object with the methods note, warn and progress.
/// An exception there, or Ctrl-C, stops the work, and is raised once that has ended.
class Watch {
 public:
  explicit Watch(nb::handle listener) : listener_(listener) {}

  template <class Work>
  auto run(Work work) {
    auto result = [&] {
      const nb::gil_scoped_release release;
      return work(monitor());
    }();
    if (raised_) std::rethrow_exception(raised_);
    return result;
  }

 private:
  [[nodiscard]] Monitor monitor();
  void with_gil(const std::function<void()>& call);

  nb::handle listener_;
  std::exception_ptr raised_;
  Stopwatch since_progress_, since_signals_;
};

void add_solvers(nb::module_& module);
void add_random(nb::module_& module);
void add_species(nb::module_& module);

}  // namespace tailrace::python
