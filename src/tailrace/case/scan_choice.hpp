// Which values are pore when the user has not said, and the words for values.
#pragma once

#include <string>

#include "tailrace/case/scan_values.hpp"

namespace tailrace {

struct PoreChoice {
  ValueSet values;
  std::string words;  ///< as in Scan::choice
};

/// For a scan of one or two values.
[[nodiscard]] PoreChoice choose_label(const Histogram& histogram, const io::Encoding& encoding);

/// Whether it has just those two, but for the greys that smooth edges or JPEG have added.
[[nodiscard]] bool is_black_and_white(const Histogram& histogram, const io::Encoding& encoding);

/// The darker side of Otsu's threshold, or the `lighter`.
[[nodiscard]] PoreChoice choose_by_threshold(const Histogram& histogram, const io::Encoding& encoding, bool lighter);

/// With the digits that name it among values of its type.
[[nodiscard]] std::string format_value(double value, const io::Encoding& encoding);

/// "value 255", "values 85 and 170" or "values up to 89".
[[nodiscard]] std::string describe(const ValueSet& values);

/// "the values 0 (45%), 85 (40%) and 170 (15%)", or "values from 3 to 255".
[[nodiscard]] std::string describe(const Histogram& histogram, const io::Encoding& encoding);

}  // namespace tailrace
