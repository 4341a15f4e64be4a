#pragma once

#include <cmath>
#include <concepts>

namespace tailrace::linalg {

/// A symmetric, positive (semi)definite A with a preconditioner M of the same kind. The system owns the vectors, so it
/// chooses their layout, precision and device, and each of its steps can be one pass over memory.
template <class System>
concept SymmetricSystem = requires(System system, double alpha, double beta) {
  { system.precondition() } -> std::same_as<double>;          // z = M⁻¹ r; returns r·z
  { system.advance_and_turn(alpha, beta) };                   // x += α p, and then p = z + β p
  { system.apply() } -> std::same_as<double>;                 // q = A p; returns p·q
  { system.update_residual(alpha) } -> std::same_as<double>;  // r −= α q; returns its size
};

/// Preconditioned conjugate gradients (Hestenes & Stiefel 1952), from the system's x and its residual r.
/// After each iteration `go_on` is given the residual's size. It also ends where rounding leaves no way down.
template <SymmetricSystem System, class GoOn>
void conjugate_gradients(System& system, GoOn go_on) {
  double alpha = 0, earlier_rho = 0;
  do {
    const double rho = system.precondition();
    if (rho <= 0 || !std::isfinite(rho)) break;
    system.advance_and_turn(alpha, earlier_rho > 0 ? rho / earlier_rho : 0);
    const double curvature = system.apply();
    if (curvature <= 0 || !std::isfinite(curvature)) return;
    alpha = rho / curvature;
    earlier_rho = rho;
  } while (go_on(system.update_residual(alpha)));
  system.advance_and_turn(alpha, 0);
}

}  // namespace tailrace::linalg
