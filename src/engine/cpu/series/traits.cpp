#include "engine/cpu/series/traits.h"

#include <algorithm>
#include <map>

namespace hullspeed::cpu {
namespace {

/// A constant links nothing, since it may be compared with series of any scale.
void group_compared(const plan::Plan& plan, std::vector<Traits>& all) {
  const auto root = [&](plan::NodeId id) {
    while (all[id].group != id) id = all[id].group = all[all[id].group].group;
    return id;
  };
  for (std::size_t id = 0; id < all.size(); ++id) all[id].group = static_cast<plan::NodeId>(id);
  for (const plan::Node& node : plan.nodes) {
    if (node.op != plan::Op::greater) continue;
    if (plan.nodes[node.a].op == plan::Op::constant || plan.nodes[node.b].op == plan::Op::constant) continue;
    all[root(node.a)].group = root(node.b);
  }
  for (std::size_t id = 0; id < all.size(); ++id) all[id].group = root(static_cast<plan::NodeId>(id));
}

bool is_linear_window(plan::Op op) { return op == plan::Op::sum || op == plan::Op::wma; }

plan::NodeId inner_window_of(const plan::Plan& plan, const std::vector<Traits>& all, plan::NodeId id) {
  const plan::Node& node = plan.nodes[id];
  if (is_linear_window(node.op)) return id;
  if (!all[id].linear) return plan::no_node;
  if (node.b == plan::no_node || plan.nodes[node.b].op == plan::Op::constant) return all[node.a].inner_window;
  const plan::NodeId left = all[node.a].inner_window, right = all[node.b].inner_window;
  if (plan.nodes[node.a].op == plan::Op::constant) return right;
  if (left == plan::no_node || right == plan::no_node) return plan::no_node;
  const bool alike = plan.nodes[left].op == plan.nodes[right].op && plan.nodes[left].a == plan.nodes[right].a;
  return alike ? left : plan::no_node;
}

/// Windows commute, and the one taken first costs a running sum. So of nested windows, that one goes first
/// which more nodes have in common.
void order_windows(const plan::Plan& plan, std::vector<Traits>& all) {
  std::map<std::tuple<plan::NodeId, plan::Op, plan::Op, std::int32_t>, std::vector<plan::NodeId>> by_outer;
  std::map<plan::NodeId, std::size_t> by_inner;
  for (plan::NodeId id = 0; id < static_cast<plan::NodeId>(all.size()); ++id) {
    if (!all[id].windowed) continue;
    all[id].inner_window = inner_window_of(plan, all, id);
    const plan::Node& node = plan.nodes[id];
    if (!is_linear_window(node.op) || all[node.a].inner_window == plan::no_node) continue;
    const plan::Node& inner = plan.nodes[all[node.a].inner_window];
    by_outer[{inner.a, inner.op, node.op, node.n}].push_back(id);
    ++by_inner[node.a];
  }
  for (const auto& [outer, ids] : by_outer) {
    for (const plan::NodeId id : ids) all[id].goes_first = ids.size() > by_inner[plan.nodes[id].a];
  }
}

}  // namespace

std::vector<Traits> traits_of(const plan::Plan& plan) {
  using plan::Op;
  const auto bars = static_cast<std::int64_t>(plan.frames.front().count);
  const auto is_constant = [&](plan::NodeId id) {
    return id != plan::no_node && plan.nodes[id].op == Op::constant;
  };
  std::vector<Traits> all(plan.nodes.size());
  for (std::size_t id = 0; id < all.size(); ++id) {
    const plan::Node& node = plan.nodes[id];
    if (node.frame != 0 || node.op == Op::expand) continue;
    Traits& traits = all[id];
    bool from_window = false;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand == plan::no_node) continue;
      Traits& source = all[operand];
      ++source.users;
      source.comparisons += node.op == Op::greater;
      source.input_comparisons += node.op == Op::greater && plan.nodes[operand].op == Op::smooth &&
                                  plan.nodes[operand].a == (operand == node.a ? node.b : node.a);
      // One hole would spoil a running sum to the end of its stripe, so a window takes such a series exactly.
      if (plan::is_window(node.op) && source.holed) source.windowed = source.linear = source.holed = false;
      from_window |= source.windowed;
      traits.holed |= source.holed;
      traits.smoothed |= source.smoothed;
      traits.level = std::max(traits.level, source.level);
      traits.warm_up = std::max(traits.warm_up, source.warm_up);
    }

    switch (node.op) {
      case Op::constant: traits.warm_up = node.constant.defined() ? 0 : bars; break;
      case Op::defined: traits.warm_up = 0; break;
      case Op::choose: traits.warm_up = all[node.a].warm_up; break;
      case Op::lag:
        traits.warm_up += node.n;
        traits.linear = !node.condition;
        traits.windowed = from_window;
        break;
      case Op::negate:
      case Op::add:
      case Op::subtract:
        traits.linear = true;
        traits.windowed = from_window;
        break;
      case Op::multiply:
      case Op::divide:
        traits.linear = is_constant(node.b) || (node.op == Op::multiply && is_constant(node.a));
        traits.windowed = from_window;
        if (node.op == Op::divide && is_constant(node.b) && ties_zero(plan.nodes[node.b].constant)) {
          traits.warm_up = bars;
        }
        break;
      case Op::abs:
      case Op::sqrt:
      case Op::min:
      case Op::max: traits.windowed = from_window; break;
      case Op::sum:
      case Op::wma:
      case Op::stdev: traits.windowed = !is_constant(node.a); break;
      case Op::smooth:
        traits.smoothed = true;
        ++traits.level;
        break;
      default: break;
    }
    if (plan::is_window(node.op) || node.op == Op::smooth) traits.warm_up += node.n - 1;
    traits.holed |= node.op == Op::stdev || node.op == Op::sqrt || (node.op == Op::divide && !traits.linear);
    traits.holed &= traits.windowed;
    traits.never = traits.warm_up >= bars;
    if (traits.never) traits.windowed = traits.linear = false;
  }
  group_compared(plan, all);
  order_windows(plan, all);
  return all;
}

}  // namespace hullspeed::cpu
