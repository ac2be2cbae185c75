#pragma once

#include <map>
#include <memory>

#include "engine/cpu/stepper/lane_batch.h"

namespace hullspeed::cpu {

/// The pass that computes states which read no position, what is made from them alone, and filter chains
/// (Traits::stepped). Those of one shape and level step through each tile side by side.
class StateCompiler : Pass {
 public:
  StateCompiler(const Pass& inputs, ExactCompiler& exact, LaneInputs& lane_inputs);
  ~StateCompiler();

  Exact series(NodeId id);
  /// The node must yield a condition.
  Condition condition(NodeId id);

 private:
  class Group;
  /// A node that another pass reads.
  struct Root {
    Group* group = nullptr;
    std::size_t batch = 0;
    Exact numbers;
    Condition condition;
  };

  bool is_inside(NodeId reader, NodeId id) const;
  void find_roots();
  void form_groups(const std::vector<NodeId>& ids);
  const Root& compiled(NodeId id);
  void add_batch(Group& group, std::size_t index);

  ExactCompiler& exact_;
  LaneInputs& inputs_;
  bool has_found_roots_ = false;
  std::map<std::int32_t, std::vector<NodeId>> ungrouped_;  // By level.
  std::unordered_map<NodeId, Root> roots_;
  std::vector<std::unique_ptr<Group>> groups_;
};

}  // namespace hullspeed::cpu
