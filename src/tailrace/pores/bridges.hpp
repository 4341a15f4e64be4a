// Joins the clusters that each rank has found in its slab.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tailrace/compute/communicator.hpp"

namespace tailrace::pores {

/// Names a cluster by a rank, and a pore of that rank's.
using Label = std::int64_t;
[[nodiscard]] inline Label label_of(int rank, int pore) { return Label{rank} << 32 | pore; }
[[nodiscard]] inline int rank_of(Label label) { return static_cast<int>(label >> 32); }
[[nodiscard]] inline int pore_of(Label label) { return static_cast<int>(label & 0xffffffff); }

struct LabelPair {
  Label one, other;
  auto operator<=>(const LabelPair&) const = default;
};

/// Those of all ranks, on each. A rank's own come once.
[[nodiscard]] std::vector<LabelPair> pooled(const Communicator& all, std::vector<LabelPair> own);

class Bridges {
 public:
  /// Each pair names one cluster twice.
  explicit Bridges(const std::vector<LabelPair>& pairs = {});

  /// The label that a whole cluster goes by.
  [[nodiscard]] Label main(Label label) const;
  /// For each of the others, that label.
  [[nodiscard]] const std::map<Label, Label>& aliases() const { return aliases_; }

 private:
  std::map<Label, Label> aliases_;
};

}  // namespace tailrace::pores
