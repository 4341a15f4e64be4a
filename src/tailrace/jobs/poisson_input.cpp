#include "tailrace/jobs/poisson_input.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <variant>

#include "tailrace/base/units.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/io/foreign.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/volume/formats.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/stencil/weights.hpp"

namespace tailrace::jobs {
namespace {

/// As one blur of the whole box, for which each rank takes a margin from the others.
void blur(const Device& device, double sigma, const poisson::Problem& p, Buffer<double>& own) {
  const auto edge = [&](int side) {
    return p.sides[side].kind == poisson::Side::Kind::periodic ? stencil::Edge::wrap : stencil::Edge::reflect;
  };
  const stencil::Edges edges{edge(side::left), edge(side::bottom), edge(side::back)};
  const auto blur_box = [&](Extent size, double* values) {
    smooth(device.alone(), sigma, stencil::Domain{stencil::Shape::of(size), edges}, values);
  };
  const Slabs slabs = p.parts();
  if (!slabs.ranks().several()) return blur_box(p.cells, own.data());

  const auto reach = static_cast<int>(std::lround(4 * sigma));
  int first = slabs.begin() - reach, last = slabs.end() + reach;
  const int layers = p.cells[slabs.axis()];
  if (edges[slabs.axis()] != stencil::Edge::wrap) {
    first = std::max(first, 0), last = std::min(last, layers);
  } else if (last - first >= layers) {
    first = 0, last = layers;
  }
  Buffer<double> wider(device, slabs.fetch<double>(own.download(), first, last));
  blur_box(slabs.layers(last - first), wider.data());
  copy(device, own.data(), wider.data() + slabs.layers(slabs.begin() - first).count(), own.size());
}

using Rgba = decltype(io::Picture::pixels)::value_type;

bool is_clear(Rgba pixel, const io::Picture& picture) { return 2 * pixel[3] < picture.full_scale; }

double grey_of(Rgba pixel, const io::Picture& picture) {
  return (299.0 * pixel[0] + 587.0 * pixel[1] + 114.0 * pixel[2]) / (1000.0 * picture.full_scale);
}

/// Refuses a picture that is lost because its transparent background counts as black.
std::string explain_picture(const io::Picture& picture, const std::string& name, double absent) {
  double lightest = 0;
  bool has_clear = false;
  for (const Rgba& pixel : picture.pixels) {
    has_clear = has_clear || is_clear(pixel, picture);
    if (!is_clear(pixel, picture)) lightest = std::max(lightest, grey_of(pixel, picture));
  }
  if (has_clear && lightest == absent)
    throw InputError(name +
                     ": black and transparent are both 0, and it has nothing else; save it on a white background");
  return fmt::format(
      "{}: black is 0, white is 1 and transparent is {}{}; the picture's first row is the side \"bottom\"", name,
      std::isnan(absent) ? "free" : "0",
      lightest < 0.5 ? fmt::format(", but its lightest is only {:.3g}", lightest) : "");
}

poisson::Options options_of(const PoissonCase& c) {
  const auto& methods = poisson::method_names;
  require_among(c.method, c.place("method"), {methods.begin(), methods.end()});
  if (c.tolerance && (*c.tolerance <= 0 || *c.tolerance >= 1))
    throw InputError(fmt::format("{}: {:g} is out of range; give a value between 0 and 1, such as 1e-8",
                                 c.place("tolerance"), *c.tolerance));
  require_within(c.max_iterations, c.place("max_iterations"), 1, 1e12);
  require_within(c.smooth, c.place("smooth"), 0, 100);
  for (const double spacing : c.spacing) require_within(std::optional(spacing), c.place("spacing"), 1e-12, 1e12);
  poisson::Options options;
  if (c.method) options.method = static_cast<poisson::Method>(std::ranges::find(methods, *c.method) - methods.begin());
  options.tolerance = c.tolerance;
  options.max_iterations = c.max_iterations;
  return options;
}

}  // namespace

PoissonInput::PoissonInput(const PoissonCase& c, const Device& device) : device_(device), options_(options_of(c)) {
  if (!c.shape.empty())
    take_shape({c.shape.rbegin(), c.shape.rend()},
               fmt::format("{} {} (x first)", c.place("shape"), fmt::join(c.shape, "x")));
  ranks(device).together([&] { read(c); });
  if (shape_.empty()) {
    throw InputError(
        fmt::format("{}: nothing says how many cells there are; give an .npy file or a picture for the source, "
                    "the conductivity or the fixed values, or give the shape",
                    c.place("shape")));
  }
  const int d = problem_.dimensions;
  if (c.spacing.size() != 1 && std::ssize(c.spacing) != d) {
    throw InputError(
        fmt::format("{}: there are {} values for a {}D problem; give one, or one for each axis with x first",
                    c.place("spacing"), c.spacing.size(), d));
  }
  for (int a = 0; a < d; ++a) problem_.spacing[a] = c.spacing[c.spacing.size() == 1 ? 0 : a];
  if (const auto [least, most] = std::ranges::minmax(c.spacing); most > 1e6 * least)
    throw InputError(c.place("spacing") + ": the values differ by more than a factor of a million; check their units");
  problem_.sides = sides_of(c, d);
  if (c.smooth || c.threshold) segment(c);
  ranks(device).together([&] { require_memory(); });
}

std::vector<std::int64_t> PoissonInput::own_shape() const {
  std::vector<std::int64_t> shape = shape_;
  for (int a = 0; a < problem_.dimensions; ++a) shape.rbegin()[a] = problem_.parts().size()[a];
  return shape;
}

void PoissonInput::require_memory() const {
  const double needed = poisson_memory(static_cast<double>(problem_.parts().size().count()), true);
  auto room = static_cast<double>(free_memory(device_));
  for (const Buffer<double>& array : arrays_) room += static_cast<double>(array.size() * sizeof(double));
  if (needed > room) {
    throw InputError(
        fmt::format("{}: the shape {} needs at least {}{}, and {} has {} free; use fewer cells or another device",
                    shape_from_, io::format_shape(shape_), format_bytes(needed),
                    ranks(device_).several() ? " on one of its ranks" : "", name(device_), format_bytes(room)));
  }
}

void PoissonInput::take_shape(const std::vector<std::int64_t>& shape, const std::string& name) {
  const std::string text = io::format_shape(shape);
  if (shape.size() != 2 && shape.size() != 3)
    throw InputError(fmt::format("{}: the shape {} is not 2D or 3D; give an array [y, x] or [z, y, x]", name, text));
  double cells = 1;
  for (const std::int64_t size : shape) cells *= static_cast<double>(size);
  if (std::ranges::min(shape) < 1 || std::ranges::max(shape) > 1'000'000'000 || cells > 1e15)
    throw InputError(fmt::format("{}: the shape {} is empty or far too large; give from 1 to 1e9 cells along each axis",
                                 name, text));
  if (!shape_.empty() && shape != shape_) {
    throw InputError(fmt::format("{}: the shape {} does not match {} of {}; give all arrays one shape", name, text,
                                 io::format_shape(shape_), shape_from_));
  }
  shape_ = shape, shape_from_ = name;
  problem_.dimensions = static_cast<int>(shape.size());
  for (int a = 0; a < problem_.dimensions; ++a) problem_.cells[a] = static_cast<int>(shape.rbegin()[a]);
  problem_.slabs = poisson::slabs_for(ranks(device_), problem_.cells);
}

Buffer<double> PoissonInput::read_array(const std::filesystem::path& path, const std::string& name) {
  io::FileStream stream(path);
  const io::NpyHeader header = io::read_npy_header(stream);
  take_shape(header.shape, name);
  static_cast<void>(header.count(stream));
  require_memory();
  const Slabs slabs = problem_.parts();
  io::VolumeRequest request{.layers = [&](Extent) { return io::Layers{slabs.begin(), slabs.end()}; }, .host = device_};
  request.host.gpu = Device::no_gpu;
  return std::visit(
      [&](const auto& values) { return converted<double>(device_, Array::of(values.data(), own_shape())); },
      io::read_npy_volume(stream, header, request).values);
}

// Grey from 0 to 1, with the rows as stored. What is mostly transparent is `absent`.
Buffer<double> PoissonInput::read_picture(const std::filesystem::path& path, io::Held held, const std::string& name,
                                          double absent) {
  const std::string bytes = held.read(path);
  if (!io::is_picture(bytes)) {
    io::refuse_foreign(bytes, path.string());
    throw InputError(
        path.string() +
        ": this is not an .npy file or a picture; save the array with numpy.save, or the picture as a PNG");
  }
  const io::Picture picture = io::decode_picture(bytes, path.string());
  take_shape({picture.size.y, picture.size.x}, name);
  require_memory();
  notes_.push_back(explain_picture(picture, name, absent));
  if (io::jpeg_format.matches(bytes))
    notes_.push_back(name +
                     ": a JPEG's noise becomes part of the values, so give a PNG; a threshold of 0.5 cleans a mask");
  const Slabs slabs = problem_.parts();
  const std::span own = std::span(picture.pixels).subspan(problem_.cells.index(slabs.origin()), slabs.size().count());
  std::vector<double> values;
  values.reserve(own.size());
  for (const Rgba& pixel : own) values.push_back(is_clear(pixel, picture) ? absent : grey_of(pixel, picture));
  return {device_, values};
}

void PoissonInput::read(const PoissonCase& c) {
  const auto take = [&](const PoissonCase::Input& input, double absent, Buffer<double>& buffer, poisson::Values& values,
                        std::string& name) {
    values = {input.number}, name = input.place;
    if (!input.file) return;
    if (const Array* array = c.held.array(*input.file)) {
      check_array(*array, name, device_);
      take_shape(array->shape, name);
      buffer = converted<double>(device_, *array);
      values.array = buffer.data(), came_from_gpu_ = came_from_gpu_ || array->gpu != Array::no_gpu;
      return;
    }
    name += ' ' + input.file->string();
    const bool picture = c.held.has(*input.file) || !io::is_npy(*input.file);
    buffer = picture ? read_picture(*input.file, c.held, name, absent) : read_array(*input.file, name);
    values.array = buffer.data();
    has_picture_ = has_picture_ || picture;
  };
  take(c.source, 0, arrays_[0], problem_.source, problem_.source_name);
  take(c.conductivity, 0, arrays_[1], problem_.conductivity, problem_.conductivity_name);
  take(c.fixed, poisson::no_value, arrays_[2], problem_.fixed, problem_.fixed_name);
}

void PoissonInput::segment(const PoissonCase& c) {
  Buffer<double>& k = arrays_[1];
  if (k.size() == 0)
    throw InputError(c.place(c.smooth ? "smooth" : "threshold") +
                     ": this acts on a file of conductivities; give one, or leave it out");
  // Before a blur spreads a bad value, or a threshold hides it. A scan's grey levels may be negative.
  const Communicator& all = ranks(device_);
  all.together([&] {
    const std::vector<double> given = k.download();
    const auto bad =
        std::ranges::find_if(given, [&](double v) { return !std::isfinite(v) || (v < 0 && !c.threshold); });
    if (bad == given.end()) return;
    const Cell at = problem_.parts().origin() + problem_.cells.cell(bad - given.begin());
    throw InputError(fmt::format("{}: the value at {} is {}; give a number, 0 to mask a cell",
                                 problem_.conductivity_name, poisson::format_index(at, problem_.dimensions),
                                 *bad < 0 ? "negative" : "not finite"));
  });
  if (c.smooth) blur(device_, *c.smooth, problem_, k);
  if (!c.threshold) return;
  std::vector<double> values = k.download();
  const double least = all.least(std::ranges::min(values)), most = all.most(std::ranges::max(values));
  if (most < *c.threshold) {
    throw InputError(fmt::format(
        "{}: {:g} would mask every cell, as the conductivity runs from {:g} to {:g}; give a level between those",
        c.place("threshold"), *c.threshold, least, most));
  }
  for (double& value : values) value = value >= *c.threshold ? 1 : 0;
  copy(device_, k.data(), values.data(), values.size());
}

}  // namespace tailrace::jobs
