// The tuned drivers of the time step. docs/performance.md explains them.
#pragma once

#include <memory>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow {

template <class Lattice, class T>
class Stepper {
 public:
  virtual ~Stepper() = default;
  /// How deep the next pass should be, if it may make `most` steps. Every depth gives the same bits.
  [[nodiscard]] virtual int depth(int most) const = 0;
  virtual void run(const Pass<Lattice, T>& pass) = 0;
};

template <class Lattice, class T>
using StepperPtr = std::unique_ptr<Stepper<Lattice, T>>;

// `collision` is a place in Collisions. The CUDA steppers exist only where built_with_cuda is true.
template <class T>
StepperPtr<D2Q9, T> make_cpu_stepper2d(const Device& device, int collision, const Links<D2Q9>& links);
template <class T>
StepperPtr<D2Q9, T> make_cuda_stepper2d(const Device& device, int collision, const Links<D2Q9>& links);
template <class T, class Lattice>
StepperPtr<Lattice, T> make_cpu_stepper3d(const Device& device, int collision, const Links<Lattice>& links);
template <class T, class Lattice>
StepperPtr<Lattice, T> make_cuda_stepper3d(const Device& device, int collision, const Links<Lattice>& links,
                                           bool two_copies);

template <class T, class Lattice>
StepperPtr<Lattice, T> make_stepper(const Device& device, int collision, const Links<Lattice>& links,
                                    [[maybe_unused]] bool two_copies) {
  if constexpr (Lattice::dimensions == 2) {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return make_cuda_stepper2d<T>(device, collision, links);
    }
    return make_cpu_stepper2d<T>(device, collision, links);
  } else {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return make_cuda_stepper3d<T>(device, collision, links, two_copies);
    }
    return make_cpu_stepper3d<T>(device, collision, links);
  }
}

}  // namespace tailrace::flow
