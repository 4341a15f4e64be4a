// The tuned drivers that make several steps per pass over memory. docs/performance.md explains them.
#pragma once

#include <memory>
#include <string_view>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow {

template <class T>
class Stepper {
 public:
  virtual ~Stepper() = default;
  /// The deepest pass, which is also the fastest. Every depth gives the same bits.
  [[nodiscard]] virtual int depth() const = 0;
  virtual void run(const Pass<T>& pass) = 0;
};

/// `collision` is a name from Collisions.
template <class T>
std::unique_ptr<Stepper<T>> make_cpu_stepper(const Device& device, std::string_view collision, const Links& links);

/// Exists only where built_with_cuda is true.
template <class T>
std::unique_ptr<Stepper<T>> make_cuda_stepper(const Device& device, std::string_view collision, const Links& links);

}  // namespace tailrace::flow
