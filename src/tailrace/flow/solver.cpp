#include "tailrace/flow/solver.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "tailrace/flow/rims.hpp"
#include "tailrace/grid/slab_fields.hpp"

namespace tailrace::flow {
namespace {

/// Calls `visitor` with a value of the type that populations are stored in.
template <class Visitor>
auto visit_precision(Precision precision, Visitor visitor) {
  if (precision == Precision::float16) return visitor(Half{});
  return precision == Precision::float32 ? visitor(0.0F) : visitor(0.0);
}

Division divide(const Device& device, const geometry::Voxels& voxels, const Settings& settings) {
  const Slabs& slabs = voxels.slabs();
  const int thinnest = slabs.ranks().least(slabs.end() - slabs.begin());
  const bool periodic = settings.periodic()[slabs.axis()];
  if (!slabs.ranks().several()) return {slabs, periodic, 1 << 10};
  if (thinnest < 2) throw std::invalid_argument("a slab of a flow needs two layers");
  return {slabs, periodic, halo_depth(slabs.ranks().any(device.is_gpu()), voxels.grid().dimensions, thinnest)};
}

template <class Lattice, class T>
class LatticeSolver final : public Solver {
  static constexpr int d = Lattice::dimensions;
  using Rim = Part<Lattice, T>;

 public:
  /// `links` are those of the division's bands.
  LatticeSolver(const Device& device, const geometry::Voxels& voxels, const Settings& settings,
                const Division& division, std::span<Links<Lattice>> links)
      : device_(device),
        grid_(voxels.grid()),
        division_(division),
        size_(division.slabs.size()),
        slab_(device, voxels, settings, links.front()),
        rims_(device, voxels, settings, division, links.subspan(1)) {
    start_from(settings.initial);
    if (settings.eased_start) slab_.surfaces().ease_start(kernels());
    kernels().wrap_halo();
  }

  void advance(std::int64_t steps) override {
    while (steps > 0) {
      const std::int64_t stretch =
          std::min({steps, std::int64_t{division_.depth}, slab_.surfaces().steps_unchanged(steps_)});
      if (std::exchange(outlets_moved_, false)) rims_.share_outlets(slab_);
      rims_.advance(slab_, static_cast<int>(stretch));
      steps -= stretch;
      steps_ += stretch;
      slab_.set_force(steps_);
      outlets_moved_ = slab_.surfaces().adapt(kernels(), steps_);
      slab_.keep_up(steps_);
      rims_.for_each([&](int /*face*/, Rim& rim) { rim.keep_up(steps_); });
    }
  }

  [[nodiscard]] std::int64_t steps() const override { return steps_; }

  void set_states(const std::function<State(Vec3)>& state) override {
    start_from(state);
    take_up_state();
  }

  Exchange port_exchange(int port) override { return slab_.surfaces().port_exchange(kernels(), port); }
  Exchange body_exchange(int body, Vec3 pivot) override {
    return slab_.surfaces().body_exchange(kernels(), body, grid_.locate(pivot));
  }

  std::vector<State> states(std::span<const Cell> cells) override {
    return ask_owners<State>(division_.slabs, cells, [&](std::span<const Cell> own) { return own_states(own); });
  }

  Census census() override { return kernels().census(); }

  std::optional<Vec3> find_divergence(int row_stride) override {
    const Cluster diverged = kernels().find_diverged(row_stride);
    if (diverged.count == 0) return std::nullopt;
    return grid_.center({}) + grid_.cell_size / diverged.count * diverged.position;
  }

  std::vector<Field> fields(const Scales& scales) override {
    rims_.look_beyond(slab_);
    FieldBox box{slab_.layout(), {}, size_};
    const int axis = division_.slabs.axis();
    box.origin[axis] = division_.has_rim(0) ? 1 : 0;
    box.held.cells[axis] += box.origin[axis] + (division_.has_rim(1) ? 1 : 0);
    return windowed_fields(device_, box, d, scales.length, room_for_fields(least_room(box, d)),
                           [=, this](float* to, std::int64_t stride, Extent size, int first) {
                             read_fields({to, size}, stride, Cell{0, 0, first} + -box.origin, scales);
                           });
  }

  void blend_into(float* means, const Scales& scales, double share) override {
    kernels().blend_into(means, scales, share);
  }

  std::vector<NamedState> state() override {
    const std::size_t rows = std::int64_t{size_.y} * size_.z;
    const std::size_t row_bytes = sizeof(T) * Lattice::q * size_.x;
    // The staging buffer lives as long as the result.
    const auto staging = [this, buffer = std::make_shared<Buffer<T>>()](std::size_t bytes) {
      if (buffer->size() < bytes / sizeof(T)) *buffer = Buffer<T>(device_, bytes / sizeof(T));
      return buffer->data();
    };
    const auto save = [=, this](std::size_t first, std::span<std::byte> to) {
      T* packed = staging(to.size());
      kernels().pack(static_cast<std::int64_t>(first), static_cast<int>(to.size() / row_bytes), packed);
      copy(device_, reinterpret_cast<T*>(to.data()), packed, to.size() / sizeof(T));
    };
    const auto load = [=, this](std::size_t first, std::span<const std::byte> from) {
      T* packed = staging(from.size());
      copy(device_, packed, reinterpret_cast<const T*>(from.data()), from.size() / sizeof(T));
      kernels().unpack(static_cast<std::int64_t>(first), static_cast<int>(from.size() / row_bytes), packed);
      if (first + from.size() / row_bytes == rows) take_up_state();
    };
    return {named_state("flow.steps", cpu_device(1), &steps_, 1), slab_.surfaces().state(),
            NamedState{"flow.populations", rows, row_bytes, save, load}.in_turn()};
  }

 private:
  /// Works a piece at a time, so that the host never holds a whole field.
  void start_from(const std::function<State(Vec3)>& initial) {
    const std::int64_t cells = size_.count();
    const Cell origin = division_.slabs.origin();
    std::vector<State> states(std::min<std::int64_t>(cells, 1 << 18));
    Buffer<State> on_device(device_, states.size());
    for (std::int64_t first = 0; first < cells; first += std::ssize(states)) {
      const int count = static_cast<int>(std::min<std::int64_t>(std::ssize(states), cells - first));
#pragma omp parallel for num_threads(device_.threads) schedule(static, 1024) if (count > 1 << 14)
      for (int i = 0; i < count; ++i) states[i] = initial(grid_.center(origin + size_.cell(first + i)));
      copy(device_, on_device.data(), states.data(), count);
      kernels().set_equilibrium({on_device.data(), {count}}, first);
    }
  }

  /// After the populations, and perhaps the time and the outlets, have been replaced.
  void take_up_state() {
    kernels().wrap_halo();
    slab_.jump_to(steps_);
    rims_.for_each([&](int /*face*/, Rim& rim) { rim.jump_to(steps_); });
    outlets_moved_ = true;
  }

  std::vector<State> own_states(std::span<const Cell> cells) {
    // Probes ask at every sample, and allocating on a GPU is slow.
    if (asked_.size() < cells.size()) {
      asked_ = Buffer<Cell>(device_, cells.size());
      answers_ = Buffer<State>(device_, cells.size());
    }
    copy(device_, asked_.data(), cells.data(), cells.size());
    kernels().read_states({asked_.data(), {static_cast<int>(cells.size())}}, answers_.data());
    std::vector<State> found(cells.size());
    copy(device_, found.data(), answers_.data(), found.size());
    return found;
  }

  /// Only a very thin slab leaves too little free.
  std::span<float> room_for_fields(std::size_t least) {
    const std::span<T> spare = slab_.spare();
    if (const std::size_t values = spare.size_bytes() / sizeof(float); values >= least)
      return {reinterpret_cast<float*>(spare.data()), values};
    if (field_room_.size() == 0) field_room_ = Buffer<float>(device_, least);
    return {field_room_.data(), least};
  }

  /// Fills `to` from the slab's cell `first` on, and with the layers beyond the slab as far as it reaches them.
  void read_fields(View<float> to, std::int64_t stride, Cell first, const Scales& scales) {
    const int axis = division_.slabs.axis();
    kernels().read_fields({&to[{0, -first.y}], {size_.x, size_.y, to.size.z}}, stride, {0, 0, first.z}, scales);
    rims_.for_each([&](int face, Rim& rim) {
      Cell place, from;
      place[axis] = (face == 0 ? -1 : size_[axis]) - first[axis];
      from[axis] = division_.beyond(face, 1).first;
      if (to.size.contains(place))
        rim.kernels().read_fields({&to[place], division_.slabs.layers(1)}, stride, from, scales);
    });
  }

  Kernels<Lattice, T> kernels() { return slab_.kernels(); }

  Device device_;
  Grid grid_;
  Division division_;
  Extent size_;  ///< of the slab
  Part<Lattice, T> slab_;
  Rims<Lattice, T> rims_;
  bool outlets_moved_ = false;  ///< since the rims last heard of them
  Buffer<float> field_room_;
  Buffer<Cell> asked_;
  Buffer<State> answers_;
  std::int64_t steps_ = 0;
};

template <class Lattice>
double part_bytes(const Device& device, Vec3 cells, std::size_t value_bytes) {
  constexpr int halo = Layout<Lattice>::halo, line = Layout<Lattice>::line;
  const double pitch = std::ceil(cells.x / line) * line + 2 * halo, rows = cells.y + 2 * halo;
  const double in_flight = Lattice::dimensions == 3 && !device.is_gpu() ? 8 : 0;  // the rings of a CPU's strips
  const double layers = cells.z + Headroom(device, cells, true, value_bytes).layers() + in_flight;
  const double words = Lattice::dimensions == 2 ? pitch : pitch / LinkMap<Lattice>::group;
  return rows * (layers * (pitch * Lattice::q + Layout<Lattice>::gap) * static_cast<double>(value_bytes) +
                 cells.z * words * sizeof(CellLinks));
}

}  // namespace

std::vector<std::string_view> collision_names() { return Collisions::names(); }

std::vector<std::string_view> lattice_names(int dimensions) {
  std::vector<std::string_view> names = Lattices::names();
  std::erase_if(names, [&](std::string_view name) { return name[1] != '0' + dimensions; });
  return names;
}

bool works_on(std::string_view collision, std::string_view lattice) {
  bool works = false;
  Lattices::visit(lattice, [&](auto velocities) {
    visit_collision<decltype(velocities)>(Collisions::index(collision), [&](auto) { works = true; }, Collisions{});
  });
  return works;
}

std::size_t value_bytes(Precision precision) {
  return visit_precision(precision, [](auto value) { return sizeof(value); });
}

double memory_needed(const Device& device, Vec3 cells, std::string_view lattice, Precision precision) {
  double bytes = 0;
  Lattices::visit(lattice, [&]<class Lattice>(Lattice) {
    bytes = part_bytes<Lattice>(device, cells, value_bytes(precision));
    const int axis = cells.z > 1 ? 2 : 1, rims = std::min(ranks(device).size() - 1, 2);
    cells[axis] = 3 * halo_depth(device.is_gpu(), Lattice::dimensions, cells[axis]);
    if (rims > 0) bytes += rims * part_bytes<Lattice>(device, cells, value_bytes(precision));
  });
  return bytes;
}

std::unique_ptr<Solver> make_solver(const Device& device, const geometry::Voxels& voxels, const Settings& settings) {
  if (!works_on(settings.collision, settings.lattice) ||
      std::ranges::count(lattice_names(voxels.grid().dimensions), settings.lattice) == 0) {
    throw std::invalid_argument("there is no " + settings.collision + " on " + settings.lattice + " for this grid");
  }
  const Division division = divide(device, voxels, settings);
  Device among_slabs = device;
  among_slabs.communicator = &division.slabs.ranks();
  std::unique_ptr<Solver> solver;
  Lattices::visit(settings.lattice, [&]<class Lattice>(Lattice) {
    std::vector<Links<Lattice>> links = find_links<Lattice>(voxels, settings, division.bands());
    visit_precision(settings.precision, [&]<class T>(T) {
      const double cells =
          memory_needed(among_slabs, as_vector(division.slabs.size()), Lattice::name, settings.precision);
      const auto walls = static_cast<double>(links[0].rules.size() * sizeof(LinkRule<Real<T>>));
      if (walls > cells / 10) require_room_for_walls(among_slabs, cells + walls);
      solver = std::make_unique<LatticeSolver<Lattice, T>>(among_slabs, voxels, settings, division, links);
    });
  });
  return solver;
}

}  // namespace tailrace::flow
