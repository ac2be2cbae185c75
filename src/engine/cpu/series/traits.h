// What the compiler needs to know about each node before it starts.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/plan.h"

namespace hullspeed::cpu {

struct Traits {
  bool never = false;       ///< Undefined on every bar, such as a window longer than the data.
  bool windowed = false;    ///< Made from sum, wma or stdev by operations that have error bounds.
  bool smoothed = false;    ///< Made from a recursive filter, so it seldom ties.
  bool holed = false;       ///< Its bounded form leaves out bars near a zero root or divisor.
  bool linear = false;      ///< A sum, a lag, or a product with a constant.
  std::uint16_t level = 0;  ///< The most recursive filters along any chain of operands, itself included.
  std::int32_t users = 0;
  std::int32_t comparisons = 0;  ///< `greater` nodes that have it on the left or right.
  std::int32_t input_comparisons =
      0;  ///< Of those, the ones that compare a recursive filter with its own input.
  plan::NodeId group = plan::no_node;  ///< The same for all series that are linked by comparisons.
  /// If it is linear in `sum` windows alone, or `wma` alone, and all are of one series: one of those windows.
  plan::NodeId inner_window = plan::no_node;
  bool goes_first = false;   ///< A window of such a series, which is better taken before the inner ones.
  std::int64_t warm_up = 0;  ///< It is undefined on at least this many first bars.

  /// Whether the bounded path works it out from its operands, rather than taking its exact values.
  bool bounded() const { return windowed || (linear && smoothed); }
  /// Whether it is a filter that is used for nothing but those, as a signal line is.
  bool only_meets_input() const { return input_comparisons > 0 && input_comparisons == users && !never; }
};

std::vector<Traits> traits_of(const plan::Plan& plan);

}  // namespace hullspeed::cpu
