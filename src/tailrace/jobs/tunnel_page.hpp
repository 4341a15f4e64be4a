#pragma once

#include "tailrace/jobs/tunnel.hpp"

namespace tailrace::jobs {

/// The text of report.html. The picture and `movie`, if that is not empty, already lie in `folder`.
[[nodiscard]] std::string tunnel_page(const Tunnel& tunnel, const report::Summary& summary,
                                      const simulation::History& history,
                                      const std::optional<simulation::Averages>& averages,
                                      const std::filesystem::path& folder, const std::string& movie);

}  // namespace tailrace::jobs
