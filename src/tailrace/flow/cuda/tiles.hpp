// Shares a pass among the warps of a GPU. This is host code, so it is built and tested without one.
#pragma once

#include <vector>

#include "tailrace/flow/links.hpp"

namespace tailrace::flow::cuda {

struct StripShape {
  int depth;  ///< of a full pass, and so the width of each margin
  int width;  ///< columns that a strip delivers
};

struct PlannedTile {
  Tile tile;
  bool clear;  ///< neither the tile nor its margins hold a cut link or touch a free-slip side
};

/// Tiles that cover the box once and take about equally long, in a number that fills `warps` resident warps.
[[nodiscard]] std::vector<PlannedTile> plan_tiles(const Links<D2Q9>& links, StripShape shape, int warps);

}  // namespace tailrace::flow::cuda
