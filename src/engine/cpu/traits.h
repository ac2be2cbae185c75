// The first pass over a plan: what the other passes need to know about each node.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/plan.h"

namespace hullspeed::cpu {

/// A long window is split at a multiple of this, which is as far as a usual stripe looks back.
inline constexpr std::int32_t split_step = 512;

/// What is known of one node before any bar is read.
struct Traits {
  bool never_defined = false;  ///< Undefined on every bar, such as a window longer than the data.
  bool windowed = false;  ///< A window that is computed with an error bound, or made from one in that way.
  bool may_be_unknown =
      false;  ///< It is made from such a `stdev`, and so gives up on bars near a zero root or divisor.
  bool averaged = false;  ///< Made from a filter or a summed window, so it seldom ties.
  bool linear = false;    ///< A sum, a lag, or a product with a constant.
  /// StateCompiler computes it: it lies on a cycle, reads a state's past, or is made bar by bar from such
  /// nodes that few others read.
  bool stepped = false;
  bool in_filter_chain = false;  ///< It is stepped only because that is quicker. See filter_chains.h.
  bool has_few_readers = false;  ///< Outside its component, so each of them may compute it again.
  std::int32_t component = 0;    ///< The same for all nodes of one cycle, or one filter chain.
  /// The most recursive filters and stepped components along any chain of operands, itself included. Those of
  /// one level do not depend on each other.
  std::int32_t level = 0;
  std::int32_t users = 0;        ///< Nodes that have it as an operand.
  std::int32_t comparisons = 0;  ///< Of its users, the `greater` nodes.
  /// If it is a recursive filter, the comparisons that set it against its own input.
  std::int32_t input_comparisons = 0;
  plan::NodeId group = plan::no_node;  ///< The same for all series that are linked by comparisons.
  /// If it is linear in `sum` windows alone, or `wma` alone, and all are of one series: one of those windows.
  plan::NodeId inner_window = plan::no_node;
  /// A long window, which is taken as an exact one that it shares with others, and a short one before that.
  bool is_split = false;
  bool goes_first = false;   ///< A window of such a series, which is better taken before the inner ones.
  std::size_t reach = 0;     ///< If it is bounded: how many bars back its taps reach.
  std::int64_t warm_up = 0;  ///< It is undefined on at least this many first bars.

  /// Whether the bounded path works it out from its operands, rather than taking its exact values.
  bool bounded() const { return windowed || (linear && averaged); }
  /// Whether it is a filter whose every user compares it with its own input, as a MACD's signal line is.
  bool only_compared_with_input() const {
    return input_comparisons > 0 && input_comparisons == users && !never_defined && !stepped;
  }
};

std::vector<Traits> traits_of(const plan::Plan& plan);

}  // namespace hullspeed::cpu
