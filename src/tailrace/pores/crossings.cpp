#include "tailrace/pores/crossings.hpp"

#include <map>
#include <set>

#include "tailrace/pores/space.hpp"

namespace tailrace::pores {
namespace {

struct Passage {
  Label cluster;
  Cell shift;  ///< to the box that holds it
};

std::map<Label, std::vector<Passage>> passages_in(const std::vector<Ends>& all) {
  std::map<Label, std::vector<Passage>> passages;
  for (const Ends& ends : all) {
    for (const auto& [to, from] : ends.pairs) {
      if (from < 0 || to < 0) continue;
      passages[from].push_back({to, unit(ends.axis)});
      passages[to].push_back({from, unit(ends.axis, -1)});
    }
  }
  return passages;
}

}  // namespace

std::vector<Crossing> spanning(const std::vector<Ends>& all) {
  std::map<Label, unsigned> axes;
  for (const Ends& ends : all) {
    std::set<Label> first;
    for (const LabelPair& pair : ends.pairs) first.insert(pair.one);
    for (const LabelPair& pair : ends.pairs) {
      if (pair.other >= 0 && first.contains(pair.other)) axes[pair.other] |= 1U << ends.axis;
    }
  }
  std::vector<Crossing> crossings;
  crossings.reserve(axes.size());
  for (const auto& [cluster, bits] : axes) crossings.push_back({cluster, static_cast<std::uint8_t>(bits)});
  return crossings;
}

std::vector<Crossing> winding(const std::vector<Ends>& all) {
  const std::map<Label, std::vector<Passage>> passages = passages_in(all);
  std::map<Label, Cell> boxes;  // in which each cluster was first reached
  std::vector<Crossing> crossings;
  for (const auto& entry : passages) {
    if (!boxes.emplace(entry.first, Cell{}).second) continue;
    std::vector<Label> reached{entry.first};
    unsigned axes = 0;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const Passage& passage : passages.at(reached[i])) {
        const Cell box = boxes[reached[i]] + passage.shift;
        const auto [known, is_new] = boxes.emplace(passage.cluster, box);
        if (is_new) reached.push_back(passage.cluster);
        for (int a = 0; a < 3; ++a) axes |= known->second[a] != box[a] ? 1U << a : 0;
      }
    }
    for (const Label cluster : reached) crossings.push_back({cluster, static_cast<std::uint8_t>(axes)});
  }
  return crossings;
}

}  // namespace tailrace::pores
