// The primitives: what every strategy comes down to, and all that an engine implements.
#pragma once

#include <cstdint>

#include "base/value.h"

namespace hullspeed::lang {

/// `a`, `b` and `c` are a node's operands and `n` its whole number. An operand called a condition is always
/// a node that yields one, or a constant 1, 0 or undefined. A condition serves as the number 1 or 0 anywhere.
enum class Op : std::uint8_t {
  constant,  // `constant` on every bar
  input,     // Plan::inputs[n]

  // Bar by bar. See apply().
  negate,
  abs,
  sqrt,
  log,
  exp,
  floor,
  round,
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  greater,      // a condition: a > b. The other comparisons are built from this and logic.
  logical_not,  // a condition, of a condition
  logical_and,  // a condition, of two
  logical_or,   // a condition, of two
  defined,      // a condition that is never undefined: whether a has a value
  choose,       // b where condition a holds, else c. A number, even between conditions.

  lag,  // a, n >= 1 bars ago. A condition if a is one.

  // Over the last n >= 1 bars of a.
  sum,
  wma,
  stdev,
  highest,
  lowest,

  // With memory of all earlier bars. An undefined a wipes it.
  smooth,      // y += alpha * (a - y) from the mean of the first n, where alpha = constant.value in (0, 1]
  value_when,  // b on the last bar where condition a held. A number.
  sum_since,   // the sum of b from the last bar where condition a held, that bar included
  cross,  // a condition: a holds, and b alone held on the last bar where either did. Both are conditions.

  expand,  // a, which lives in frame n, as the base bars see it. A number.
};

inline bool is_bar_by_bar(Op op) { return op >= Op::negate && op <= Op::choose; }
inline bool is_window(Op op) { return op >= Op::sum && op <= Op::lowest; }

/// One bar of an operation for which is_bar_by_bar() holds.
inline Value apply(Op op, Value a, Value b = {}, Value c = {}) {
  const bool both = a.defined() && b.defined();
  switch (op) {
    case Op::negate: return -a;
    case Op::abs: return absolute(a);
    case Op::sqrt: return square_root(a);
    case Op::log: return logarithm(a);
    case Op::exp: return exponential(a);
    case Op::floor: return floored(a);
    case Op::round: return rounded(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::min: return smaller(a, b);
    case Op::max: return larger(a, b);
    case Op::greater: return both ? truth(exceeds(a, b)) : Value{};
    case Op::logical_not: return a.defined() ? truth(a.is_false()) : Value{};
    case Op::logical_and: return both ? truth(a.is_true() && b.is_true()) : Value{};
    case Op::logical_or: return both ? truth(a.is_true() || b.is_true()) : Value{};
    case Op::defined: return truth(a.defined());
    case Op::choose: return a.is_true() ? b : a.is_false() ? c : Value{};
    default: return {};
  }
}

}  // namespace hullspeed::lang
