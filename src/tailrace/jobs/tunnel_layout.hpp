// Turns a body and the user's options into a Case. The options have been checked.
#pragma once

#include <optional>

#include "tailrace/jobs/tunnel_body.hpp"

namespace tailrace::jobs {

/// The usual tunnels, for an outline and for a solid. A benchmark may fix their `length` in cells.
[[nodiscard]] Job lay_out_tunnel(const Body& body, const TunnelOptions& options, const Device& device,
                                 std::optional<int> length = {});
[[nodiscard]] Job lay_out_tunnel3d(const Body& body, const TunnelOptions& options, const Device& device,
                                   std::optional<int> length = {});

/// The tunnel of --classic.
[[nodiscard]] Job lay_out_classic(const Body& body, const TunnelOptions& options, const Device& device);

}  // namespace tailrace::jobs
