// Applies a rule (see rule.hpp) to every cell of one or more arrays. For files under KERNELS in CMake.
// The arrays lie on the device and have the domain's shape, and no output overlaps another array.
#pragma once

#include "tailrace/compute/launch.hpp"
#include "tailrace/stencil/cpu/rule_row.hpp"
#include "tailrace/stencil/repeat.hpp"

#ifdef __CUDACC__
#include "tailrace/stencil/cuda/one_step.cuh"
#include "tailrace/stencil/cuda/several_steps.cuh"
#endif

namespace tailrace::stencil {

/// out = rule(in...).
template <class Rule, class T, std::size_t Inputs, std::size_t Outputs>
void apply(const Device& device, const Rule& rule, const Domain& domain, std::array<const T*, Inputs> in,
           std::array<T*, Outputs> out) {
  domain.check();
  const int steps = domain.seams != nullptr ? domain.seams->depth(1, Rule::reach) : 1;
  make_pass(device, Pass<T, Inputs, Outputs>{domain, in, out, steps}, Rule::reach, [&](const auto& pass) {
#ifdef __CUDACC__
    if (device.is_gpu()) return cuda::one_step(device, rule, pass);
#endif
    cpu::run(device, rule, pass);
  });
}

/// The same bits as `steps` calls of `apply`, with several steps to each pass over memory. The outputs of a step
/// replace the first inputs, and any others stay. `spare` may give room for a copy of the outputs; else that is
/// allocated.
template <class Rule, class T, std::size_t Inputs, std::size_t Outputs>
void iterate(const Device& device, const Rule& rule, const Domain& domain, int steps, std::array<const T*, Inputs> in,
             std::array<T*, Outputs> out, std::type_identity_t<T>* spare = nullptr) {
  domain.check();
  const Pass<T, Inputs, Outputs> all{domain, in, out, steps};
#ifdef __CUDACC__
  if (device.is_gpu()) {
    return repeat(device, all, Rule::reach, cuda::depth<Rule, T, Inputs>(domain), spare, [&](const auto& pass) {
      pass.steps == 1 ? cuda::one_step(device, rule, pass) : cuda::several_steps(device, rule, pass);
    });
  }
#endif
  repeat(device, all, Rule::reach, cpu::depth(domain.shape, Rule::reach), spare,
         [&](const auto& pass) { cpu::run(device, rule, pass); });
}

template <class Rule, class T>
void apply(const Device& device, const Rule& rule, const Domain& domain, const T* in, T* out) {
  apply(device, rule, domain, std::array{in}, std::array{out});
}

template <class Rule, class T>
void iterate(const Device& device, const Rule& rule, const Domain& domain, int steps, const T* in, T* out) {
  iterate(device, rule, domain, steps, std::array{in}, std::array{out});
}

}  // namespace tailrace::stencil
