#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tailrace/base/portable.hpp"

namespace tailrace {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A point or a vector of a drawing.
struct Vec2 {
  double x = 0, y = 0;

  friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec2 operator*(double s, Vec2 a) { return {s * a.x, s * a.y}; }
  friend Vec2 operator/(Vec2 a, double s) { return {a.x / s, a.y / s}; }
  friend double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
  friend double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
  friend Vec2 lower(Vec2 a, Vec2 b) { return {std::min(a.x, b.x), std::min(a.y, b.y)}; }
  friend Vec2 upper(Vec2 a, Vec2 b) { return {std::max(a.x, b.x), std::max(a.y, b.y)}; }
  friend bool operator==(Vec2, Vec2) = default;
  static constexpr Vec2 all(double value) { return {value, value}; }
};

/// A point or a vector in space. A 2D flow lies in the plane z = 0.
struct Vec3 {
  double x = 0, y = 0, z = 0;

  KERNEL double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  KERNEL double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  KERNEL Vec3& operator+=(Vec3 b) { return *this = *this + b; }
  KERNEL friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  KERNEL friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  KERNEL friend Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
  KERNEL friend Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
  KERNEL friend double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  KERNEL friend Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend double norm(Vec3 a) { return std::sqrt(dot(a, a)); }
  friend double largest(Vec3 a) { return std::max({a.x, a.y, a.z}); }
  friend Vec3 lower(Vec3 a, Vec3 b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
  friend Vec3 upper(Vec3 a, Vec3 b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }
  friend bool operator==(Vec3, Vec3) = default;
  static constexpr Vec3 all(double value) { return {value, value, value}; }
  static constexpr Vec3 unit(int axis) { return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0}; }
};

/// Seen from outside its body, the corners run anticlockwise.
using Triangle = std::array<Vec3, 3>;

/// An upright box. It starts empty and grows to hold points.
template <class Vec>
struct Box {
  Vec low = Vec::all(infinity), high = Vec::all(-infinity);

  void include(Vec p) {
    low = lower(low, p);
    high = upper(high, p);
  }
  [[nodiscard]] bool contains(Vec p) const { return lower(low, p) == low && upper(high, p) == high; }
  [[nodiscard]] bool overlaps(const Box& other) const {
    const Vec start = upper(low, other.low);
    return lower(start, lower(high, other.high)) == start;
  }
  [[nodiscard]] Box within(const Box& other) const { return {upper(low, other.low), lower(high, other.high)}; }
  [[nodiscard]] Box grown(double margin) const { return {low - Vec::all(margin), high + Vec::all(margin)}; }
  [[nodiscard]] Vec size() const { return high - low; }
  [[nodiscard]] Vec center() const { return 0.5 * (low + high); }
};

using Box2 = Box<Vec2>;
using Box3 = Box<Vec3>;

}  // namespace tailrace
