#pragma once

#include <memory>
#include <vector>

#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

/// The links of a Lattice that lead to other ranks. Each has a slot at either end, and a step ends with swapping them.
class RankLinks {
 public:
  struct Link {
    int pore, direction;
    int ghost, far_direction;
  };

  RankLinks() = default;
  /// All ranks call it. The lattice has `padded` pores.
  RankLinks(const PoreSpace& space, int padded, std::vector<Link> links);

  /// Whole groups of pores that have no such link.
  [[nodiscard]] int inner_begin() const { return inner_begin_; }
  [[nodiscard]] int inner_end() const { return inner_end_; }

  /// Once the other pores have made their step.
  [[nodiscard]] std::unique_ptr<Transfer> start(const double* populations) {
    return halo_.start(populations, arrived_.data());
  }
  void finish(Transfer& transfer, double* populations) const;

 private:
  Device device_;
  int inner_begin_ = 0, inner_end_ = 0;
  Halo halo_;
  Buffer<std::uint32_t> slots_;
  Buffer<double> arrived_;
};

}  // namespace tailrace::pores
