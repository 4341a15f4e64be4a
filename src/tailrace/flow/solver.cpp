#include "tailrace/flow/solver.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/kernels.hpp"
#include "tailrace/flow/stepper.hpp"
#include "tailrace/stencil/curl.hpp"

namespace tailrace::flow {
namespace {

template <class T>
std::unique_ptr<Stepper<T>> make_stepper(const Device& device, std::string_view collision, const Links& links) {
  if constexpr (built_with_cuda) {
    if (device.is_gpu()) return make_cuda_stepper<T>(device, collision, links);
  }
  return make_cpu_stepper<T>(device, collision, links);
}

template <class T>
std::vector<LinkRule<T>> rounded(const std::vector<LinkRule<double>>& rules) {
  std::vector<LinkRule<T>> out;
  out.reserve(rules.size());
  for (const LinkRule<double>& r : rules) out.push_back({T(r.inward), T(r.lagging), T(r.absorbed), T(r.source)});
  return out;
}

/// How fields continue beyond the sides of an axis.
stencil::Edge edge_of(const Layout& layout, std::size_t axis) {
  if (layout.periodic[axis]) return stencil::Edge::wrap;
  return layout.slip[2 * axis] && layout.slip[2 * axis + 1] ? stencil::Edge::reflect : stencil::Edge::clamp;
}

template <class T>
std::vector<T> relaxation_times(const Layout& layout, const Settings& settings) {
  std::vector<T> tau(layout.pitch());
  for (int i = 0; i < layout.pitch(); ++i) {
    const int x = stencil::resolve(i - Layout::halo, layout.cells.x, edge_of(layout, 0));
    tau[i] = static_cast<T>(relaxation_time(settings.viscosity(x + 0.5)));
  }
  return tau;
}

template <class T>
class LatticeSolver final : public Solver {
 public:
  LatticeSolver(const Device& device, const geometry::Voxels& voxels, const Settings& settings)
      : device_(device), collision_(settings.collision), bodies_(voxels.bodies()) {
    // The host's copy of the links is gone before the populations are allocated.
    adopt(find_links(voxels, settings.sides));
    tau_ = Buffer<T>(device, relaxation_times<T>(layout_, settings));
    current_ = Buffer<T>(device, D2Q9::q * layout_.stored_cells());
    spare_ = Buffer<T>(device, current_.size());
    start_from(settings.initial);
  }

  void advance(std::int64_t steps) override {
    while (steps > 0) {
      const int depth = static_cast<int>(std::min<std::int64_t>(steps, stepper_->depth()));
      stepper_->run(pass(depth));
      accept_spare();
      steps -= depth;
    }
  }

  Exchanges exchanges() override {
    kernels().measure_contacts(collision_, {device_contacts_.data(), {static_cast<int>(contacts_.size())}},
                               measured_.data());
    const std::vector<Exchange> measured = measured_.download();
    std::vector<Exchange> totals(side::count + bodies_);
    std::vector<double> cells(totals.size());
    for (std::size_t i = 0; i < measured.size(); ++i) {
      Exchange& total = totals[contacts_[i].surface];
      total.force = total.force + measured[i].force;
      total.outflow += measured[i].outflow;
      total.excess_density += measured[i].excess_density;
      ++cells[contacts_[i].surface];
    }
    for (std::size_t s = 0; s < totals.size(); ++s) totals[s].excess_density /= std::max(cells[s], 1.0);
    return {{totals[0], totals[1], totals[2], totals[3]}, {totals.begin() + side::count, totals.end()}};
  }

  std::vector<State> states(std::span<const Cell> cells) override {
    // Probes ask for the same number of cells at every sample, and allocating on a GPU is slow.
    if (asked_.size() != cells.size()) {
      asked_ = Buffer<Cell>(device_, cells.size());
      answers_ = Buffer<State>(device_, cells.size());
    }
    copy(device_, asked_.data(), cells.data(), cells.size());
    kernels().read_states({asked_.data(), {static_cast<int>(cells.size())}}, answers_.data());
    return answers_.download();
  }

  std::optional<Vec2> find_divergence(int row_stride) override {
    const Cluster diverged = kernels().find_diverged(row_stride);
    if (diverged.count == 0) return std::nullopt;
    return diverged.position / diverged.count;
  }

  Fields fields(const Scales& scales) override {
    const auto plane = [&](int index) {
      return View<float>{reinterpret_cast<float*>(spare_.data()) + index * layout_.cells.count(), layout_.cells};
    };
    const FieldOutputs out{plane(0), plane(1), plane(2), plane(3)};
    const View<float> vorticity = plane(4);
    kernels().write_fields(scales, out);
    stencil::curl(device_, out.velocity_x, out.velocity_y, scales.length, {edge_of(layout_, 0), edge_of(layout_, 1)},
                  vorticity);
    return {out.pressure, out.velocity_x, out.velocity_y, vorticity, out.solid};
  }

  std::vector<Populations<D2Q9, double>> populations() override {
    const std::vector<T> stored = current_.download();
    std::vector<Populations<D2Q9, double>> all(layout_.cells.count());
    for (std::int64_t index = 0; index < layout_.cells.count(); ++index) {
      std::ranges::copy(layout_.read(stored.data(), layout_.cells.cell(index)).values, all[index].values);
    }
    return all;
  }

 private:
  void adopt(Links links) {
    layout_ = links.layout;
    links_ = Buffer<CellLinks>(device_, links.cells);
    rules_ = Buffer<LinkRule<T>>(device_, rounded<T>(links.rules));
    device_contacts_ = Buffer<Contact>(device_, links.contacts);
    measured_ = Buffer<Exchange>(device_, links.contacts.size());
    stepper_ = make_stepper<T>(device_, collision_, links);
    contacts_ = std::move(links.contacts);
  }

  /// A band of rows at a time, so that the host never holds a whole field.
  void start_from(const std::function<State(Vec2)>& initial) {
    const Extent n = layout_.cells;
    const int band = std::clamp((1 << 18) / n.x, 1, n.y);
    std::vector<State> states(Extent{n.x, band}.count());
    Buffer<State> on_device(device_, states.size());
    for (int first = 0; first < n.y; first += band) {
      const Extent size{n.x, std::min(band, n.y - first)};
#pragma omp parallel for num_threads(device_.threads) collapse(2) if (size.count() > 1 << 14)
      for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) states[size.index({x, y})] = initial({x + 0.5, first + y + 0.5});
      }
      copy(device_, on_device.data(), states.data(), size.count());
      kernels().set_equilibrium({on_device.data(), size}, first);
    }
    accept_spare();
  }

  void accept_spare() {
    kernels().wrap_halo();
    std::swap(current_, spare_);
  }

  Pass<T> pass(int depth) {
    return {layout_, links_.data(), rules_.data(), tau_.data() + Layout::halo, current_.data(), spare_.data(), depth};
  }
  Kernels<T> kernels() { return {device_, pass(0)}; }

  Device device_;
  std::string collision_;
  int bodies_;
  Layout layout_;
  Buffer<CellLinks> links_;
  Buffer<LinkRule<T>> rules_;
  Buffer<T> tau_, current_, spare_;
  std::unique_ptr<Stepper<T>> stepper_;
  std::vector<Contact> contacts_;
  Buffer<Contact> device_contacts_;
  Buffer<Exchange> measured_;
  Buffer<Cell> asked_;
  Buffer<State> answers_;
};

}  // namespace

std::vector<std::string_view> collision_names() { return Collisions::names(); }

double memory_needed(Vec2 cells, Precision precision) {
  const double value = precision == Precision::float32 ? sizeof(float) : sizeof(double);
  return (cells.x + 3 * Layout::halo) * (cells.y + 2 * Layout::halo) * (2 * D2Q9::q * value + sizeof(CellLinks));
}

std::unique_ptr<Solver> make_solver(const Device& device, const geometry::Voxels& voxels, const Settings& settings) {
  if (!Collisions::visit(settings.collision, [](auto) {})) {
    throw std::invalid_argument("there is no collision named " + settings.collision);
  }
  if (settings.precision == Precision::float64)
    return std::make_unique<LatticeSolver<double>>(device, voxels, settings);
  return std::make_unique<LatticeSolver<float>>(device, voxels, settings);
}

}  // namespace tailrace::flow
