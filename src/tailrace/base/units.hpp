// Quantities as people type them: "5um", "30 m/s", "1.5e-5 m^2/s".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailrace {

/// Powers of the metre, the kilogram and the second.
struct Dimension {
  int length = 0, mass = 0, time = 0;
  friend bool operator==(Dimension, Dimension) = default;
};

/// What a quantity must be, and how to ask for it again.
struct QuantityKind {
  Dimension dimension;
  std::string_view name, example;
};

namespace quantity {
inline constexpr QuantityKind number{{}, "a plain number", "100"};
inline constexpr QuantityKind length{{.length = 1}, "a length", "4.2m or 5mm"};
inline constexpr QuantityKind time{{.time = 1}, "a time", "2s or 50ms"};
inline constexpr QuantityKind speed{{.length = 1, .time = -1}, "a speed", "30m/s or 100km/h"};
}  // namespace quantity

/// The whole of `text` as a finite number, whatever the locale.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// The value in SI units; a bare number already is. Throws InputError, beginning with `place`.
[[nodiscard]] double parse_quantity(std::string_view text, const QuantityKind& kind, std::string_view place);

/// "48 MB", "2.6 GB".
[[nodiscard]] std::string format_bytes(double bytes);

/// "12 s", "3 min 20 s", "5 h 10 min".
[[nodiscard]] std::string format_duration(double seconds);

}  // namespace tailrace
