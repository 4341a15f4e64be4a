#include <nanobind/stl/string.h>

#include "bridge.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/random/source.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::python {
namespace {

using random::MT607;
using random::Philox;

/// `fill` is given pieces of a new array on `device`, between which Ctrl-C is heeded.
template <class T, class Fill>
nb::object filled(const Device& device, std::size_t count, std::size_t piece, Fill fill) {
  return python::to_python(Watch(nb::none()).run([&](const Monitor& monitor) {
    Buffer<T> values(device, count);
    for (std::size_t first = 0; first < count && !monitor.should_stop(); first += piece)
      fill(std::span(values.data() + first, std::min(piece, count - first)));
    return handed_over(device, std::move(values), {static_cast<std::int64_t>(count)}, false);
  }));
}

template <class T, class Draw>
nb::object drawn(std::size_t count, Draw draw) {
  return filled<T>(Device{}, count, 1 << 20, [&](std::span<T> to) { std::ranges::generate(to, draw); });
}

template <class Generator>
nb::class_<Generator> add_generator(nb::module_& module, const char* name) {
  return nb::class_<Generator>(module, name)
      .def("integers", [](Generator& g, std::size_t n) { return drawn<std::uint32_t>(n, [&] { return g(); }); })
      .def("uniform", [](Generator& g, std::size_t n) { return drawn<float>(n, [&] { return random::uniform(g()); }); })
      .def("exponential",
           [](Generator& g, std::size_t n) { return drawn<float>(n, [&] { return random::exponential(g()); }); })
      .def("poisson",
           [](Generator& g, std::size_t n, double mean) {
             return drawn<std::int32_t>(n, [&] { return static_cast<std::int32_t>(random::poisson(g, mean)); });
           })
      .def("normal", [](Generator& g, std::size_t n) {
        std::array<float, 2> pair{};
        std::size_t made = 0;
        return drawn<float>(n, [&] {
          if (made % 2 == 0) {
            const std::uint32_t first = g();
            pair = random::normals(first, g());
          }
          return pair[made++ % 2];
        });
      });
}

struct Streams {
  Device device;
  random::Source source;

  template <class T, class... Rest>
  nb::object fill(void (random::Source::*method)(std::span<T>, Rest...), std::size_t count, Rest... rest) {
    const CallersGpu callers_gpu;
    return filled<T>(device, count, count, [&](std::span<T> to) { (source.*method)(to, rest...); });
  }
};

Streams* make_streams(const std::string& generator, std::uint64_t seed, const std::string& request, int threads) {
  const CallersGpu callers_gpu;
  const auto& names = random::generator_names;
  jobs::require_among(generator, "generator", {names.begin(), names.end()});
  const Device device = open_device(request, threads);
  const auto kind = static_cast<random::Generator>(std::ranges::find(names, generator) - names.begin());
  return new Streams{device, {device, {kind, seed}}};
}

}  // namespace

void add_random(nb::module_& module) {
  using random::Source;
  module.def("has_full_period", random::has_full_period);
  add_generator<Philox>(module, "Philox").def(nb::init<std::uint64_t, std::uint64_t, std::uint32_t>());
  add_generator<MT607>(module, "MT607")
      .def_static("seeded", [](std::uint32_t a, std::uint32_t b, std::uint32_t c,
                               std::uint32_t seed) { return MT607({a, b, c}, seed); })
      .def_static("stream", [](std::uint64_t seed, std::uint64_t number) {
        const std::span<const random::Parameters> sets = random::standard_table();
        return MT607::stream(sets[number % sets.size()], seed, number);
      });
  nb::class_<Streams>(module, "Streams")
      .def(nb::new_(&make_streams))
      .def("integers", [](Streams& s, std::size_t n) { return s.fill(&Source::bits, n); })
      .def("uniform", [](Streams& s, std::size_t n) { return s.fill(&Source::uniform, n); })
      .def("normal", [](Streams& s, std::size_t n) { return s.fill(&Source::normal, n); })
      .def("exponential", [](Streams& s, std::size_t n) { return s.fill(&Source::exponential, n); })
      .def("poisson", [](Streams& s, std::size_t n, double mean) { return s.fill(&Source::poisson, n, mean); });
}

}  // namespace tailrace::python
