// Signs that a picture holds more than its sample. All ranks call these, and get the same warning or none.
#pragma once

#include <optional>
#include <string>

#include "tailrace/case/scan_values.hpp"

namespace tailrace {

/// Of a frame or a margin round a scan of one layer, whose ranks have its rows in turn.
[[nodiscard]] std::optional<std::string> doubt_border(const Scan& scan, const Communicator& all, const PlaceOf& place);

/// Of uneven light on a grey picture, of which this rank has the part `share`.
[[nodiscard]] std::optional<std::string> doubt_light(const io::Volume& volume, const ScanPart& share,
                                                     const Histogram& whole, const Device& host);

}  // namespace tailrace
