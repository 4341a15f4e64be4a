// Stencils on arrays of which each rank holds a slab.
//
// A pass goes over the slab as if nothing lay beyond it, which spoils reach × steps layers at each cut face. Meanwhile
// as many arrive from the neighbour. The same pass then goes over a rim of those and twice as many of the slab's own,
// whose middle third comes out right, and mends the slab.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/slabs.hpp"
#include "tailrace/stencil/shape.hpp"

namespace tailrace::stencil {

/// All ranks apply the same stencils to its domain, and get the bits that one rank would.
class Seams {
 public:
  /// The slabs lie across the slowest axis.
  explicit Seams(Slabs slabs);

  [[nodiscard]] const Slabs& slabs() const { return slabs_; }
  /// This rank's, with the edges of the whole.
  [[nodiscard]] Domain domain(Edges edges) { return {Shape::of(slabs_.size()), edges, this}; }

  /// The steps of a pass that all ranks can make, up to `wanted`. Throws InputError if a slab is too thin for one.
  [[nodiscard]] int depth(int wanted, Offset reach) const;

  /// Makes a pass of no more steps than that. `run` knows nothing of ranks.
  template <class T, int Inputs, int Outputs, class Run>
  void across(const Device& device, const Pass<T, Inputs, Outputs>& pass, Offset reach, const Run& run) {
    Arrays slab;
    for (const T* in : pass.in) slab.in.push_back(reinterpret_cast<const std::byte*>(in));
    for (T* out : pass.out) slab.out.push_back(reinterpret_cast<std::byte*>(out));
    step(device, pass.domain, slab, sizeof(T), reach[slabs_.axis()] * pass.steps,
         [&](const Domain& domain, const Arrays& arrays) {
           Pass<T, Inputs, Outputs> part{domain, {}, {}, pass.steps};
           for (int k = 0; k < Inputs; ++k) part.in[k] = reinterpret_cast<const T*>(arrays.in[k]);
           for (int k = 0; k < Outputs; ++k) part.out[k] = reinterpret_cast<T*>(arrays.out[k]);
           run(part);
         });
  }

 private:
  struct Arrays {
    std::vector<const std::byte*> in;
    std::vector<std::byte*> out;
  };

  void step(const Device& device, const Domain& domain, const Arrays& slab, std::size_t value_bytes, int halo,
            const std::function<void(const Domain&, const Arrays&)>& run);

  Slabs slabs_;
  Buffer<std::byte> rims_;
};

/// Calls `run(pass)`, and for a slab also what joins it to its neighbours.
template <class T, int Inputs, int Outputs, class Run>
void make_pass(const Device& device, const Pass<T, Inputs, Outputs>& pass, Offset reach, const Run& run) {
  if (pass.domain.seams == nullptr) return run(pass);
  pass.domain.seams->across(device, pass, reach, run);
}

}  // namespace tailrace::stencil
