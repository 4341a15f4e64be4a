#pragma once

#include <array>
#include <string_view>

namespace tailrace {

struct Fluid {
  double density = 1;    ///< kg/m³
  double viscosity = 1;  ///< kinematic, m²/s
};

struct NamedFluid {
  std::string_view name;
  Fluid fluid;
  double sound_speed;  ///< m/s
};

/// At 20 °C and one atmosphere.
inline constexpr std::array named_fluids{
    NamedFluid{"air", {1.204, 1.81e-5 / 1.204}, 343},
    NamedFluid{"water", {1000, 1.0e-3 / 1000}, 1480},
};

}  // namespace tailrace
