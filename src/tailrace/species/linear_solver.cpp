#include "tailrace/species/linear_solver.hpp"

#include <limits>

#include "tailrace/linalg/bicgstab.hpp"
#include "tailrace/species/passes.hpp"

namespace tailrace::species {

/// More pays only where the diagonal dominates well and the cells are ordered downstream.
constexpr double cautious_lumping = 0.5;

template <class Real>
class LinearSolver::Rounds {
 public:
  Rounds(Layout& layout, double lumping)
      : lumping_(lumping),
        layout_(layout),
        stride_(layout.stride),
        entries_(layout.device, stride_ * (layout.lower_links + layout.upper_links)),
        steps_(layout.device, 3 * stride_),
        factors_(layout.device, stride_) {
    // The vectors start at different places in a page, or they would all compete for the same sets of a cache.
    const std::size_t length = (stride_ * layout.stored() / 1024 + 1) * 1024 + 96;
    vectors_ = Buffer<Real>(layout.device, 8 * length);
    const auto vector = [&](int i) { return vectors_.data() + i * length; };
    k_ = {layout.pattern(),
          layout.stride,
          entries_.data(),
          entries_.data() + stride_ * layout.lower_links,
          vector(0),
          vector(1),
          vector(2),
          vector(3),
          vector(4),
          vector(5),
          vector(6),
          vector(7),
          steps_.data(),
          steps_.data() + stride_,
          steps_.data() + 2 * stride_};
  }

  /// One round. Returns whether every species that wanted it gained what a round in this precision should.
  bool improve(const Systems<Polyhedra>& systems, double* values, std::span<Residual> residuals,
               const std::function<bool()>& go_on) {
    values_ = values;
    std::vector<double> scales(stride_);
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      if (residuals[i].wants_more()) scales[i] = std::min(residuals[i].diagonal_size / residuals[i].value, 1e300);
    }
    copy(layout_.device, factors_.data(), scales.data(), stride_);
    const Factorize<Polyhedra, Real> factorize{
        systems, k_, values, factors_.data(), setbacks_ > 0 ? 0 : lumping_, 1.25 + 0.5 * std::min(setbacks_, 4)};
    const Totals start = pass(layout_, factorize, [&] { share(k_.r), share(k_.t), share(k_.v); });

    descents_.assign(residuals.size(), {.resting = true});
    int allowed = single || stationary_ ? 60 : std::numeric_limits<int>::max();
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      if (scales[i] == 0) continue;
      Residual& r = residuals[i];
      r.value = start(0, i);
      // The method sees the preconditioned residual in another norm, so it aims a little lower.
      const double goal =
          std::max(r.met() && r.products < 2 * r.least_iterations ? 0.1 : 0.4 * r.target() / r.value, reach);
      descents_[i] = {.goal = goal, .floor = std::max(0.01 * goal, reach), .stationary = stationary_};
      allowed = std::min(allowed, 2 * r.most_iterations - r.products);
    }
    scales_ = scales;
    const int products = linalg::bicgstab(*this, descents_, std::numeric_limits<Real>::epsilon(),
                                          [&](int done) { return done < allowed && go_on(); });

    const Totals end = pass(layout_, MeasureResidual<Polyhedra>{systems, values});
    bool good = true, stuck = false;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      Residual& r = residuals[i];
      const double before = r.value;
      r.value = end(MeasureResidual<Polyhedra>::residual, i), r.size = end(MeasureResidual<Polyhedra>::size, i);
      if (scales[i] == 0) continue;
      r.products += products;
      stuck = stuck || (!r.met() && descents_[i].reached > 0.9);
      good = good && (r.value <= 100 * r.target() || r.value < 1e-2 * before);
      // Close above the floor, a round that gains nothing shows that rounding allows no more.
      if (r.value > 0.5 * before && r.near_rounding() && descents_[i].done()) r.goal = std::max(r.goal, r.value);
    }
    // The same round would fail the same way, so a stationary one comes between, and the pivots get safer.
    stationary_ = stuck && !stationary_;
    setbacks_ += stationary_ ? 1 : 0;
    return good;
  }

  std::vector<linalg::Products> turn(std::span<const linalg::Steps> steps, bool first) {
    if (!first) send(steps);
    substitute(Turn<Real>{k_, first});
    return multiply(k_.p, k_.v);
  }

  std::vector<linalg::Products> stabilize(std::span<const linalg::Steps> steps) {
    send(steps);
    substitute(Halve<Real>{k_});
    return multiply(k_.r, k_.t);
  }

  /// A correction that has made things worse is dropped.
  void finish(std::span<const linalg::Steps> steps) {
    send(steps);
    std::vector<double> factors(stride_);
    for (std::size_t i = 0; i < descents_.size(); ++i)
      factors[i] = scales_[i] > 0 && descents_[i].reached < (stationary_ ? 100 : 1) ? 1 / scales_[i] : 0;
    copy(layout_.device, factors_.data(), factors.data(), stride_);
    substitute(Correct<Real>{k_, factors_.data(), values_});
    share(values_);
  }

 private:
  static constexpr bool single = std::is_same_v<Real, float>;
  /// The most that one round is asked to gain.
  static constexpr double reach = single ? 1e-6 : 1e-13;

  template <class T>
  void share(T* values) const {
    layout_.share(values, layout_.stride);
  }

  /// Runs a kernel that solves for w with one of the triangles.
  template <class Kernel>
  Totals substitute(const Kernel& kernel) {
    return pass(layout_, kernel, [&] { share(k_.w); });
  }

  void send(std::span<const linalg::Steps> steps) {
    std::vector<Real> all(3 * stride_);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      all[i] = static_cast<Real>(steps[i].alpha);
      all[stride_ + i] = static_cast<Real>(steps[i].omega);
      all[2 * stride_ + i] = static_cast<Real>(steps[i].beta);
    }
    copy(layout_.device, steps_.data(), all.data(), all.size());
  }

  std::vector<linalg::Products> multiply(const Real* u, Real* y) {
    const Totals sums = substitute(Multiply<Real>{k_, u, y});
    std::vector<linalg::Products> products(descents_.size());
    for (std::size_t i = 0; i < products.size(); ++i)
      products[i] = {sums(0, i), sums(1, i), sums(2, i), sums(3, i), sums(4, i)};
    return products;
  }

  double lumping_;
  int setbacks_ = 0;
  bool stationary_ = false;
  Layout& layout_;
  std::size_t stride_;
  Buffer<Real> entries_, vectors_, steps_;
  Buffer<double> factors_;
  Krylov<Real> k_{};
  double* values_ = nullptr;
  std::vector<double> scales_;
  std::vector<linalg::Descent> descents_;
};

LinearSolver::LinearSolver(Layout& layout, Precision precision) : layout_(layout) {
  if (precision == Precision::float32) {
    single_ =
        std::make_unique<Rounds<float>>(layout, layout.ordering == mesh::Ordering::downstream ? 0.9 : cautious_lumping);
  } else {
    double_ = std::make_unique<Rounds<double>>(layout, cautious_lumping);
  }
}

LinearSolver::~LinearSolver() = default;

void LinearSolver::solve(const Systems<Polyhedra>& systems, double* values, std::span<Residual> residuals,
                         const std::function<bool()>& go_on) {
  layout_.share(values, layout_.stride);
  while (std::ranges::any_of(residuals, &Residual::wants_more) && go_on()) {
    if (double_) {
      double_->improve(systems, values, residuals, go_on);
    } else if (!single_->improve(systems, values, residuals, go_on) &&
               std::ranges::any_of(residuals, &Residual::wants_more)) {
      single_.reset();
      double_ = std::make_unique<Rounds<double>>(layout_, cautious_lumping);
    }
  }
}

}  // namespace tailrace::species
