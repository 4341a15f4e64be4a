#include "tailrace/pores/face_network.hpp"
#include "tailrace/pores/links.hpp"

namespace tailrace::pores {

poisson::Graph face_graph(const PoreSpace& space, Edges edges, const float* conductivities) {
  return aggregate(space, Links<6>(space, edges, conductivities), {{0, 0, 0}, 0, 1});
}

}  // namespace tailrace::pores
