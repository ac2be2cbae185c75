// One bar of each primitive that looks at earlier bars. Fast engines hand their doubtful bars to this code.
#pragma once

#include <cstdint>
#include <span>

#include "base/value.h"
#include "plan/op.h"

namespace hullspeed::reference {

/// A sum that keeps what each addition rounds away (Knuth's TwoSum).
struct CompensatedSum {
  double sum = 0;
  double lost = 0;

  void add(double x) {
    const double next = sum + x;
    const double taken = next - sum;
    lost += (sum - (next - taken)) + (x - taken);
    sum = next;
  }
  double total() const { return sum + lost; }
};

/// A compensated sum of values, and the plain sum of their sizes.
struct Total {
  CompensatedSum value;
  double size = 0;

  void add(Value x, double weight = 1) {
    value.add(weight * x.value);
    size += weight * x.size;
  }
  Value over(double divisor) const { return checked(value.total() / divisor, size / divisor); }
};

/// An operation for which plan::is_window() holds, on a full window, oldest bar first.
Value window(plan::Op op, std::span<const Value> bars);

/// The state of plan::Op::smooth.
struct Smoother {
  Total start;
  std::int32_t seen = 0;
  Value y;

  Value next(Value x, std::int32_t n, double alpha) {
    if (seen == n) {
      y = checked(y.value + alpha * (x.value - y.value), y.size + alpha * (x.size - y.size));
    } else {
      start.add(x);
      if (++seen == n) y = start.over(n);
    }
    if (!x.defined() || (seen == n && !y.defined())) *this = {};
    return y;
  }
};

/// The state of plan::Op::value_when.
struct Holder {
  Value held;

  Value next(Value condition, Value x) {
    if (!condition.is_false()) held = condition.is_true() ? x : Value{};
    return held;
  }
};

/// The state of plan::Op::sum_since.
struct Accumulator {
  Total total{.size = not_a_number};

  Value next(Value condition, Value x) {
    if (!condition.is_false()) total = {.size = condition.is_true() ? 0 : not_a_number};
    total.add(x);
    return total.over(1);
  }
};

/// The state of plan::Op::cross.
struct Crossing {
  bool was_below = false;

  Value next(Value above, Value below) {
    if (!above.defined() || !below.defined()) {
      was_below = false;
      return {};
    }
    const bool crossed = above.is_true() && was_below;
    if (above.is_true() || below.is_true()) was_below = !above.is_true();
    return truth(crossed);
  }
};

}  // namespace hullspeed::reference
