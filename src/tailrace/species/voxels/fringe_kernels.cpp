#include "tailrace/compute/launch.hpp"
#include "tailrace/species/voxels/fringe.hpp"

namespace tailrace::species {
namespace {

struct Post {
  Family family;
  const std::uint32_t* wanted;
  const Fringe::End* ends;
  double* outbox;

  KERNEL void operator()(Cell c) const {
    const Solute solute = family.solute(c.y);
    const int source = static_cast<int>(wanted[c.x]), end = source - family.faces.cells;
    outbox[std::ptrdiff_t{c.x} * family.members + c.y] =
        end < 0 ? solute.values[source] : solute.beyond(ends[end].cell, ends[end].side, NoGhosts{});
  }
};

}  // namespace

std::unique_ptr<Transfer> Fringe::start(const Family& family) {
  const std::size_t bytes = sizeof(double) * family.members;
  for_each(device_, {static_cast<int>(sources_.wanted().size()), family.members},
           Post{family, sources_.wanted().data(), ends_.data(), static_cast<double*>(sources_.outbox(bytes))});
  return sources_.send(inbox_.data(), bytes);
}

}  // namespace tailrace::species
