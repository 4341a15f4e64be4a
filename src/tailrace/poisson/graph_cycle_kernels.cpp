#include <utility>

#include "tailrace/compute/launch.hpp"
#include "tailrace/poisson/dense_inverse.hpp"
#include "tailrace/poisson/graph_cycle.hpp"
#include "tailrace/poisson/graph_ranks.hpp"
#include "tailrace/poisson/links.hpp"

namespace tailrace::poisson {
namespace {

/// A vector whose two colours may lie in different arrays. Without an array, the black values are zero.
template <class Real>
struct Split {
  Pair<const Real*> arrays;
  int reds, nodes;
  const Real* ghosts;

  KERNEL Real operator[](int node) const {
    if (node >= nodes) return ghosts[node - nodes];
    const Real* array = node < reds ? arrays.of_red : arrays.of_black;
    return array != nullptr ? array[node] : 0;
  }
};

template <class Real, class Index>
struct Pick {
  Split<Real> from;
  const Index* places;
  Real* to;
  KERNEL void operator()(Cell c) const { to[c.x] = from[static_cast<int>(places[c.x])]; }
};

struct InvertDiagonal {
  GraphView graph;
  float* inverse;

  KERNEL void operator()(Cell c) const {
    const Range links = graph.links_of(c.x);
    double sum = graph.leak[c.x];
    for (int k = links.begin; k < links.end; ++k) sum += graph.links[k].weight;
    inverse[c.x] = static_cast<float>(over_diagonal(1.0, sum));
  }
};

/// b = the sum of the children's defects, which are zero from `limit` on. It also relaxes from x = 0.
template <class Real>
struct Gather {
  GraphView graph;
  const Real* defect;
  const float* inverse;
  int limit;
  Real *b, *x;

  KERNEL void operator()(Cell c) const {
    const Range children = graph.children_of(c.x);
    Real sum = 0;
    for (int k = children.begin; k < children.end && graph.children[k] < limit; ++k) sum += defect[graph.children[k]];
    b[c.x] = sum;
    x[c.x] = sum * inverse[c.x];
  }
};

template <class Real>
struct Scatter {
  GraphView graph;
  const Real* correction;
  Real factor;
  int limit;
  Real* x;

  KERNEL void operator()(Cell c) const {
    const Range children = graph.children_of(c.x);
    const Real value = factor * correction[c.x];
    for (int k = children.begin; k < children.end && graph.children[k] < limit; ++k) x[graph.children[k]] += value;
  }
};

/// For the nodes from `first` on: out = b − A x, or given the `inverse` diagonal, x relaxed by that.
template <class Real>
struct Sweep {
  GraphView graph;
  int first;
  const Real* b;
  const float* inverse;
  Split<Real> x;
  Real* out;

  KERNEL void operator()(Cell c) const {
    const int node = first + c.x;
    const Range links = graph.links_of(node);
    const Real own = x[node];
    Real defect = b[node] - graph.leak[node] * own;
    for (int k = links.begin; k < links.end; ++k) defect -= graph.links[k].weight * (own - x[graph.links[k].node]);
    out[node] = inverse != nullptr ? own + inverse[node] * defect : defect;
  }
};

template <class Real>
struct MultiplyDense {
  int nodes;
  const double* symmetric;
  const Real* b;
  Real* x;

  KERNEL void operator()(Cell c) const {
    double sum = 0;
    for (int j = 0; j < nodes; ++j) sum += symmetric[j * nodes + c.x] * b[j];
    x[c.x] = static_cast<Real>(sum);
  }
};

constexpr int most_dense_nodes = 128;

/// A function that is constant on each group has about twice the energy of the smooth one that it stands for, so the
/// correction is enlarged; below a factor of 2 the cycle stays positive definite.
constexpr double enlargement = 1.8;

}  // namespace

template <class Real>
GraphCycle<Real>::GraphCycle(const Device& device, std::span<const Graph> graphs, std::size_t nodes_above)
    : device_(device), graphs_(graphs) {
  auto last_twice = static_cast<double>(nodes_above);
  for (const Graph& graph : graphs_) {
    // A second visit is affordable only where the nodes have become much fewer.
    const auto total = static_cast<double>(graph.total);
    const bool twice = graph.gathers() ? stages_.back().twice : 2.8 * total < last_twice;
    if (twice) last_twice = total;
    const std::size_t nodes = graph.nodes, ghosts = graph.halo.ghosts();
    stages_.push_back({{device_, nodes}, {device_, nodes}, {device_, nodes}, twice, {device_, ghosts}});
    if (graph.gathers()) gathered_ = Buffer<Real>(device_, nodes);
    for_each(device_, {graph.nodes}, InvertDiagonal{graph, stages_.back().inverse.data()});
    if (graph.spread() || graph.nodes > most_dense_nodes) continue;
    dense_ = Buffer<double>(device_, dense_inverse(graph));
    break;
  }
}

template <class Real>
void GraphCycle<Real>::correct(const Real* defect, Real* x, int limit, Real* scratch) {
  scratch_ = scratch;
  correct_from(0, defect, x, limit);
}

template <class Real>
const Real* GraphCycle<Real>::solve(Real* scratch) {
  scratch_ = scratch;
  return solve_on(0);
}

// Nodes of one colour can be linked, so they are not relaxed in place.
template <class Real>
void GraphCycle<Real>::relax(std::size_t level, int color, Pair<const Real*> from, Real* to) {
  sweep(level, color, color, stages_[level].inverse.data(), from, to);
}

template <class Real>
void GraphCycle<Real>::sweep(std::size_t level, int first_color, int last_color, const float* inverse,
                             Pair<const Real*> from, Real* to) {
  const Graph& graph = graphs_[level];
  Stage& s = stages_[level];
  const Split<Real> x{from, graph.reds, graph.nodes, s.ghosts.data()};
  const auto send = [&] {
    const Buffer<std::uint32_t>& wanted = graph.halo.wanted();
    for_each(device_, {static_cast<int>(wanted.size())},
             Pick<Real, std::uint32_t>{x, wanted.data(), static_cast<Real*>(graph.halo.outbox(sizeof(Real)))});
    return graph.halo.send(s.ghosts.data(), sizeof(Real));
  };
  while_sharing(graph, first_color, last_color, send, [&](Range nodes) {
    for_each(device_, {nodes.size()}, Sweep<Real>{graph, nodes.begin, s.b.data(), inverse, x, to});
  });
}

// Each rank solves the whole of the level, and keeps its own part.
template <class Real>
void GraphCycle<Real>::solve_gathered(std::size_t level) {
  const Graph &spread = graphs_[level], &whole = graphs_[level + 1];
  Stage& s = stages_[level + 1];
  copy(device_, gathered_.data(), spread.ranks->joined(stages_[level].b.download()).data(), gathered_.size());
  for_each(device_, {whole.nodes},
           Gather<Real>{whole, gathered_.data(), s.inverse.data(), whole.nodes, s.b.data(), s.x.data()});
  Real* const own_scratch = std::exchange(scratch_, gathered_.data());
  const Real* x = solve_on(level + 1);
  scratch_ = own_scratch;
  for_each(
      device_, {spread.nodes},
      Pick<Real, int>{{{x, x}, 0, whole.nodes, x + whole.nodes}, whole.own_places.data(), stages_[level].x.data()});
}

template <class Real>
void GraphCycle<Real>::correct_from(std::size_t level, const Real* defect, Real* fine_x, int limit) {
  const Graph& graph = graphs_[level];
  Stage& s = stages_[level];
  for_each(device_, {graph.nodes}, Gather<Real>{graph, defect, s.inverse.data(), limit, s.b.data(), s.x.data()});
  const Real* x = solve_on(level);
  for_each(device_, {graph.nodes},
           Scatter<Real>{graph, x, static_cast<Real>(s.twice ? enlargement : 1), limit, fine_x});
}

template <class Real>
const Real* GraphCycle<Real>::solve_on(std::size_t level) {
  const Graph& graph = graphs_[level];
  Stage& s = stages_[level];
  Real* x = s.x.data();
  if (level + 1 == stages_.size()) {
    if (dense_.size() > 0)  // any other last level has no links, and is solved already
      for_each(device_, {graph.nodes}, MultiplyDense<Real>{graph.nodes, dense_.data(), s.b.data(), x});
    return x;
  }
  if (graphs_[level + 1].gathers()) return solve_gathered(level), x;
  relax(level, black, {x, nullptr}, x);
  correct_and_relax(level);
  if (s.twice) {
    relax(level, red, {scratch_, scratch_}, x);
    relax(level, black, {x, scratch_}, x);
    correct_and_relax(level);
  }
  return scratch_;
}

// The second half of a cycle, from the level's x into the scratch array.
template <class Real>
void GraphCycle<Real>::correct_and_relax(std::size_t level) {
  const Graph& graph = graphs_[level];
  Real* x = stages_[level].x.data();
  sweep(level, red, black, nullptr, {x, x}, scratch_);
  correct_from(level + 1, scratch_, x, graph.nodes);
  relax(level, black, {x, x}, scratch_);
  relax(level, red, {x, scratch_}, scratch_);
}

template class GraphCycle<float>;
template class GraphCycle<double>;

}  // namespace tailrace::poisson
