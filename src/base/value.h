// A number with its size, and the tie rule. docs/exactness.md gives the table that this file implements.
// Every engine, and the folding of constants, answers to these functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace hullspeed {

inline constexpr double tie_tolerance = 1e-14;
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// `size` is the scale of the numbers that `value` was made from. Both are finite, or both are NaN, which
/// means undefined. A condition is 1, 0 or undefined.
struct Value {
  double value = not_a_number;
  double size = not_a_number;

  bool defined() const { return !std::isnan(value); }
  bool is_true() const { return value == 1; }
  bool is_false() const { return value == 0; }
};

/// Overflow makes a value undefined.
inline Value checked(double value, double size) {
  return std::abs(value) + size < infinity ? Value{value, size} : Value{};
}
/// Data, or a constant.
inline Value datum(double value) { return checked(value, std::abs(value)); }
inline Value truth(bool holds) { return holds ? Value{1, 1} : Value{0, 0}; }

inline bool exceeds(Value a, Value b) { return a.value - b.value > tie_tolerance * (a.size + b.size); }
inline bool ties(Value a, Value b) {
  return std::abs(a.value - b.value) <= tie_tolerance * (a.size + b.size);
}
inline bool ties_zero(Value a) { return ties(a, {0, 0}); }
inline bool is_positive(Value a) { return exceeds(a, {0, 0}); }

inline Value operator-(Value a) { return {-a.value, a.size}; }
inline Value operator+(Value a, Value b) { return checked(a.value + b.value, a.size + b.size); }
inline Value operator-(Value a, Value b) { return checked(a.value - b.value, a.size + b.size); }
inline Value operator*(Value a, Value b) {
  return checked(a.value * b.value, std::max(std::abs(a.value) * b.size, std::abs(b.value) * a.size));
}
inline Value operator/(Value a, Value b) {
  if (ties_zero(b)) return {};
  const double quotient = a.value / b.value;
  return checked(quotient, std::max(a.size, std::abs(quotient) * b.size) / std::abs(b.value));
}

inline Value absolute(Value a) { return {std::abs(a.value), a.size}; }
inline Value square_root(Value a) {
  if (ties_zero(a)) return {0, 0};
  const double root = std::sqrt(a.value);
  return checked(root, a.size / root);
}
inline Value logarithm(Value a) {
  if (!is_positive(a)) return {};
  const double result = std::log(a.value);
  return checked(result, std::max(std::abs(result), a.size / a.value));
}
inline Value exponential(Value a) {
  const double result = std::exp(a.value);
  return checked(result, result * std::max(1.0, a.size));
}
/// A value that ties a whole number is that number, so floor(0.29 * 100) is 29.
inline Value floored(Value a) {
  const Value nearest = datum(std::nearbyint(a.value));
  return ties(a, nearest) ? nearest : datum(std::floor(a.value));
}
/// A value that ties a half, and no whole number, goes to the even neighbour.
inline Value rounded(Value a) {
  const Value nearest = datum(std::nearbyint(a.value));
  const Value half = datum(std::floor(a.value) + 0.5);
  return ties(a, half) && !ties(a, nearest) ? datum(std::nearbyint(half.value)) : nearest;
}
inline Value smaller(Value a, Value b) {
  if (!a.defined() || !b.defined()) return {};
  return {std::min(a.value, b.value), std::max(a.size, b.size)};
}
inline Value larger(Value a, Value b) {
  if (!a.defined() || !b.defined()) return {};
  return {std::max(a.value, b.value), std::max(a.size, b.size)};
}

}  // namespace hullspeed
