#pragma once

#include <array>
#include <memory>
#include <string>

#include "tailrace/base/vec.hpp"

namespace tailrace {

/// A number, or a formula in x, y, z and t. All is in SI units. The threads of an OpenMP team may call it at once.
class Expression {
 public:
  Expression(double value = 0) : value_(value) {}
  /// Throws InputError, beginning with `place`.
  Expression(const std::string& text, const std::string& place);

  [[nodiscard]] double operator()(Vec3 point, double time) const { return formula_ ? evaluate(point, time) : value_; }

  [[nodiscard]] bool is_constant() const { return !formula_; }
  [[nodiscard]] bool uses_position() const { return uses_position_; }
  [[nodiscard]] bool uses_time() const { return uses_time_; }
  /// Of one that is not constant.
  [[nodiscard]] const std::string& text() const;

 private:
  struct Formula;
  [[nodiscard]] double evaluate(Vec3 point, double time) const;

  double value_ = 0;
  bool uses_position_ = false, uses_time_ = false;
  std::shared_ptr<Formula> formula_;
};

struct VectorExpression {
  std::array<Expression, 3> components;

  [[nodiscard]] static VectorExpression of(Vec3 v) { return {{v.x, v.y, v.z}}; }
  [[nodiscard]] Vec3 operator()(Vec3 point, double time) const {
    return {components[0](point, time), components[1](point, time), components[2](point, time)};
  }
  [[nodiscard]] bool uses_position() const { return std::ranges::any_of(components, &Expression::uses_position); }
  [[nodiscard]] bool uses_time() const { return std::ranges::any_of(components, &Expression::uses_time); }
  [[nodiscard]] bool is_zero() const { return !uses_position() && !uses_time() && (*this)({}, 0) == Vec3{}; }
};

}  // namespace tailrace
