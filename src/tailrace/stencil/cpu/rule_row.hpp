// A rule along one row, in a loop that the compiler can vectorise because it knows no edge.
#pragma once

#include "tailrace/compute/vectorized.hpp"
#include "tailrace/stencil/cpu/tiles.hpp"
#include "tailrace/stencil/rule.hpp"

namespace tailrace::stencil::cpu {

/// The rows that a rule can see. An axial rule has its own, and then those along y, z and w in turn.
template <class Rule>
struct Rows {
  using R = Reach<Rule>;
  static constexpr int count = R::axial ? 1 + 2 * (R::y + R::z + R::w) : R::rows;

  KERNEL static constexpr int place(int dy, int dz, int dw) {
    if (!R::axial) return R::row(dy, dz, dw);
    const int distance = dy + dz + dw, before = dy != 0 ? 0 : dz != 0 ? R::y : R::y + R::z;
    return distance == 0 ? 0 : 2 * before + (distance > 0 ? 2 * distance : -2 * distance - 1);
  }

  static std::vector<Offset> offsets() {
    std::vector<Offset> all(count);
    const Shape box{1, 2 * R::y + 1, 2 * R::z + 1, 2 * R::w + 1};
    for (int i = 0; i < R::rows; ++i) {
      const Offset d{0, box.cell(i).y - R::y, box.cell(i).z - R::z, box.cell(i).w - R::w};
      if (!R::axial || (d.y * d.z == 0 && d.y * d.w == 0 && d.z * d.w == 0)) all[place(d.y, d.z, d.w)] = d;
    }
    return all;
  }
};

template <class Rule, class T>
struct Neighborhood {
  const T* const* rows;
  int x;

  KERNEL T operator()(int dx = 0, int dy = 0, int dz = 0, int dw = 0) const {
    return (rows[Rows<Rule>::place(dy, dz, dw)] + dx)[x];
  }
};

template <class Rule, class T, int Inputs, int Outputs>
struct RuleRow {
  INLINE static void run(const void* shared, const T* const* rows, T* const* out, int count) {
    const Rule rule = *static_cast<const Rule*>(shared);  // a copy that no store can change
    INDEPENDENT
    for (int x = 0; x < count; ++x) {
      const auto values = evaluate<T, Inputs, Outputs>(
          rule, [=](int k) { return Neighborhood<Rule, T>{rows + k * Rows<Rule>::count, x}; });
      UNROLLED
      for (int k = 0; k < Outputs; ++k) out[k][x] = values[k];
    }
  }
};

template <class Loop, class T>
auto choose_build(const Device& device) {
  return tailrace::cpu::Vectorized<Loop, void, const void*, const T* const*, T* const*, int>::choose(device);
}

template <class Rule, class T, int Inputs, int Outputs>
void run(const Device& device, const Rule& rule, const Pass<T, Inputs, Outputs>& pass) {
  const RowRule<T> row{choose_build<RuleRow<Rule, T, Inputs, Outputs>, T>(device), &rule, Rule::reach,
                       Rows<Rule>::offsets()};
  run_tiles<T>(device, row, pass.domain, pass.in, pass.out, pass.steps);
}

}  // namespace tailrace::stencil::cpu
