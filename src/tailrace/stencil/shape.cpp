#include "tailrace/stencil/shape.hpp"

#include <fmt/format.h>

#include "tailrace/error.hpp"

namespace tailrace::stencil {

void Domain::check() const {
  for (int a = 0; a < axes; ++a) {
    if (shape[a] < 1)
      throw InputError(
          fmt::format("stencil: an array has {} cells along {}; it needs at least one", shape[a], "xyzw"[a]));
  }
}

}  // namespace tailrace::stencil
