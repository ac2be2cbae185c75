#include "plan/parts.h"

#include <unordered_map>

namespace hullspeed::plan {

Part::Part(const Plan& whole, const std::vector<NodeId>& wanted,
           const std::function<bool(NodeId)>& is_given) {
  std::unordered_map<NodeId, NodeId> new_id{{no_node, no_node}};
  const auto append = [&](const Node& node) {
    plan.nodes.push_back(node);
    return static_cast<NodeId>(plan.nodes.size() - 1);
  };
  for (const NodeId id : nodes_under(whole, wanted, is_given)) {
    Node node = whole.nodes[id];
    if (is_given(id)) {
      const NodeId values = append({.op = Op::given, .n = static_cast<std::int32_t>(given.size())});
      given.push_back(id);
      new_id[id] =
          node.condition
              ? append(
                    {.op = Op::greater, .condition = true, .a = values, .b = append({.constant = datum(0)})})
              : values;
      continue;
    }
    for (NodeId* operand : {&node.a, &node.b, &node.c}) *operand = new_id.at(*operand);
    plan.has_states |= node.op == Op::earlier;
    new_id[id] = append(node);
  }
  for (Node& node : plan.nodes) node.recalled = new_id.at(node.recalled);
  for (const NodeId id : wanted) plan.named.push_back({"", roots.emplace_back(new_id.at(id))});
}

}  // namespace hullspeed::plan
