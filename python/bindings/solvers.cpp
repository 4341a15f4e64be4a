// The public C++ interface, and the command.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bridge.hpp"
#include "cli/program.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/report/summary.hpp"
#include "tailrace/tailrace.hpp"

namespace tailrace::python {
namespace {

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Arguments words_of(const std::vector<nb::bytes>& words) {
  Arguments arguments(words.size());
  std::ranges::transform(words, arguments.begin(), text_of);
  return arguments;
}

/// Keeps the arrays alive.
struct HeldFiles {
  explicit HeldFiles(const nb::dict& given) {
    for (const auto& [name, value] : given) {
      Files::mapped_type& file = files[nb::cast<std::string>(name)];
      if (nb::isinstance<nb::bytes>(value)) {
        file = text_of(nb::borrow<nb::bytes>(value));
      } else {
        file = from_python(arrays.emplace_back(nb::cast<AnyArray>(value)));
      }
    }
  }

  std::vector<AnyArray> arrays;
  Files files;
};

nb::dict parts_of(Result result) {
  nb::list table;
  for (const auto& [label, value] : result.table) table.append(nb::make_tuple(to_python(label), to_python(value)));
  nb::dict fields, histories, pictures, parts;
  for (const auto& [name, field] : result.fields) fields[to_python(name)] = python::to_python(field);
  for (auto& [name, columns] : result.histories) {
    nb::dict history;
    for (auto& [heading, values] : columns) {
      const std::int64_t rows = std::ssize(values);
      history[to_python(heading)] = python::to_python(owning(std::move(values), {rows}));
    }
    histories[to_python(name)] = history;
  }
  for (auto& [name, draw] : result.pictures) {
    pictures[to_python(name)] = nb::cpp_function([draw = std::move(draw)] {
      const std::string png = draw();
      return nb::bytes(png.data(), png.size());
    });
  }
  parts["status"] = report::status_name(result.status), parts["failure"] = to_python(result.failure);
  parts["summary"] = to_python(result.summary), parts["table"] = table, parts["fields"] = fields;
  parts["histories"] = histories, parts["pictures"] = pictures, parts["main_picture"] = to_python(result.main_picture);
  return parts;
}

void add_simulation(nb::module_& module) {
  const auto view = [](const std::optional<AnyArray>& array) {
    return array ? std::optional(from_python(*array)) : std::nullopt;
  };
  nb::class_<Simulation>(module, "Simulation")
      .def(nb::new_([](const std::vector<nb::bytes>& words, const nb::dict& files, nb::handle listener) {
        const Arguments arguments = words_of(words);
        const HeldFiles held(files);
        return Watch(listener)
            .run([&](const Monitor& monitor) { return std::make_unique<Simulation>(arguments, held.files, monitor); })
            .release();
      }))
      .def("steps", &Simulation::steps)
      .def("time_step", &Simulation::time_step)
      .def("advance",
           [](Simulation& self, std::int64_t count, nb::handle listener) {
             return Watch(listener).run([&](const Monitor& monitor) { return self.advance(count, monitor); });
           })
      .def("read",
           [](Simulation& self, int part) {
             return parts_of(
                 Watch(nb::none()).run([&](const Monitor&) { return self.read(static_cast<Simulation::Part>(part)); }));
           })
      .def(
          "set_flow",
          [view](Simulation& self, const std::optional<AnyArray>& velocity, const std::optional<AnyArray>& pressure) {
            const nb::gil_scoped_release release;
            self.set_flow(view(velocity), view(pressure));
          },
          nb::arg().none(), nb::arg().none())
      .def("change", [](Simulation& self, const std::string& toml, const nb::dict& files, nb::handle listener) {
        const HeldFiles held(files);
        Watch(listener).run([&](const Monitor& monitor) { return self.change(toml, held.files, monitor), true; });
      });
}

}  // namespace

void add_solvers(nb::module_& module) {
  module.def("main", [](const std::vector<nb::bytes>& words) { return cli::run_program(words_of(words)); });
  module.def("run", [](const std::vector<nb::bytes>& words, const nb::dict& files, nb::handle listener) {
    const Arguments arguments = words_of(words);
    const HeldFiles held(files);
    return parts_of(Watch(listener).run([&](const Monitor& monitor) { return run(arguments, held.files, monitor); }));
  });
  module.def("correlate", [](const AnyArray& values, const AnyArray& weights, std::vector<std::string> boundary,
                             double value, std::int64_t steps, std::string device, int threads, nb::handle listener) {
    const StencilOptions options{std::move(boundary), value, steps, std::move(device), threads};
    return python::to_python(Watch(listener).run([&](const Monitor& monitor) {
      return correlate(from_python(values), from_python(weights), options, monitor);
    }));
  });
  add_simulation(module);
}

}  // namespace tailrace::python
