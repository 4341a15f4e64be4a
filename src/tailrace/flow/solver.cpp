#include "tailrace/flow/solver.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/field_window.hpp"
#include "tailrace/flow/link_store.hpp"
#include "tailrace/flow/stepper.hpp"
#include "tailrace/flow/store.hpp"
#include "tailrace/flow/surfaces.hpp"

namespace tailrace::flow {
namespace {

/// Calls `visitor` with a value of the type that populations are stored in.
template <class Visitor>
auto visit_precision(Precision precision, Visitor visitor) {
  if (precision == Precision::float16) return visitor(Half{});
  return precision == Precision::float32 ? visitor(0.0F) : visitor(0.0);
}

template <class Lattice, class T>
class LatticeSolver final : public Solver {
  static constexpr int halo = Layout<Lattice>::halo, d = Lattice::dimensions;

 public:
  LatticeSolver(const Device& device, const geometry::Voxels& voxels, const Settings& settings, Links<Lattice> links)
      : device_(device),
        grid_(voxels.grid()),
        collision_(Collisions::index(settings.collision)),
        force_at_(settings.force),
        layout_(links.layout),
        links_(device, links.cells, d),
        room_(device, as_vector(grid_.cells), layout_.periodic[2], sizeof(T), settings.slab_cells),
        stepper_(make_stepper<T>(device, collision_, links, room_.shift == grid_.cells.z)),
        surfaces_(device, links, voxels.fluid_cells(), settings.force_varies) {
    links = {};  // the host's copy is gone before the populations are allocated
    std::vector<Real<T>> tau(layout_.pitch());
    for (int i = 0; i < layout_.pitch(); ++i) {
      const int x = stencil::resolve(i - halo, grid_.cells.x, edge_of(layout_, 0));
      tau[i] = static_cast<Real<T>>(relaxation_time(settings.viscosity(grid_.center({x}).x)));
    }
    tau_ = Buffer<Real<T>>(device, tau);
    store_ = Store<T>(device, grid_.cells.z, layout_.layer_values(), room_);
    update_force();
    start_from(settings.initial);
    surfaces_.keep_up(kernels(), 0);
    if (settings.eased_start) surfaces_.ease_start(kernels());
    kernels().wrap_halo();
  }

  void advance(std::int64_t steps) override {
    while (steps > 0) {
      const std::int64_t most = std::min({steps, std::int64_t{1 << 10}, surfaces_.steps_unchanged(steps_)});
      const int depth = stepper_->depth(static_cast<int>(most));
      stepper_->run(pass(depth));
      store_.accept_next();
      kernels().wrap_halo();
      steps -= depth;
      steps_ += depth;
      update_force();
      surfaces_.keep_up(kernels(), steps_);
    }
  }

  [[nodiscard]] std::int64_t steps() const override { return steps_; }

  void set_states(const std::function<State(Vec3)>& state) override {
    start_from(state);
    kernels().wrap_halo();
    surfaces_.refresh(kernels(), steps_);
  }

  Exchange port_exchange(int port) override { return surfaces_.port_exchange(kernels(), port); }
  Exchange body_exchange(int body, Vec3 pivot) override {
    return surfaces_.body_exchange(kernels(), body, grid_.locate(pivot));
  }

  std::vector<State> states(std::span<const Cell> cells) override {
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

  Census census() override { return kernels().census(); }

  std::optional<Vec3> find_divergence(int row_stride) override {
    const Cluster diverged = kernels().find_diverged(row_stride);
    if (diverged.count == 0) return std::nullopt;
    return grid_.center({}) + grid_.cell_size / diverged.count * diverged.position;
  }

  std::vector<Field> fields(const Scales& scales) override {
    const std::span<T> spare = store_.spare();
    return windowed_fields(device_, layout_, d, scales.length,
                           {reinterpret_cast<float*>(spare.data()), spare.size_bytes() / sizeof(float)},
                           [=, this](float* to, std::int64_t stride, Extent size, int first) {
                             kernels().read_fields({to, size}, stride, first, scales);
                           });
  }

  void blend_into(float* means, const Scales& scales, double share) override {
    kernels().blend_into(means, scales, share);
  }

  std::vector<NamedState> state() override {
    const std::size_t rows = std::int64_t{grid_.cells.y} * grid_.cells.z;
    const std::size_t row_bytes = sizeof(T) * Lattice::q * grid_.cells.x;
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
      if (first + from.size() / row_bytes < rows) return;
      kernels().wrap_halo();
      update_force();
      surfaces_.refresh(kernels(), steps_);
    };
    return {named_state("flow.steps", cpu_device(1), &steps_, 1),
            surfaces_.state(),
            {"flow.populations", rows, row_bytes, save, load}};
  }

 private:
  /// Works a piece at a time, so that the host never holds a whole field.
  void start_from(const std::function<State(Vec3)>& initial) {
    const std::int64_t cells = grid_.cells.count();
    std::vector<State> states(std::min<std::int64_t>(cells, 1 << 18));
    Buffer<State> on_device(device_, states.size());
    for (std::int64_t first = 0; first < cells; first += std::ssize(states)) {
      const int count = static_cast<int>(std::min<std::int64_t>(std::ssize(states), cells - first));
#pragma omp parallel for num_threads(device_.threads) schedule(static, 1024) if (count > 1 << 14)
      for (int i = 0; i < count; ++i) states[i] = initial(grid_.center(grid_.cells.cell(first + i)));
      copy(device_, on_device.data(), states.data(), count);
      kernels().set_equilibrium({on_device.data(), {count}}, first);
    }
  }

  void update_force() { force_ = BodyForce<Lattice, Real<T>>(force_at_(surfaces_.time_at(steps_))); }

  /// A pass of no steps stays in place.
  Pass<Lattice, T> pass(int depth) {
    return {layout_,
            links_.map<Lattice>(),
            surfaces_.rules(),
            surfaces_.cuts(),
            tau_.data() + halo,
            force_,
            store_.present(),
            depth == 0 ? store_.present() : store_.next(),
            store_.shift(),
            depth};
  }
  Kernels<Lattice, T> kernels() { return {device_, pass(0), collision_}; }

  Device device_;
  Grid grid_;
  int collision_;
  std::function<Vec3(double)> force_at_;
  BodyForce<Lattice, Real<T>> force_;
  Layout<Lattice> layout_;
  LinkStore links_;
  Headroom room_;
  StepperPtr<Lattice, T> stepper_;
  Surfaces<Lattice, T> surfaces_;
  Buffer<Real<T>> tau_;
  Store<T> store_;
  Buffer<Cell> asked_;
  Buffer<State> answers_;
  std::int64_t steps_ = 0;
};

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
    constexpr int halo = Layout<Lattice>::halo, line = Layout<Lattice>::line;
    const double pitch = std::ceil(cells.x / line) * line + 2 * halo, rows = cells.y + 2 * halo;
    const double in_flight = Lattice::dimensions == 3 && !device.is_gpu() ? 8 : 0;  // the rings of a CPU's strips
    const double layers = cells.z + Headroom(device, cells, true, value_bytes(precision)).layers() + in_flight;
    const double words = Lattice::dimensions == 2 ? pitch : pitch / LinkMap<Lattice>::group;
    bytes = rows * (layers * (pitch * Lattice::q + Layout<Lattice>::gap) * static_cast<double>(value_bytes(precision)) +
                    cells.z * words * sizeof(CellLinks));
  });
  return bytes;
}

std::unique_ptr<Solver> make_solver(const Device& device, const geometry::Voxels& voxels, const Settings& settings) {
  if (!works_on(settings.collision, settings.lattice) ||
      std::ranges::count(lattice_names(voxels.grid().dimensions), settings.lattice) == 0) {
    throw std::invalid_argument("there is no " + settings.collision + " on " + settings.lattice + " for this grid");
  }
  std::unique_ptr<Solver> solver;
  Lattices::visit(settings.lattice, [&]<class Lattice>(Lattice) {
    Links<Lattice> links = find_links<Lattice>(voxels, settings);
    visit_precision(settings.precision, [&]<class T>(T) {
      solver = std::make_unique<LatticeSolver<Lattice, T>>(device, voxels, settings, std::move(links));
    });
  });
  return solver;
}

}  // namespace tailrace::flow
