// A lattice over some layers of the grid, or all of them, with what it takes to step it.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/field_window.hpp"
#include "tailrace/flow/link_store.hpp"
#include "tailrace/flow/stepper.hpp"
#include "tailrace/flow/store.hpp"
#include "tailrace/flow/surfaces.hpp"

namespace tailrace::flow {

/// Where it ends inside the grid, each step spoils one more of its layers.
template <class Lattice, class T>
class Part {
  static constexpr int halo = Layout<Lattice>::halo;

 public:
  /// It empties `links`. Its sums are over the ranks of `device`.
  Part(const Device& device, const geometry::Voxels& voxels, const Settings& settings, Links<Lattice>& links)
      : device_(device),
        collision_(Collisions::index(settings.collision)),
        force_at_(settings.force),
        axis_(voxels.slabs().axis()),
        origin_(links.origin),
        layout_(links.layout),
        links_(device, links.cells, Lattice::dimensions),
        room_(device, as_vector(layout_.cells), layout_.periodic[2], sizeof(T), settings.slab_cells),
        // The kernel for two copies makes long passes, which no halo is deep enough for.
        stepper_(make_stepper<T>(device, collision_, links,
                                 room_.shift == layout_.cells.z && !voxels.slabs().ranks().several())),
        surfaces_(device, links, voxels, settings.force_varies) {
    links = {};  // the host's copy is gone before the populations are allocated
    std::vector<Real<T>> tau(layout_.pitch());
    for (int i = 0; i < layout_.pitch(); ++i) {
      const int x = stencil::resolve(i - halo, layout_.cells.x, edge_of(layout_, 0));
      tau[i] = static_cast<Real<T>>(relaxation_time(settings.viscosity(voxels.grid().center({x}).x)));
    }
    tau_ = Buffer<Real<T>>(device, tau);
    store_ = Store<T>(device, layout_.cells.z, layout_.layer_values(), room_);
    keep_up(0);
  }

  [[nodiscard]] const Layout<Lattice>& layout() const { return layout_; }
  [[nodiscard]] Surfaces<Lattice, T>& surfaces() { return surfaces_; }
  [[nodiscard]] Kernels<Lattice, T> kernels() { return {device_, pass(0), collision_, origin_}; }
  [[nodiscard]] std::span<T> spare() { return store_.spare(); }

  /// Some layers, which are one stretch of memory unless the part is periodic across them.
  [[nodiscard]] std::span<T> populations(Band band) {
    const std::int64_t size = axis_ == 2 ? layout_.layer_values() : layout_.row_values();
    return {store_.present().first + (band.first + halo) * size, static_cast<std::size_t>(band.count * size)};
  }

  /// Under the present rules and force.
  void advance(int steps) {
    while (steps > 0) {
      const int depth = stepper_->depth(steps);
      stepper_->run(pass(depth));
      store_.accept_next();
      kernels().wrap_halo();
      steps -= depth;
    }
  }

  void set_force(std::int64_t step) { force_ = BodyForce<Lattice, Real<T>>(force_at_(surfaces_.time_at(step))); }
  /// Brings the force and the rules that follow the time to `step`: from the pass before, or from any time.
  void keep_up(std::int64_t step) {
    set_force(step);
    surfaces_.keep_up(kernels(), step);
  }
  void jump_to(std::int64_t step) {
    set_force(step);
    surfaces_.refresh(kernels(), step);
  }

 private:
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

  Device device_;
  int collision_;
  std::function<Vec3(double)> force_at_;
  BodyForce<Lattice, Real<T>> force_;
  int axis_;
  Cell origin_;
  Layout<Lattice> layout_;
  LinkStore links_;
  Headroom room_;
  StepperPtr<Lattice, T> stepper_;
  Surfaces<Lattice, T> surfaces_;
  Buffer<Real<T>> tau_;
  Store<T> store_;
};

}  // namespace tailrace::flow
