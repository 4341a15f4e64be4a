#include "tailrace/poisson/aggregation.hpp"
#include "tailrace/poisson/graphs.hpp"

namespace tailrace::poisson {
namespace {

/// Chooses the rules for one level after another.
class Planner {
 public:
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
  Vec3 slackness_;
  float threshold_ = 0.2F;
  int largest_ = 12;
};

template <class Medium>
std::vector<Graph> graphs_below(const Level<Medium>& finest) {
  Planner planner(finest.axes);
  const CellSource<Medium> cells{{finest.board},
                                 {finest.template links<3, double>(red), finest.template links<3, double>(black)}};
  std::vector<Graph> graphs;
  graphs.push_back(aggregate(finest.device, cells, planner.next(finest.board.cells)));
  while (graphs.back().links.size() > 0) {
    Graph coarse = aggregate(finest.device, GraphSource(graphs.back()), planner.next(graphs.back().blocks.size));
    graphs.back().first_in_block = {}, graphs.back().block_of = {};
    graphs.push_back(std::move(coarse));
  }
  return graphs;
}

}  // namespace

std::vector<Graph> make_graphs(const Level<Porous>& finest) { return graphs_below(finest); }
std::vector<Graph> make_graphs(const Level<Graded>& finest) { return graphs_below(finest); }

}  // namespace tailrace::poisson
