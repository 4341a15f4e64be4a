#include "tailrace/pores/bridges.hpp"

#include <algorithm>

namespace tailrace::pores {

std::vector<LabelPair> pooled(const Communicator& all, std::vector<LabelPair> own) {
  const auto drop_repeats = [&] { own.erase(std::ranges::unique(own).begin(), own.end()); };
  drop_repeats();  // most follow each other, and need not be sorted
  std::ranges::sort(own);
  drop_repeats();
  return all.joined(std::move(own));
}

Bridges::Bridges(const std::vector<LabelPair>& pairs) {
  const auto root = [&](Label label) {
    for (auto up = aliases_.find(label); up != aliases_.end(); up = aliases_.find(label))
      label = up->second = main(up->second);
    return label;
  };
  for (const LabelPair& pair : pairs) {
    const Label one = root(pair.one), other = root(pair.other);
    if (one != other) aliases_[std::max(one, other)] = std::min(one, other);
  }
  // Each points to a lower one, which is done by then.
  for (auto& [alias, label] : aliases_) label = main(label);
}

Label Bridges::main(Label label) const {
  const auto found = aliases_.find(label);
  return found != aliases_.end() ? found->second : label;
}

}  // namespace tailrace::pores
