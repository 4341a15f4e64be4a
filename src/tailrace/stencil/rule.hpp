// A rule is a struct that maps the neighbourhoods of a cell, one for each input array, to a value or a std::array:
//
//   struct Laplacian {
//     static constexpr Offset reach{1, 1};  // no offset is larger
//     static constexpr bool axial = true;   // optional, and faster in 3D: no offset is diagonal
//     KERNEL float operator()(const auto& u) const { return u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u(0, 0); }
//   };
#pragma once

#include <type_traits>
#include <utility>

#include "tailrace/stencil/shape.hpp"

namespace tailrace::stencil {

template <class Rule>
constexpr bool is_axial() {
  if constexpr (requires { Rule::axial; }) return Rule::axial;
  return false;
}

/// The reach as plain numbers, which device code can use.
template <class Rule>
struct Reach {
  static constexpr int x = Rule::reach.x, y = Rule::reach.y, z = Rule::reach.z, w = Rule::reach.w;
  static constexpr bool axial = is_axial<Rule>();
  static constexpr int rows = (2 * y + 1) * (2 * z + 1) * (2 * w + 1);

  KERNEL static constexpr int row(int dy, int dz, int dw) {
    return ((dw + w) * (2 * z + 1) + dz + z) * (2 * y + 1) + dy + y;
  }
};

/// The rule's outputs, where `around(k)` gives the neighbourhood in input k.
template <class T, int Outputs, class Rule, class Around, int... K>
KERNEL std::array<T, Outputs> evaluate(const Rule& rule, Around around, std::integer_sequence<int, K...> /*inputs*/) {
  if constexpr (std::is_arithmetic_v<decltype(rule(around(K)...))>) {
    static_assert(Outputs == 1, "a rule with several outputs returns a std::array");
    return {static_cast<T>(rule(around(K)...))};
  } else {
    return rule(around(K)...);
  }
}

template <class T, int Inputs, int Outputs, class Rule, class Around>
KERNEL std::array<T, Outputs> evaluate(const Rule& rule, Around around) {
  return evaluate<T, Outputs>(rule, around, std::make_integer_sequence<int, Inputs>{});
}

}  // namespace tailrace::stencil
