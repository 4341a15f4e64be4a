// A W-cycle on the graphs. A function that is constant on each group has about twice the energy of the smooth one that
// it stands for, so the correction is enlarged; below a factor of 2 the cycle stays positive definite.
#include "tailrace/poisson/dense_inverse.hpp"
#include "tailrace/poisson/graph_levels.hpp"
#include "tailrace/poisson/graphs.hpp"

namespace tailrace::poisson {
namespace {

/// A vector whose two colours may lie in different arrays. Without an array, the black values are zero.
template <class Real>
struct Split {
  Pair<const Real*> arrays;
  int reds;

  KERNEL Real operator[](int node) const {
    const Real* array = node < reds ? arrays.of_red : arrays.of_black;
    return array != nullptr ? array[node] : 0;
  }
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

template <class Real>
class GraphLevels final : public CoarseLevels<Real> {
 public:
  template <class Medium>
  explicit GraphLevels(const Level<Medium>& finest)
      : device_(finest.device), board_(finest.board), metric_(finest.exact.metric()), graphs_(make_graphs(finest)) {}

  void correct(Real* defect, Real* x) override {
    if (stages_.empty()) prepare();
    scratch_ = own_scratch_.size() > 0 ? own_scratch_.data() : defect;
    correct(0, defect, x, CellNumbers{board_}.reds());
  }

  Floating remove_means(Pair<double*> values, Mean mean) override {
    stages_.clear();  // makes room
    return remove_region_means(device_, graphs_, {board_, metric_, values, mean});
  }

  [[nodiscard]] std::vector<std::int64_t> sizes() const override {
    std::vector<std::int64_t> all;
    all.reserve(graphs_.size());
    for (const Graph& graph : graphs_) all.push_back(graph.nodes);
    return all;
  }

 private:
  static constexpr int most_dense_nodes = 128;
  static constexpr auto enlargement = static_cast<Real>(1.8);

  struct Stage {
    Buffer<Real> b, x;
    Buffer<float> inverse;
    bool twice;
  };

  void prepare() {
    if (graphs_.front().nodes > board_.size) own_scratch_ = Buffer<Real>(device_, graphs_.front().nodes);
    auto last_twice = static_cast<double>(graphs_.front().children.size());
    for (const Graph& graph : graphs_) {
      // A second visit is affordable only where the nodes have become much fewer.
      const bool twice = 2.8 * graph.nodes < last_twice;
      if (twice) last_twice = graph.nodes;
      const std::size_t nodes = graph.nodes;
      stages_.push_back({{device_, nodes}, {device_, nodes}, {device_, nodes}, twice});
      for_each(device_, {graph.nodes}, InvertDiagonal{graph, stages_.back().inverse.data()});
      if (graph.nodes > most_dense_nodes) continue;
      dense_ = Buffer<double>(device_, dense_inverse(graph));
      break;
    }
  }

  /// Nodes of one colour can be linked, so they are not relaxed in place.
  void relax(std::size_t level, int color, Pair<const Real*> from, Real* to) {
    const Graph& graph = graphs_[level];
    const Stage& s = stages_[level];
    for_each(device_, {color == red ? graph.reds : graph.nodes - graph.reds},
             Sweep<Real>{graph, color * graph.reds, s.b.data(), s.inverse.data(), {from, graph.reds}, to});
  }

  void correct(std::size_t level, const Real* defect, Real* fine_x, int limit) {
    const Graph& graph = graphs_[level];
    Stage& s = stages_[level];
    Real* x = s.x.data();
    for_each(device_, {graph.nodes}, Gather<Real>{graph, defect, s.inverse.data(), limit, s.b.data(), x});
    const bool last = level + 1 == stages_.size();
    if (!last) {
      relax(level, black, {x, nullptr}, x);
      correct_and_relax(level);
      if (s.twice) {
        relax(level, red, {scratch_, scratch_}, x);
        relax(level, black, {x, scratch_}, x);
        correct_and_relax(level);
      }
    } else if (graph.nodes <= most_dense_nodes) {  // any other last level has no links, and is solved already
      for_each(device_, {graph.nodes}, MultiplyDense<Real>{graph.nodes, dense_.data(), s.b.data(), x});
    }
    for_each(device_, {graph.nodes},
             Scatter<Real>{graph, last ? x : scratch_, s.twice ? enlargement : 1, limit, fine_x});
  }

  /// The second half of a cycle, from the level's x into the scratch array.
  void correct_and_relax(std::size_t level) {
    const Graph& graph = graphs_[level];
    Real* x = stages_[level].x.data();
    for_each(device_, {graph.nodes},
             Sweep<Real>{graph, 0, stages_[level].b.data(), nullptr, {{x, x}, graph.reds}, scratch_});
    correct(level + 1, scratch_, x, graph.nodes);
    relax(level, black, {x, x}, scratch_);
    relax(level, red, {x, scratch_}, scratch_);
  }

  Device device_;
  Board board_;
  Metric<double> metric_;
  std::vector<Graph> graphs_;
  std::vector<Stage> stages_;
  Buffer<double> dense_;
  Real* scratch_ = nullptr;  ///< for all levels in turn: the finest level's defects, if those take enough room
  Buffer<Real> own_scratch_;
};

}  // namespace

std::unique_ptr<CoarseLevels<float>> graph_levels(const Level<Porous>& finest) {
  return std::make_unique<GraphLevels<float>>(finest);
}

std::unique_ptr<CoarseLevels<double>> graph_levels(const Level<Graded>& finest) {
  return std::make_unique<GraphLevels<double>>(finest);
}

}  // namespace tailrace::poisson
