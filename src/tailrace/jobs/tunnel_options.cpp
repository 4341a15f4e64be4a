// Checks the tunnel's options, whichever door they came through.
#include <fmt/format.h>

#include <algorithm>

#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/jobs/tunnel_layout.hpp"

namespace tailrace::jobs {
namespace {

void check_values(const TunnelOptions& o) {
  require_within(o.reynolds, "--reynolds", 1e-3, 1e12);
  require_within(o.length, "--length", 1e-9, 1e6);
  require_within(o.speed, "--speed", 1e-9, 1e6);
  require_within(o.resolution, "--resolution", 4, 1e9);
  require_within(o.angle, "--angle", -360, 360);
  require_within(o.blockage, "--blockage", 1e-6, 0.9);
  require_within(o.threshold, "--threshold", 0, o.classic ? 441.7 : 255);
  o.check();
  std::vector<std::string_view> fluids(named_fluids.size());
  std::ranges::transform(named_fluids, fluids.begin(), &NamedFluid::name);
  require_among(o.fluid, "--fluid", fluids);
}

void check_combination(const TunnelOptions& o) {
  if (o.classic) {
    for (const auto& [option, given] : {std::pair{"--reynolds", o.reynolds.has_value()},
                                        {"--length", o.length.has_value()},
                                        {"--speed", o.speed.has_value()},
                                        {"--fluid", o.fluid.has_value()},
                                        {"--resolution", o.resolution.has_value()},
                                        {"--angle", o.angle.has_value()},
                                        {"--blockage", o.blockage.has_value()}}) {
      if (given)
        throw InputError(fmt::format("--classic fixes what {0} would set; leave out {0} or --classic", option));
    }
  } else if (o.reynolds && o.fluid) {
    throw InputError(
        "--reynolds and --fluid both set the viscosity; give --reynolds, or --length, --speed and --fluid");
  } else if (!o.reynolds && !(o.length && o.speed)) {
    throw InputError("the flow is not set; give --reynolds (such as 100), or --length, --speed and --fluid");
  }
}

}  // namespace

Job plan_tunnel(const TunnelOptions& options, const Device& device) {
  check_values(options);
  const Body body = read_body(options);
  check_combination(options);
  if (options.classic) return lay_out_classic(body, options, device);
  return body.solid ? lay_out_tunnel3d(body, options, device) : lay_out_tunnel(body, options, device);
}

}  // namespace tailrace::jobs
