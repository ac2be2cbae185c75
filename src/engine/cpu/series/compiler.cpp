#include "engine/cpu/series/compiler.h"

#include <ranges>

namespace hullspeed::cpu {

SeriesCompiler::SeriesCompiler(const plan::Plan& plan, Program& program, Monitor* monitor,
                               std::span<const Verdicts> verdicts)
    : plan_(plan),
      program_(program),
      traits_(traits_of(plan)),
      forms_(plan.nodes.size()),
      careful_(plan),
      frames_(plan, monitor) {
  for (NodeId id = 0; id < static_cast<NodeId>(plan.nodes.size()); ++id) {
    if (plan.nodes[id].op == Op::smooth && plan.nodes[id].frame == 0 && !traits_[id].never) {
      waiting_smoothers_[{traits_[id].level, traits_[id].only_meets_input()}].push_back(id);
    }
  }
  for (const Verdicts& given : verdicts) {
    verdicts_[pair_key(plan.nodes[given.node].a, plan.nodes[given.node].b)] = &given;
  }
  comparisons_.reserve(plan.setups.size());
}

std::size_t SeriesCompiler::lay_out() {
  // A reader is made after its sources, so going backwards settles its own look-back before theirs.
  for (const Dependency& dependency : std::views::reverse(dependencies_)) {
    dependency.source->look_back(dependency.reader->pad + dependency.lag);
  }
  for (const auto& [leaf, array] : striped_leaves_) leaf->look_back = std::max(leaf->look_back, array->pad);
  for (const Leaf& leaf : leaves_) leaf.exact.look_back(leaf.look_back);

  std::size_t history = 0, pad = 0, kept = 0;
  for (const StripedArray& array : striped_arrays_) pad = std::max(pad, array.pad);
  for (const ExactArray& array : exact_arrays_) {
    history = std::max(history, array.history);
    kept += array.history * sizeof(Value);
  }
  for (const plan::Node& node : plan_.nodes) {
    if (node.frame != 0) kept += plan_.frames[node.frame].count * sizeof(Value);
  }
  return kept + program_.lay_out(history, pad);
}

}  // namespace hullspeed::cpu
