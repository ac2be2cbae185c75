#include "lang/strategy/builtins.h"

#include <array>

namespace hullspeed::lang {

std::span<const Builtin> builtins() {
  using enum Builtin::Form;
  static constexpr auto all = std::to_array<Builtin>({
      {"abs", "x", 1, plain, Op::abs, "Absolute value."},
      {"sqrt", "x", 1, plain, Op::sqrt, "Square root; undefined below 0."},
      {"log", "x", 1, plain, Op::log, "Natural logarithm; undefined unless x is above 0."},
      {"exp", "x", 1, plain, Op::exp, "e to the power of x."},
      {"floor", "x", 1, plain, Op::floor, "The whole number at or below x."},
      {"round", "x", 1, plain, Op::round, "The nearest whole number; halves go to the even one."},
      {"min", "a, b, ...", 2, chain, Op::min, "The smallest of the values, bar by bar."},
      {"max", "a, b, ...", 2, chain, Op::max, "The largest of the values, bar by bar."},
      {"if", "condition, a, b", 3, plain, Op::choose, "a where the condition holds, otherwise b."},
      {"defined", "x", 1, plain, Op::defined, "Whether x has a value."},
      {"crosses_above", "a, b", 2, cross_above, Op::cross,
       "a is above b, and was below it when they last differed."},
      {"crosses_below", "a, b", 2, cross_below, Op::cross,
       "a is below b, and was above it when they last differed."},
      {"timeframe", "\"4h\", x", 2, timeframe, Op::expand, "x on longer bars, as of the last one finished."},
      {"value_when", "condition, x", 2, plain, Op::value_when, "x on the last bar where the condition held."},
      {"sum_since", "condition, x", 2, plain, Op::sum_since,
       "Sum of x from the last bar where the condition held."},
      {"sum", "x, n", 2, window, Op::sum, "Sum of the last n values."},
      {"highest", "x, n", 2, window, Op::highest, "Largest of the last n values."},
      {"lowest", "x, n", 2, window, Op::lowest, "Smallest of the last n values."},
      {"stdev", "x, n", 2, window, Op::stdev, "Population standard deviation of the last n values."},
      {"smooth", "x, n, alpha", 3, smooth, Op::smooth,
       "Exponential smoothing by alpha, from the mean of the first n."},
      {"sma", "x, n", 2, mean, Op::sum, "Simple moving average."},
      {"wma", "x, n", 2, window, Op::wma,
       "Weighted moving average, with weights from 1 up to n for the newest."},
  });
  return all;
}

}  // namespace hullspeed::lang
