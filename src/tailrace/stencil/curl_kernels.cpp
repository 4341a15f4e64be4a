#include "tailrace/stencil/curl.hpp"
#include "tailrace/stencil/stencil.hpp"

namespace tailrace::stencil {
namespace {

/// Moves 3 values per cell.
struct Curl {
  float scale;
  KERNEL float operator()(const Neighborhood<float>& u, const Neighborhood<float>& v) const {
    return scale * ((v(1, 0) - v(-1, 0)) - (u(0, 1) - u(0, -1)));
  }
};

/// Moves 7 values per cell.
struct CurlAndQ {
  std::array<View<const float>, 3> velocity;
  float scale;
  Edges edges;
  std::array<View<float>, 3> curl;
  View<float> q;

  KERNEL void operator()(Cell c) const {
    float slope[3][3];
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const Neighborhood<float> u{velocity[a], edges, c};
      slope[a][0] = scale * (u(1, 0, 0) - u(-1, 0, 0));
      slope[a][1] = scale * (u(0, 1, 0) - u(0, -1, 0));
      slope[a][2] = scale * (u(0, 0, 1) - u(0, 0, -1));
    }
    float sum = 0;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3, d = (a + 2) % 3;
      curl[a][c] = slope[d][b] - slope[b][d];
      sum += 0.5F * slope[a][a] * slope[a][a] + slope[d][b] * slope[b][d];
    }
    q[c] = -sum;
  }
};

}  // namespace

void curl_and_q(const Device& device, std::array<View<const float>, 3> velocity, double spacing, Edges edges,
                std::array<View<float>, 3> curl, View<float> q) {
  for_each(device, q.size, CurlAndQ{velocity, static_cast<float>(0.5 / spacing), edges, curl, q});
}

void curl(const Device& device, View<const float> u, View<const float> v, double spacing, Edges edges,
          View<float> out) {
  apply(device, Curl{static_cast<float>(0.5 / spacing)}, edges, u, v, out);
}

}  // namespace tailrace::stencil
