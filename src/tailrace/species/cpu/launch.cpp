#include "tailrace/species/launch.hpp"

#include "tailrace/compute/sweep_cpu.hpp"

namespace tailrace::species {
namespace {

struct Start {
  const Sweep& sweep;

  template <class Kernel>
  void operator()(const Kernel& kernel) const {
    cpu::sweep(sweep, kernel);
  }
};

}  // namespace

template <>
void launch_on_cpu<native_instructions>(const Sweep& sweep, int index, const void* kernel) {
  AllKernels::visit(index, kernel, Start{sweep});
}

}  // namespace tailrace::species
