// A nonlinear stencil of one's own: the Gray–Scott reaction, U + 2V → 3V, on a torus.
//
//   build/gray_scott [pattern.png [STEPS [DEVICE]]]
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "tailrace/io/file.hpp"
#include "tailrace/report/color.hpp"
#include "tailrace/stencil/stencil.hpp"

using namespace tailrace;

/// One explicit time step of both concentrations.
struct GrayScott {
  static constexpr stencil::Offset reach{1, 1};
  float u_diffusivity = 0.16F, v_diffusivity = 0.08F, feed = 0.04F, kill = 0.06F;
  /// A trace of V that keeps it from decaying into subnormal numbers, which some processors are slow with.
  float trace = 1e-20F;

  template <class Around>
  KERNEL static float laplacian(const Around& c) {
    return (c(-1, 0) + c(1, 0)) + (c(0, -1) + c(0, 1)) - 4 * c(0, 0);
  }

  template <class Around>
  KERNEL std::array<float, 2> operator()(const Around& u, const Around& v) const {
    const float reaction = u() * v() * v();
    return {u() + u_diffusivity * laplacian(u) - reaction + feed * (1 - u()),
            v() + v_diffusivity * laplacian(v) + reaction - (feed + kill) * v() + trace};
  }
};

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string file = arguments.empty() ? "pattern.png" : arguments[0];
  const int steps = arguments.size() > 1 ? std::stoi(arguments[1]) : 10000;
  const Device device = open_device(arguments.size() > 2 ? arguments[2] : "auto");
  const stencil::Domain torus{{768, 512}, stencil::Edges::all(stencil::Edge::wrap)};

  std::vector<float> u(torus.shape.count(), 1), v(u.size(), 0);
  for (std::int64_t i = 0; i < torus.shape.count(); ++i) {
    const stencil::Offset c = torus.shape.cell(i);
    if ((c.x / 8 * 37 + c.y / 8 * 101 + c.x / 8 * (c.y / 8)) % 89 == 0) u[i] = 0.5F, v[i] = 0.25F;
  }
  const Buffer<float> u_start(device, u), v_start(device, v);
  Buffer<float> u_end(device, u.size()), v_end(device, v.size());
  stencil::iterate(device, GrayScott{}, torus, steps, std::array{u_start.data(), v_start.data()},
                   std::array{u_end.data(), v_end.data()});

  io::Image image{{torus.shape.x, torus.shape.y}, {}};
  for (const float value : v_end.download()) image.pixels.push_back(report::sequential(5 * value - 1));
  io::write_file(file, io::encode_png(image));
  std::printf("%d steps on %s: %s\n", steps, name(device).c_str(), file.c_str());
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "gray_scott: %s\n", error.what()));
  return 1;
}
