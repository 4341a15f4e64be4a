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
  std::vector<std::string> notes, warnings;
};

/// Tells a picture from an airfoil by the content. Throws InputError if there is no body to be found.
[[nodiscard]] Body read_body(const TunnelOptions& options);

}  // namespace tailrace::jobs
