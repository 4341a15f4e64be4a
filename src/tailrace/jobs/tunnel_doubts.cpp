#include "tailrace/jobs/tunnel_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tailrace::jobs {

void warn_of_doubts(Job& tunnel, const Stream& stream, double wake, bool classic) {
  const Case& c = tunnel.description;
  const double blockage = tunnel.blockage.value_or(0);
  const double wake_reynolds = stream.reynolds() * wake / stream.length;
  const double resolution = stream.length / c.grid.cell_size,
               wanted = std::max(16.0, 1.5 * std::sqrt(stream.reynolds()));
  const auto remedy = [&](const std::string& text) {
    return "; " + (classic ? "drop --classic to change that" : text);
  };
  // The stream is displaced by the body and by a Blasius layer on each side of it.
  const double layers = 2 * 1.72 * stream.length / std::sqrt(stream.reynolds());
  if (blockage > (c.grid.dimensions == 2 ? 0.08 : 0.03)) {
    tunnel.remarks.warnings.push_back(
        fmt::format("the body blocks {:.0f}% of the tunnel, which raises the forces and the "
                    "frequency above those in open flow{}",
                    100 * blockage, remedy("lower --blockage")));
  } else if (blockage + layers / c.grid.bounds().size().y > 0.1) {
    tunnel.remarks.warnings.push_back(
        fmt::format("so viscous a flow feels the sides even at {:.2g}% blockage, which raises the "
                    "drag above that in open flow{}",
                    100 * blockage, remedy("lower --blockage")));
  }
  if (resolution < wanted - 0.5) {
    tunnel.remarks.warnings.push_back(
        fmt::format("a resolution of {:.0f} cells is too coarse for this body's boundary layer, so the "
                    "forces are doubtful{}",
                    resolution,
                    remedy(wanted > 500 ? "a higher --resolution helps, but no practical grid resolves it"
                                        : fmt::format("it needs --resolution {:.0f} or more", std::ceil(wanted)))));
  }
  if (c.grid.dimensions == 2 && wake_reynolds > 200.5) {
    tunnel.remarks.warnings.emplace_back(
        "a real wake is three-dimensional at this Reynolds number, so these 2D results are qualitative");
  }
}

}  // namespace tailrace::jobs
