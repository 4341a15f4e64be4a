#pragma once

#include <string>
#include <vector>

#include "tailrace/jobs/tunnel.hpp"

namespace tailrace::jobs {

/// A body as it was drawn, in pixels or in its file's units.
struct Body {
  std::string name;
  geometry::Outline outline;
  Extent picture;  ///< empty for an airfoil
  /// A 3D body has this in place of an outline, with the longest side of its box.
  std::optional<Solid> solid;
  double length = 1;
  Remarks remarks;
};

/// Tells a picture, an STL and an airfoil apart by the content. Throws InputError if there is no body to be found.
[[nodiscard]] Body read_body(TunnelOptions options);

}  // namespace tailrace::jobs
