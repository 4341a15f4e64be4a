// tailrace._core, which is internal to the Python package. _core.pyi has its signatures.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bridge.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/version.hpp"
#include "tailrace/commands/carry_out.hpp"
#include "tailrace/compute/callers_gpu.hpp"

namespace tailrace::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  const auto raise = [](const char* type, const char* message) {
    PyErr_SetObject(nb::module_::import_("tailrace._errors").attr(type).ptr(), to_python(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const InputError& error) {
    raise("InputError", error.what());
  } catch (const std::invalid_argument& error) {
    raise("InputError", error.what());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, commands::out_of_memory);
  } catch (const std::runtime_error& error) {
    raise("Error", error.what());
  }
}

std::vector<std::string> devices() {
  const CallersGpu callers_gpu;
  std::vector<std::string> names{name(cpu_device())};
  for (const Device& gpu : survey_gpus().devices) names.push_back(name(gpu));
  return names;
}

}  // namespace
}  // namespace tailrace::python

NB_MODULE(_core, module) {  // NOLINT: the names and the signature are nanobind's
  using namespace tailrace::python;
  nb::register_exception_translator(translate);
  // A notebook's variables may outlive the module.
  nb::set_leak_warnings(false);
  module.attr("version") = to_python(tailrace::version());
  module.def("devices", devices);
  module.def("seconds", [](const std::string& text, const std::string& name) {
    return tailrace::parse_quantity(text, tailrace::quantity::time, name);
  });
  module.def("meters", [](const std::string& text, const std::string& name) {
    return tailrace::parse_quantity(text, tailrace::quantity::length, name);
  });
  add_solvers(module);
  add_random(module);
  add_species(module);
}
