// Checks the tunnel's options, whichever door they came through.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tailrace/base/error.hpp"
#include "tailrace/jobs/tunnel_layout.hpp"

namespace tailrace::jobs {
namespace {

template <class Number>
void require_within(const std::optional<Number>& value, std::string_view option, double low, double high) {
  if (!value) return;
  const auto number = static_cast<double>(*value);
  if (number >= low && number <= high) return;
  throw InputError(fmt::format("{}: {:g} is out of range; give a value from {:g} to {:g}", option, number, low, high));
}

void require_among(const std::optional<std::string>& value, std::string_view option,
                   const std::vector<std::string_view>& choices) {
  if (value && std::ranges::find(choices, *value) == choices.end()) {
    throw InputError(fmt::format("{}: \"{}\" is unknown; choose {}", option, *value, fmt::join(choices, ", ")));
  }
}

void check_values(const TunnelOptions& o) {
  require_within(o.reynolds, "--reynolds", 1e-3, 1e12);
  require_within(o.length, "--length", 1e-9, 1e6);
  require_within(o.speed, "--speed", 1e-9, 1e6);
  require_within(o.resolution, "--resolution", 4, 1e9);
  require_within(o.angle, "--angle", -360, 360);
  require_within(o.blockage, "--blockage", 1e-6, 0.9);
  require_within(o.threshold, "--threshold", 0, o.classic ? 441.7 : 255);
  require_within(o.steps, "--steps", 1, 1e12);
  require_within(o.time, "--time", 1e-15, 1e15);
  require_within(o.frames, "--frames", 0, 100000);
  require_among(o.collision, "--collision", flow::collision_names());
  std::vector<std::string_view> fluids(named_fluids.size());
  std::ranges::transform(named_fluids, fluids.begin(), &NamedFluid::name);
  require_among(o.fluid, "--fluid", fluids);
}

void check_combination(const TunnelOptions& o) {
  if (o.steps && o.time) throw InputError("--steps and --time both say when to stop; give one of them");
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

Tunnel plan_tunnel(const TunnelOptions& options, const Device& device) {
  check_values(options);
  const Body body = read_body(options);
  check_combination(options);
  return options.classic ? lay_out_classic(body, options, device) : lay_out_tunnel(body, options, device);
}

}  // namespace tailrace::jobs
