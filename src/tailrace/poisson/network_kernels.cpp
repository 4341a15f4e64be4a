#include "tailrace/compute/launch.hpp"
#include "tailrace/linalg/conjugate_gradients.hpp"
#include "tailrace/poisson/graph_ranks.hpp"
#include "tailrace/poisson/graphs.hpp"
#include "tailrace/poisson/network.hpp"

namespace tailrace::poisson {
namespace {

/// r −= α q, and hands r to the cycle.
struct UpdateNodeResiduals {
  double alpha;
  const double* q;
  const float* inverse;
  double* r;
  float *b, *relaxed;

  KERNEL void operator()(Cell c) const {
    if (alpha != 0) r[c.x] -= alpha * q[c.x];
    b[c.x] = static_cast<float>(r[c.x]);
    relaxed[c.x] = b[c.x] * inverse[c.x];
  }
};

struct Dot {
  const double* r;
  const float* z;

  KERNEL double operator()(Cell c) const { return r[c.x] * z[c.x]; }
};

/// x += α p, and then p = z + β p. Rounding p is harmless, as x and r are both advanced by the rounded one.
struct AdvanceAndTurnNodes {
  double alpha;
  float beta;
  const float* z;
  float* p;
  double* x;

  KERNEL void operator()(Cell c) const {
    x[c.x] += alpha * p[c.x];
    p[c.x] = z[c.x] + beta * p[c.x];
  }
};

/// q = A p, and returns p·q.
struct ApplyAtNodes {
  GraphView graph;
  int first;
  const float* p;
  double* q;

  KERNEL double operator()(Cell c) const {
    c.x += first;
    const Range links = graph.links_of(c.x);
    const double own = p[c.x];
    double sum = graph.leak[c.x] * own;
    for (int k = links.begin; k < links.end; ++k) sum += graph.links[k].weight * (own - p[graph.links[k].node]);
    q[c.x] = sum;
    return own * sum;
  }
};

struct Clear {
  double* x;

  KERNEL void operator()(Cell c) const { x[c.x] = 0; }
};

}  // namespace

struct Network::System {
  Network& n;
  Extent nodes;
  const float* z = nullptr;
  double rho = 0;

  double precondition() {
    z = n.cycle_.solve(n.scratch_.data());
    return rho = n.graph().ranks->total(reduce(n.device_, nodes, Dot{n.residual_.data(), z}));
  }
  void advance_and_turn(double alpha, double beta) const {
    for_each(n.device_, nodes,
             AdvanceAndTurnNodes{alpha, static_cast<float>(beta), z, n.direction_.data(), n.x_.data()});
  }
  [[nodiscard]] double apply() const {
    const Graph& graph = n.graph();
    float* p = n.direction_.data();
    double sum = 0;
    while_sharing(
        graph, red, black, [&] { return graph.halo.start(p, p + graph.nodes); },
        [&](Range some) {
          sum += reduce(n.device_, {some.size()}, ApplyAtNodes{graph, some.begin, p, n.product_.data()});
        });
    return graph.ranks->total(sum);
  }
  /// Returns the energy that the iteration has gained.
  [[nodiscard]] double update_residual(double alpha) const {
    GraphCycle<float>::Stage& stage = n.cycle_.first();
    for_each(n.device_, nodes,
             UpdateNodeResiduals{alpha, n.product_.data(), stage.inverse.data(), n.residual_.data(), stage.b.data(),
                                 stage.x.data()});
    return alpha * rho;
  }
};

Network::Network(const Device& device, Graph graph)
    : device_(device),
      graphs_(make_graphs(device, std::move(graph))),
      cycle_(device, graphs_, graphs_.front().total),
      x_(device, graphs_.front().nodes),
      residual_(device, x_.size()),
      product_(device, x_.size()),
      direction_(device, x_.size() + graphs_.front().halo.ghosts()),
      scratch_(device, x_.size()) {}

Network::Progress Network::solve(const std::function<bool(const Progress&)>& go_on) {
  System system{*this, {graph().nodes}};
  for_each(device_, system.nodes, Clear{x_.data()});
  static_cast<void>(system.update_residual(0));
  Progress progress;
  double last_gain = 0, last_ratio = 0;
  bool stopped = false;
  // The gains still to come are taken to fall as the slower of the last two did, and by a factor of 4 at best.
  linalg::conjugate_gradients(system, [&](double gain) {
    const double ratio = last_gain > 0 ? gain / last_gain : 0;
    const double pace = last_gain > 0 ? std::clamp(std::max(ratio, last_ratio), 0.25, 0.95) : 0.5;
    progress = {progress.iterations + 1, progress.energy + gain, gain * pace / (1 - pace)};
    last_gain = gain, last_ratio = ratio;
    stopped = !go_on(progress);
    return !stopped;
  });
  // Otherwise rounding has ended it, and r·z is about the energy that is left.
  if (!stopped) progress.error = std::abs(system.rho);
  return progress;
}

}  // namespace tailrace::poisson
