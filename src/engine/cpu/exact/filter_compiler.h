#pragma once

#include <deque>
#include <map>

#include "engine/cpu/exact/exact_compiler.h"

namespace hullspeed::cpu {

/// The pass that computes `smooth` nodes. A recursive filter waits for its own last result, so each step
/// advances several side by side. Its results are the reference's, bit for bit.
class FilterCompiler : Pass {
 public:
  FilterCompiler(const Pass& inputs, ExactCompiler& exact);

  ExactArray* values(NodeId filter);
  /// Where a filter's input is above it, and where below. The filter's values are not stored.
  BitArray* against_input(NodeId filter);

 private:
  std::vector<NodeId> group_with(NodeId first);
  template <class Out>
  Out* output(NodeId filter, std::vector<Out*>& outputs);

  ExactCompiler& exact_;
  std::vector<ExactArray*> values_;                             // By node.
  std::vector<BitArray*> comparisons_;                          // By node.
  std::map<std::pair<int, bool>, std::deque<NodeId>> waiting_;  // By level and only_compared_with_input().
};

}  // namespace hullspeed::cpu
