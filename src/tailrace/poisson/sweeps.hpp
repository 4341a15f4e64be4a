// Row kernels over the cells of one colour. The traffic counts values per cell of that colour, without the medium.
#pragma once

#include "tailrace/compute/sums.hpp"
#include "tailrace/poisson/links.hpp"

namespace tailrace::poisson {

/// Stands for an array of zeros, and costs nothing.
struct Zeros {
  KERNEL constexpr float operator[](std::int64_t /*at*/) const { return -0.0F; }
};

template <class Medium, int D, class T>
struct OverLinks {
  using Shared = typename Links<Medium, D, T>::Shared;
  Links<Medium, D, T> links;
  [[nodiscard]] KERNEL Shared row(int y, int z) const { return links.row(y, z); }
};

/// x = (b + Σ w x_neighbour) / Σ w. Moves 3 values, less those that are Zeros. If `Measured`, it sums b x.
template <class Medium, int D, class T, class Source, class Neighbors, bool Measured = false>
struct Relax : OverLinks<Medium, D, T> {
  Source b;
  Neighbors neighbors;
  T* x;

  struct Result {
    T x, b;
  };
  template <class Shared>
  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    const Weights<T, D> w = this->links.weights(r, i);
    T sum = b[r.at + i];
    if constexpr (!std::is_same_v<Neighbors, Zeros>) sum += this->links.weighted_sum(w, neighbors, r, i);
    return {over_diagonal(sum, w.sum()), b[r.at + i]};
  }
  [[nodiscard]] KERNEL auto write(const Row& r, int i, Result result) const {
    x[r.at + i] = result.x;
    if constexpr (Measured) return Sums{static_cast<double>(result.x) * result.b};
  }
};

/// out = b − Σ w (x − x_neighbour). Moves 4 values, less those that are Zeros.
template <class Medium, int D, class T, class Source>
struct Defect : OverLinks<Medium, D, T> {
  Source b;
  const T *x, *neighbors;
  T* out;

  template <class Shared>
  [[nodiscard]] KERNEL T read(const Shared& r, int i) const {
    return b[r.at + i] - this->links.outflow(this->links.weights(r, i), x[r.at + i], neighbors, r, i);
  }
  KERNEL void write(const Row& r, int i, T value) const { out[r.at + i] = value; }
};

/// The squares of a residual: as it is, and over k.
KERNEL Sums squares(double residual, double resistivity) {
  return {residual * residual, (residual * resistivity) * (residual * resistivity)};
}

/// The same in the free cells alone, as b holds the values of the fixed ones. It sums the squares.
template <class Medium, int D, class Solution>
struct Residual : OverLinks<Medium, D, double> {
  const double* b;
  Solution u, neighbors;
  double* out;

  struct Result {
    double residual, resistivity;
  };
  template <class Shared>
  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    const Weights<double, D> w = this->links.weights(r, i);
    double residual = b[r.at + i];
    if constexpr (!std::is_same_v<Solution, Zeros>) residual -= this->links.outflow(w, u[r.at + i], neighbors, r, i);
    return {w.sum() > 0 ? residual : 0, this->links.resistivity(r.at + i)};
  }
  [[nodiscard]] KERNEL Sums write(const Row& r, int i, Result result) const {
    if constexpr (!std::is_same_v<Solution, Zeros>) out[r.at + i] = result.residual;
    return squares(result.residual, result.resistivity);
  }
};

/// q = Σ w (p − p_neighbour), summing p q. Moves 3 values.
template <class Medium, int D, class Real>
struct Apply : OverLinks<Medium, D, double> {
  const Real* p;
  const double* neighbors;
  double* q;

  struct Result {
    double p, q;
  };
  template <class Shared>
  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    const double own = p[r.at + i];
    return {own, this->links.outflow(this->links.weights(r, i), own, neighbors, r, i)};
  }
  [[nodiscard]] KERNEL Sums write(const Row& r, int i, Result result) const {
    q[r.at + i] = result.q;
    return {result.p * result.q};
  }
};

/// r = keep r − α q, summing its squares. It also starts the preconditioner: b = r and z = b / Σ w. Moves 5 values.
template <class Medium, int D, class Real>
struct UpdateResidual : OverLinks<Medium, D, Real> {
  double keep, alpha;
  const double* q;
  double* residual;
  Real *b, *z;

  struct Result {
    double residual, resistivity;
    Real z;
  };
  template <class Shared>
  [[nodiscard]] KERNEL Result read(const Shared& r, int i) const {
    const double value = keep * residual[r.at + i] - alpha * q[r.at + i];
    return {value, this->links.resistivity(r.at + i),
            over_diagonal(static_cast<Real>(value), this->links.weights(r, i).sum())};
  }
  [[nodiscard]] KERNEL Sums write(const Row& r, int i, Result result) const {
    residual[r.at + i] = result.residual;
    if constexpr (!std::is_same_v<Real, double>) b[r.at + i] = static_cast<Real>(result.residual);
    z[r.at + i] = result.z;
    return squares(result.residual, result.resistivity);
  }
};

struct OverCells {
  Board board;
  int color;
  [[nodiscard]] KERNEL Row row(int y, int z) const { return board.row(color, y, z); }
};

/// u += α p, and p = z + β p. Moves 5 values.
template <class Real>
struct AdvanceAndTurn : OverCells {
  double alpha;
  Real beta;
  const Real* z;
  Real* p;
  double* u;

  struct Result {
    double u;
    Real p;
  };
  [[nodiscard]] KERNEL Result read(const Row& r, int i) const {
    return {u[r.at + i] + alpha * p[r.at + i], z[r.at + i] + beta * p[r.at + i]};
  }
  KERNEL void write(const Row& r, int i, Result result) const { u[r.at + i] = result.u, p[r.at + i] = result.p; }
};

/// u += share (target − u). Moves 3 values.
struct Approach : OverCells {
  double share;
  const double* target;
  double* u;

  [[nodiscard]] KERNEL double read(const Row& r, int i) const {
    return u[r.at + i] + share * (target[r.at + i] - u[r.at + i]);
  }
  KERNEL void write(const Row& r, int i, double value) const { u[r.at + i] = value; }
};

}  // namespace tailrace::poisson
