#include <optional>

#include "tailrace/poisson/aggregation.hpp"
#include "tailrace/poisson/graph_cycle.hpp"
#include "tailrace/poisson/graph_levels.hpp"
#include "tailrace/poisson/graphs.hpp"

namespace tailrace::poisson {
namespace {

/// Chooses the rules for one level after another.
class Planner {
 public:
  Planner() = default;
  explicit Planner(const Axes& axes) {
    for (int a = 0; a < 3; ++a) slackness_[a] = axes[a].widths.front() * axes[a].widths.front();
  }

  /// Halves the axes whose links are strongest. Summing then doubles the links across each halved axis.
  GroupingRules next(Extent blocks) {
    GroupingRules rules{{}, threshold_, largest_};
    double least = infinity;
    for (int a = 0; a < 3; ++a) least = std::min(least, blocks[a] > 1 ? slackness_[a] : infinity);
    Cell& halved = rules.halved;
    for (int a = 0; a < 3; ++a) halved[a] = blocks[a] > 1 && slackness_[a] < 4.1 * least ? 1 : 0;
    // A lone axis is halved twice, or the levels would take too much memory.
    if (halved.x + halved.y + halved.z == 1) halved = halved + halved;
    for (int a = 0; a < 3; ++a) slackness_[a] *= 1 << halved[a];
    // Once all is one block the rules ease, so that every region ends as one node.
    if (blocks.count() == 1)
      threshold_ /= 4, largest_ = as_index(std::min(2 * std::int64_t{largest_}, std::int64_t{1} << 30));
    return rules;
  }

 private:
  Vec3 slackness_{1, 1, 1};
  float threshold_ = 0.2F;
  int largest_ = 12;
};

/// Each rank then holds all its blocks too. Once those are one, groups that stay within their ranks could merge no
/// more.
bool is_to_be_gathered(const Device& device, const Graph& graph) {
  const std::int64_t most = most_gathered(device), blocks = graph.blocks.whole.count();
  return graph.spread() && ((graph.total <= most && blocks <= 64 * most) || blocks == 1);
}

std::vector<Graph> graphs_from(const Device& device, Graph first, Planner planner) {
  std::vector<Graph> graphs;
  graphs.push_back(std::move(first));
  while (graphs.back().ranks->any(graphs.back().links.size() > 0)) {
    Graph& fine = graphs.back();
    Graph coarse = is_to_be_gathered(device, fine)
                       ? gathered(device, fine)
                       : aggregate(fine.spread() ? device : device.alone(), GraphSource(fine),
                                   {fine.blocks.origin, fine.blocks.size, fine.nodes, &fine.halo},
                                   planner.next(fine.blocks.whole));
    fine.first_in_block = {}, fine.block_of = {};
    graphs.push_back(std::move(coarse));
  }
  return graphs;
}

/// The cells beyond the two faces of a slab, and where those of each face begin among them.
struct Beyond {
  std::vector<Halo::Ghost> ghosts;
  std::array<int, 2> first{};

  Beyond(const Axes& axes, const Board& board) {
    const int axis = axes.slabs.axis();
    const std::vector<Board> boards = axes.ranks().each(board);
    const auto owner = [&](int face) { return axes.slabs.neighbor(face, axes[axis].periodic).value_or(-1); };
    const int lower = owner(0) > owner(1) ? 1 : 0;
    for (const int face : {lower, 1 - lower}) {
      first[face] = static_cast<int>(ghosts.size());
      if (owner(face) < 0) continue;
      const Extent layer = axes.slabs.axis() == 2 ? Extent{board.cells.x, board.cells.y} : Extent{board.cells.x};
      for (std::int64_t i = 0; i < layer.count(); ++i) {
        Cell c = layer.cell(i);
        c[axis] = face == 0 ? boards[owner(face)].cells[axis] - 1 : 0;
        ghosts.push_back({owner(face), static_cast<std::uint32_t>(CellNumbers{boards[owner(face)]}.node(c))});
      }
    }
  }
};

template <class Medium>
std::vector<Graph> graphs_below(const Level<Medium>& finest) {
  const Axes& axes = finest.axes;
  Planner planner(axes);
  const int nodes = as_index(2 * finest.board.size);
  const Beyond beyond(axes, finest.board);
  const Halo halo(finest.device, beyond.ghosts);
  const CellSource<Medium> cells{
      {finest.board},    {finest.template links<3, double>(red), finest.template links<3, double>(black)},
      axes.origin(),     {axes[0].size(), axes[1].size(), axes[2].size()},
      axes.slabs.axis(), {nodes + beyond.first[0], nodes + beyond.first[1]}};
  Graph first =
      aggregate(finest.device, cells, {axes.origin(), finest.board.cells, nodes, &halo}, planner.next(cells.whole));
  return graphs_from(finest.device, std::move(first), planner);
}

template <class Real>
class GraphLevels final : public CoarseLevels<Real> {
 public:
  template <class Medium>
  explicit GraphLevels(const Level<Medium>& finest)
      : device_(finest.device),
        board_(finest.board),
        origin_(finest.axes.origin()),
        metric_(finest.exact.metric()),
        graphs_(graphs_below(finest)) {}

  void correct(Real* defect, Real* x) override {
    if (!cycle_) {
      cycle_.emplace(device_, graphs_, ranks(device_).total(graphs_.front().children.size()));
      if (graphs_.front().nodes > board_.size) scratch_ = Buffer<Real>(device_, graphs_.front().nodes);
    }
    cycle_->correct(defect, x, CellNumbers{board_}.reds(), scratch_.size() > 0 ? scratch_.data() : defect);
  }

  Floating remove_means(Pair<double*> values, Mean mean) override {
    cycle_.reset();  // makes room
    return remove_region_means(device_, graphs_, {board_, metric_, values, mean, origin_});
  }

 private:
  Device device_;
  Board board_;
  Cell origin_;
  Metric<double> metric_;
  std::vector<Graph> graphs_;
  std::optional<GraphCycle<Real>> cycle_;
  Buffer<Real> scratch_;  ///< only if the finest level's defects take too little room to serve
};

}  // namespace

std::vector<Graph> make_graphs(const Device& device, Graph first) { return graphs_from(device, std::move(first), {}); }

std::unique_ptr<CoarseLevels<float>> graph_levels(const Level<Porous>& finest) {
  return std::make_unique<GraphLevels<float>>(finest);
}

std::unique_ptr<CoarseLevels<double>> graph_levels(const Level<Graded>& finest) {
  return std::make_unique<GraphLevels<double>>(finest);
}

}  // namespace tailrace::poisson
