// Equations for one medium and precision. For files under KERNELS in CMake.
#pragma once

#include "tailrace/poisson/assembly.hpp"
#include "tailrace/poisson/box_levels.hpp"
#include "tailrace/poisson/equations.hpp"
#include "tailrace/poisson/graph_levels.hpp"

namespace tailrace::poisson {

/// u, r and A p are in double precision. The preconditioner is in `Real`, and so is p: any direction will do, as long
/// as u and r follow it exactly. With float, an iteration moves about 85 bytes a cell on the finest level.
template <class Medium, int D, class Real>
class BoardEquations final : public Equations {
 public:
  BoardEquations(const Device& device, const Problem& problem, const Survey& survey)
      : level_(device, Axes(problem)),
        assembly_(level_, problem, survey),
        b_(assembly_.template load<D>(problem, survey)) {
    if constexpr (Medium::stores) {
      coarse_ = graph_levels(level_);
    } else {
      coarse_ = std::make_unique<BoxLevels<D, Real>>(level_);
    }
    floating_ = coarse_->remove_means(b_.data(), {Mean::of_amounts, 0, 1e-6 * assembly_.largest_inflow()});
    floating_.net *= assembly_.amount_unit();
  }

  [[nodiscard]] Floating floating() const override { return floating_; }

  [[nodiscard]] Sums source_squares() const override {
    const auto of = [&](int color) {
      return level_.measure(Residual<Medium, D, Zeros>{{exact(color)}, b_[color].data(), {}, {}, nullptr});
    };
    return of(red) + of(black);
  }

  void prepare(bool for_gradients) override {
    u_ = level_.template make_colors<double>();
    spare_ = level_.template make_colors<double>();
    if (!for_gradients) return;
    p_ = level_.template make_color<Real>();
    z_[black] = level_.template make_color<Real>();
    if constexpr (!std::is_same_v<Real, double>) z_[red] = level_.template make_color<Real>();
    for (const int color : {red, black}) {
      if (!borrows(color)) rounded_[color] = level_.template make_color<Real>();
    }
  }

  [[nodiscard]] Sums residual() override {
    const auto of = [&](int color) {
      return level_.measure(Residual<Medium, D, const double*>{
          {exact(color)}, b_[color].data(), u_[color].data(), u_[1 - color].data(), spare_[color].data()});
    };
    return of(red) + of(black);
  }

  void relax(int color) override {
    level_.wrap(1 - color, u_[1 - color].data());
    level_.sweep_and_wrap(relaxation(color, u_[color].data()), color, u_[color].data());
  }

  void relax_together(double share) override {
    for (const int color : {red, black}) level_.sweep(relaxation(color, spare_[color].data()));
    for (const int color : {red, black}) {
      if (share == 1) {
        std::swap(u_[color], spare_[color]);
      } else {
        level_.sweep(Approach{{level_.board, color}, share, spare_[color].data(), u_[color].data()});
      }
      level_.wrap(color, u_[color].data());
    }
  }

  void start(double norm) override {
    // What rounding leaves in the red cells is dropped, so the rest no longer cancels.
    if (floating_.regions > 0) coarse_->remove_means(spare_.data(), {Mean::of_black_amounts});
    unit_ = norm;
    static_cast<void>(update_residual(1 / norm, 0));
  }

  [[nodiscard]] double precondition() override {
    level_.wrap(black, z_[black].data());
    Pair<Real*> z = z_.data();
    if constexpr (std::is_same_v<Real, double>) z[red] = u_[red].data();
    const Smoother<Medium, D, Real, Zeros> smoother{level_, {}, rounded(black), z, rounded(red)};
    smoother.around(smoothing_sweeps, [&](Real* defect, Real* x) { coarse_->correct(defect, x); });
    return smoother.relax_black_and_measure();
  }

  void advance_and_turn(double alpha, double beta) override {
    level_.sweep(AdvanceAndTurn<Real>{
        {level_.board, black}, alpha * unit_, static_cast<Real>(beta), z_[black].data(), p_.data(), u_[black].data()});
  }

  [[nodiscard]] double apply() override {
    level_.wrap(black, p_.data());
    level_.sweep_and_wrap(Relax<Medium, D, double, Zeros, const Real*>{{exact(red)}, {}, p_.data(), u_[red].data()},
                          red, u_[red].data());
    return level_.measure(Apply<Medium, D, Real>{{exact(black)}, p_.data(), u_[red].data(), q()}).first;
  }

  [[nodiscard]] Sums update_residual(double alpha) override {
    const Sums sums = update_residual(1, alpha);
    return {sums.first * unit_ * unit_, sums.second * unit_ * unit_};
  }

  [[nodiscard]] Buffer<double> finish(PerSide<double>& inflow) override {
    spare_ = {}, p_ = {}, z_ = {}, rounded_ = {};
    if (floating_.regions > 0) coarse_->remove_means(u_.data(), {Mean::of_levels, assembly_.reference()});
    for (const int color : {red, black}) level_.wrap(color, u_[color].data());
    return assembly_.unload(b_.data(), u_.data(), inflow);
  }

 private:
  [[nodiscard]] Links<Medium, D, double> exact(int color) const { return level_.template links<D, double>(color); }
  [[nodiscard]] double* q() { return spare_[red].data(); }
  [[nodiscard]] double* r() { return spare_[black].data(); }

  /// In double precision r is its own copy. q can lend its array too, unless the ghosts there must be zero.
  static constexpr bool borrows(int color) {
    return std::is_same_v<Real, double> && (color == black || Medium::stores);
  }

  /// The preconditioner's copy of r, which is black, or the room for its red defects.
  [[nodiscard]] Real* rounded(int color) {
    if constexpr (std::is_same_v<Real, double>) return (borrows(color) ? spare_ : rounded_)[color].data();
    return rounded_[color].data();
  }

  [[nodiscard]] Relax<Medium, D, double, const double*, const double*> relaxation(int color, double* values) const {
    return {{exact(color)}, b_[color].data(), u_[1 - color].data(), values};
  }

  [[nodiscard]] Sums update_residual(double keep, double alpha) {
    return level_.measure(UpdateResidual<Medium, D, Real>{
        {level_.template links<D, Real>(black)}, keep, alpha, q(), r(), rounded(black), z_[black].data()});
  }

  Level<Medium> level_;
  Assembly<Medium> assembly_;
  Colors<double> b_, spare_;
  Colors<double> u_;  ///< from `start` to the next relax(red), the red array holds those values of p or z instead
  Buffer<Real> p_;
  Colors<Real> z_, rounded_;
  std::unique_ptr<CoarseLevels<Real>> coarse_;
  Floating floating_;
  double unit_ = 1;
};

template <class Medium, class Real>
std::unique_ptr<Equations> board_equations(const Device& device, const Problem& problem, const Survey& survey) {
  if (Axes(problem).flat()) return std::make_unique<BoardEquations<Medium, 2, Real>>(device, problem, survey);
  return std::make_unique<BoardEquations<Medium, 3, Real>>(device, problem, survey);
}

}  // namespace tailrace::poisson
