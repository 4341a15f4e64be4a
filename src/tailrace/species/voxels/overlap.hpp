// Runs a kernel that reads neighbours, while their values are on the way. For files under KERNELS in CMake.
#pragma once

#include "tailrace/compute/launch.hpp"
#include "tailrace/species/voxels/fringe.hpp"

namespace tailrace::species {

template <class Kernel>
struct InTheInterior {
  Kernel kernel;
  const std::uint8_t* marks;

  KERNEL void operator()(Cell c) const {
    if (marks == nullptr || marks[c.x] == 0) kernel(c, NoGhosts{});
  }
};

template <class Kernel>
struct AtTheCuts {
  Kernel kernel;
  Fringe::View fringe;

  KERNEL void operator()(Cell c) const { kernel(Cell{fringe.cells[c.x]}, fringe.ghosts); }
};

/// Calls `kernel(cell, ghosts)` for each own cell, with the ghosts of `kernel.family`. All ranks call it.
template <class Kernel>
void for_each_with_ghosts(const Device& device, Fringe& fringe, const Kernel& kernel) {
  const Fringe::View view = fringe.view(kernel.family);
  const std::unique_ptr<Transfer> transfer = fringe.start(kernel.family);
  for_each(device, {kernel.family.faces.cells}, InTheInterior<Kernel>{kernel, view.marks});
  transfer->finish();
  for_each(device, {view.count}, AtTheCuts<Kernel>{kernel, view});
}

}  // namespace tailrace::species
