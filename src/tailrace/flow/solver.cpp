#include "tailrace/flow/solver.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/stepper.hpp"
#include "tailrace/flow/surfaces.hpp"
#include "tailrace/stencil/derivatives.hpp"

namespace tailrace::flow {
namespace {

/// How fields continue beyond the sides of an axis.
stencil::Edge edge_of(const Topology& box, std::size_t axis) {
  if (box.periodic[axis]) return stencil::Edge::wrap;
  return box.slip[2 * axis] && box.slip[2 * axis + 1] ? stencil::Edge::reflect : stencil::Edge::clamp;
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
        links_(device, links.cells),
        stepper_(make_stepper<T>(device, collision_, links)),
        surfaces_(device, links, voxels.fluid_cells(), settings.force_varies) {
    links = {};  // the host's copy is gone before the populations are allocated
    std::vector<T> tau(layout_.pitch());
    for (int i = 0; i < layout_.pitch(); ++i) {
      const int x = stencil::resolve(i - halo, grid_.cells.x, edge_of(layout_, 0));
      tau[i] = static_cast<T>(relaxation_time(settings.viscosity(grid_.center({x}).x)));
    }
    tau_ = Buffer<T>(device, tau);
    current_ = Buffer<T>(device, Lattice::q * layout_.stored_cells());
    spare_ = Buffer<T>(device, current_.size());
    update_force();
    start_from(settings.initial);
    surfaces_.keep_up(kernels(), 0);
    if (settings.eased_start) surfaces_.ease_start(kernels());
    accept_spare();
  }

  void advance(std::int64_t steps) override {
    while (steps > 0) {
      const std::int64_t depth = std::min({steps, std::int64_t{stepper_->depth()}, surfaces_.steps_unchanged(steps_)});
      stepper_->run(pass(static_cast<int>(depth)));
      accept_spare();
      steps -= depth;
      steps_ += depth;
      update_force();
      surfaces_.keep_up(kernels(), steps_);
    }
  }

  [[nodiscard]] std::int64_t steps() const override { return steps_; }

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
    const auto array = [&](int index) {
      return View<float>{reinterpret_cast<float*>(spare_.data()) + index * grid_.cells.count(), grid_.cells};
    };
    const stencil::Domain domain{stencil::Shape::of(grid_.cells),
                                 {edge_of(layout_, 0), edge_of(layout_, 1), edge_of(layout_, 2)}};
    const View<float> pressure = array(0), u = array(1), v = array(2), w = array(3), solid = array(4);
    blend_into(pressure.data, scales, 1);
    kernels().mark_solids(solid);
    if constexpr (d == 2) {
      stencil::derive_2d(device_, domain, scales.length, {u.data, v.data}, {w.data, array(5).data});
      return {{"pressure", {pressure}},
              {"velocity", {u, v}},
              {"vorticity", {w}},
              {"strain_rate", {array(5)}},
              {"solid", {solid}}};
    } else {
      stencil::derive_3d(device_, domain, scales.length, {u.data, v.data, w.data},
                         {array(5).data, array(6).data, array(7).data, array(8).data, array(9).data});
      return {{"pressure", {pressure}},    {"velocity", {u, v, w}},     {"vorticity", {array(5), array(6), array(7)}},
              {"q_criterion", {array(8)}}, {"strain_rate", {array(9)}}, {"solid", {solid}}};
    }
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
      accept_spare();
      update_force();
      surfaces_.refresh(kernels(), steps_);
    };
    return {named_state("flow.steps", cpu_device(1), &steps_, 1),
            surfaces_.state(),
            {"flow.populations", rows, row_bytes, save, load}};
  }

 private:
  /// Fills the spare copy a piece at a time, so that the host never holds a whole field.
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

  void update_force() { force_ = BodyForce<Lattice, T>(force_at_(surfaces_.time_at(steps_))); }

  void accept_spare() {
    kernels().wrap_halo();
    std::swap(current_, spare_);
  }

  Pass<Lattice, T> pass(int depth) {
    return {layout_,          links_.data(),      surfaces_.rules(),
            surfaces_.cuts(), tau_.data() + halo, force_,
            current_.data(),  spare_.data(),      depth};
  }
  Kernels<Lattice, T> kernels() { return {device_, pass(0), collision_}; }

  Device device_;
  Grid grid_;
  int collision_;
  std::function<Vec3(double)> force_at_;
  BodyForce<Lattice, T> force_;
  Layout<Lattice> layout_;
  Buffer<CellLinks> links_;
  StepperPtr<Lattice, T> stepper_;
  Surfaces<Lattice, T> surfaces_;
  Buffer<T> tau_, current_, spare_;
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

double memory_needed(Vec3 cells, std::string_view lattice, Precision precision) {
  const double value = precision == Precision::float32 ? sizeof(float) : sizeof(double);
  double bytes = 0;
  Lattices::visit(lattice, [&]<class Lattice>(Lattice) {
    constexpr int halo = Layout<Lattice>::halo, line = Layout<Lattice>::line;
    bytes = (std::ceil(cells.x / line) * line + 2 * halo) * (cells.y + 2 * halo) * cells.z *
            (2 * Lattice::q * value + sizeof(CellLinks));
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
    if (settings.precision == Precision::float64) {
      solver = std::make_unique<LatticeSolver<Lattice, double>>(device, voxels, settings, std::move(links));
    } else {
      solver = std::make_unique<LatticeSolver<Lattice, float>>(device, voxels, settings, std::move(links));
    }
  });
  return solver;
}

}  // namespace tailrace::flow
