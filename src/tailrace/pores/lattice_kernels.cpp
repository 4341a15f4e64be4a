#include "tailrace/compute/atomic.hpp"
#include "tailrace/compute/dispatch.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/step.hpp"

namespace tailrace::pores {
namespace {

using Velocities = LatticeView::Velocities;
constexpr int q = LatticeView::q;

template <bool Streams, bool Inertia>
struct StepOne : Step {
  KERNEL void operator()(Cell c) const {
    c.x += first;
    std::uint32_t slots[q];
    double f[q];
    UNROLLED
    for (int i = 0; i < q; ++i) {
      slots[i] = Streams && i > 0 ? lattice.sources[LatticeView::link(c.x, i)] : LatticeView::slot(c.x, i);
      f[i] = lattice.populations[slots[i]];
    }
    collision.relax<Inertia>(f);
    UNROLLED
    for (int i = 0; i < q; ++i) lattice.populations[slots[i]] = f[flow::opposite(i)];
  }
};

template <bool Inertia>
void step_on_gpu(const Device& device, const Step& step) {
  step.lattice.sources != nullptr ? for_each(device, {step.pores - step.first}, StepOne<true, Inertia>{step})
                                  : for_each(device, {step.pores - step.first}, StepOne<false, Inertia>{step});
}

void take(const Device& device, const Step& step) {
  if (!device.is_gpu()) return for_instructions(device, [&](auto set) { step_on_cpu<set>(device, step); });
  step.collision.flux_factor != 0 ? step_on_gpu<true>(device, step) : step_on_gpu<false>(device, step);
}

/// What fills the last group is walled in.
struct Connect {
  PoreView pores;
  int count, axis;
  bool squeezes;
  LatticeView lattice;
  std::uint32_t *sources, *mirrored;
  RankLinks::Link* to_ghosts;
  Counter* counts;  ///< of those two lists

  /// Whether a way through faces leads along a step.
  [[nodiscard]] KERNEL bool has_way(Cell c, Cell step) const {
    bool open = false;
    UNROLLED
    for (int a = 0; a < 3; ++a) open = open || (step[a] != 0 && pores.beside(c, unit(a, step[a])).pore >= 0);
    return open;
  }

  KERNEL void operator()(Cell each) const {
    const Cell c = each.x < count ? pores.cell(each.x) : Cell{};
    UNROLLED
    for (int i = 1; i < q; ++i) {
      const bool open = each.x < count && (squeezes || has_way(c, -Velocities::step(i)));
      const Neighbor from = open ? pores.beside(c, -Velocities::step(i)) : Neighbor{-1, c, false};
      const std::uint32_t own = LatticeView::slot(each.x, i);
      const int far = from.mirrored ? Velocities::mirrored(flow::opposite(i), 1 << axis) : flow::opposite(i);
      sources[LatticeView::link(each.x, i)] =
          from.pore < 0 || from.pore >= count ? own : LatticeView::slot(from.pore, far);
      if (from.pore >= count) to_ghosts[atomic_add(counts[1], 1)] = {each.x, i, from.pore - count, far};
      if (from.pore >= 0 && from.mirrored) mirrored[atomic_add(counts[0], 1)] = own;
    }
    lattice.add(each.x, {0, -0.5 * lattice.force});
  }
};

struct Negate {
  const std::uint32_t* slots;
  double* populations;

  KERNEL void operator()(Cell c) const { populations[slots[c.x]] *= -1; }
};

}  // namespace

Lattice::Lattice(const PoreSpace& space, Edges edges, const Physics& physics)
    : device_(space.device()),
      pores_((space.count() + LatticeView::group - 1) / LatticeView::group * LatticeView::group),
      physics_(physics) {
  const int axis = edges[0] == Edge::mirror ? 0 : edges[1] == Edge::mirror ? 1 : 2;
  populations_ = Buffer<double>(device_, std::size_t{q} * pores_);
  sources_ = Buffer<std::uint32_t>(device_, std::size_t{q - 1} * pores_);
  const std::int64_t ends =
      edges[axis] == Edge::mirror ? std::min<std::int64_t>(across(space.size(), axis).count(), pores_) : 0;
  Buffer<std::uint32_t> mirrored(device_, 10 * ends);
  Buffer<RankLinks::Link> to_ghosts(device_, std::size_t{5} * space.halo().ghosts());
  Buffer<Counter> counts(device_, 2);
  for_each(device_, {pores_},
           Connect{space.view(edges), space.count(), axis, physics.squeezes, view(), sources_.data(), mirrored.data(),
                   to_ghosts.data(), counts.data()});
  const std::vector<Counter> found = counts.download();
  mirrored_ = Buffer<std::uint32_t>(device_, found[0]);
  copy(device_, mirrored_.data(), mirrored.data(), mirrored_.size());
  std::vector<RankLinks::Link> links(found[1]);
  copy(device_, links.data(), to_ghosts.data(), links.size());
  between_ranks_ = RankLinks(space, pores_, std::move(links));
}

Collision Lattice::collision() const {
  const double odd_rate = 1 / (0.5 + physics_.magic_product / (3 * physics_.viscosity));
  return {1 / flow::relaxation_time(physics_.viscosity), odd_rate, odd_rate - physics_.drag * physics_.slowing(),
          physics_.flux_factor(), physics_.force};
}

void Lattice::step() {
  const auto take_pores = [&](int begin, int end) {
    if (begin < end) take(device_, {collision(), view(), end, begin});
  };
  take_pores(0, between_ranks_.inner_begin()), take_pores(between_ranks_.inner_end(), pores_);
  const std::unique_ptr<Transfer> transfer = between_ranks_.start(populations_.data());
  take_pores(between_ranks_.inner_begin(), between_ranks_.inner_end());
  between_ranks_.finish(*transfer, populations_.data());
  for_each(device_, {static_cast<int>(mirrored_.size())}, Negate{mirrored_.data(), populations_.data()});
  away_ = !away_;
}

}  // namespace tailrace::pores
