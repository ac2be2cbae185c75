#include "engine/reference/primitives.h"

namespace hullspeed::reference {
namespace {

Value window_sum(std::span<const Value> bars) {
  Total total;
  for (const Value x : bars) total.add(x);
  return total.over(1);
}

Value weighted_average(std::span<const Value> bars) {
  Total total;
  double weight = 0;
  for (const Value x : bars) total.add(x, ++weight);
  return total.over(weight * (weight + 1) / 2);
}

/// Measures from the newest value, so that equal values have a deviation of exactly 0.
Value deviation(std::span<const Value> bars) {
  const auto n = static_cast<double>(bars.size());
  const double origin = bars.back().value;
  Total offsets;
  for (const Value x : bars) offsets.add({x.value - origin, x.size});
  const Value mean = offsets.over(n);
  CompensatedSum squares;
  for (const Value x : bars) {
    const double distance = (x.value - origin) - mean.value;
    squares.add(distance * distance);
  }
  return checked(std::sqrt(squares.total() / n), mean.size);
}

Value extreme(std::span<const Value> bars, Value (*pick)(Value, Value)) {
  Value result = bars.front();
  for (const Value x : bars) result = pick(result, x);
  return result;
}

}  // namespace

Value window(plan::Op op, std::span<const Value> bars) {
  switch (op) {
    case plan::Op::sum: return window_sum(bars);
    case plan::Op::wma: return weighted_average(bars);
    case plan::Op::stdev: return deviation(bars);
    case plan::Op::highest: return extreme(bars, larger);
    default: return extreme(bars, smaller);
  }
}

}  // namespace hullspeed::reference
