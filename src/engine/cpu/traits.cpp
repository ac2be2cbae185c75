#include "engine/cpu/traits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/components.h"
#include "base/disjoint_sets.h"
#include "engine/cpu/bounded/nonlinear.h"
#include "engine/cpu/stepper/shape.h"

namespace hullspeed::cpu {
namespace {

/// A stripe is as long as its taps reach. Beyond this, tiles would leave the cache, and running sums lose
/// their digits.
constexpr std::size_t longest_reach = 5120;

/// A constant links nothing, since it may be compared with series of any scale.
void group_compared(const plan::Plan& plan, std::vector<Traits>& all) {
  const auto root = [&](plan::NodeId id) {
    return set_of(id, [&](plan::NodeId one) -> plan::NodeId& { return all[one].group; });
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
  if (is_linear_window(node.op)) return all[id].is_split ? plan::no_node : id;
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
    if (!is_linear_window(node.op) || all[id].is_split || all[node.a].inner_window == plan::no_node) continue;
    const plan::Node& inner = plan.nodes[all[node.a].inner_window];
    by_outer[{inner.a, inner.op, node.op, node.n}].push_back(id);
    ++by_inner[node.a];
  }
  for (const auto& [outer, ids] : by_outer) {
    for (const plan::NodeId id : ids) all[id].goes_first = ids.size() > by_inner[plan.nodes[id].a];
  }
}

bool is_constant(const plan::Plan& plan, plan::NodeId id) {
  return id != plan::no_node && plan.nodes[id].op == plan::Op::constant;
}

bool is_linear(const plan::Plan& plan, const plan::Node& node) {
  using plan::Op;
  if (node.op == Op::multiply) return is_constant(plan, node.a) || is_constant(plan, node.b);
  if (node.op == Op::divide) return is_constant(plan, node.b);
  return !node.condition && plan::is_among(node.op, {Op::lag, Op::negate, Op::add, Op::subtract});
}

std::int64_t warm_up_of(const plan::Plan& plan, const std::vector<Traits>& all, const plan::Node& node) {
  using plan::Op;
  const bool divides_by_zero =
      node.op == Op::divide && is_constant(plan, node.b) && ties_zero(plan.nodes[node.b].constant);
  if (divides_by_zero || (node.op == Op::constant && !node.constant.defined())) {
    return static_cast<std::int64_t>(plan.frames.front().count);
  }
  const auto of = [&](plan::NodeId id) { return id == plan::no_node ? 0 : all[id].warm_up; };
  const auto own = plan::is_filter(node.op) ? node.n - 1 : static_cast<std::int64_t>(node.look_back());
  switch (plan::primitive(node.op).undefined_with) {
    case lang::UndefinedWith::any_operand: return own + std::max({of(node.a), of(node.b), of(node.c)});
    case lang::UndefinedWith::operand_a: return own + of(node.a);
    case lang::UndefinedWith::nothing: break;
  }
  return 0;
}

/// Marks the nodes that must be stepped, and counts who reads each component.
void mark_cycles(const plan::Plan& plan, const Components& cycles, std::vector<Traits>& all) {
  constexpr int few = 3;
  std::vector<int> readers(all.size());
  for (std::size_t id = 0; id < all.size(); ++id) {
    for (const plan::NodeId source : plan.nodes[id].reads()) {
      if (source != plan::no_node && cycles.of[source] != cycles.of[id]) ++readers[cycles.of[source]];
    }
  }
  for (std::size_t id = 0; id < all.size(); ++id) {
    const plan::Node& node = plan.nodes[id];
    all[id].component = cycles.of[id];
    all[id].has_few_readers = readers[cycles.of[id]] <= few;
    all[id].stepped =
        node.frame == 0 && !node.reads_position() && (cycles.on_cycle[id] || node.op == plan::Op::earlier);
  }
}

/// Whether the node is best computed in the lanes of a state that it reads. Logic is quicker on bits, and a
/// window with its error bound.
bool follows_state(const plan::Node& node, const std::vector<Traits>& all) {
  using plan::Op;
  bool follows = false;
  for (const plan::NodeId operand : {node.a, node.b, node.c}) {
    if (operand == plan::no_node) continue;
    if (all[operand].windowed) return false;
    follows |= all[operand].stepped && all[operand].has_few_readers;
  }
  return follows && has_lane_formula(node.op) && !node.reads_position() &&
         !plan::is_among(node.op, {Op::logical_not, Op::logical_and, Op::logical_or, Op::holds});
}

void level_components(const plan::Plan& plan, const Components& cycles, std::vector<Traits>& all) {
  std::vector<std::int32_t> levels(all.size());
  for (const plan::NodeId id : cycles.ordered) {
    const int own = all[id].stepped || plan::is_filter(plan.nodes[id].op);
    std::int32_t& level = levels[cycles.of[id]];
    level = std::max(level, own);
    for (const plan::NodeId source : plan.nodes[id].reads()) {
      if (source != plan::no_node && cycles.of[source] != cycles.of[id])
        level = std::max(level, levels[cycles.of[source]] + own);
    }
  }
  for (std::size_t id = 0; id < all.size(); ++id) all[id].level = levels[cycles.of[id]];
}

/// Chooses the windows that are computed with an error bound.
class WindowChoice {
 public:
  explicit WindowChoice(const plan::Plan& plan) {
    for (const plan::Node& node : plan.nodes) {
      if (is_linear_window(node.op) && node.n > split_step) ++sharing_a_split_[split_of(node)];
      if (node.op == plan::Op::stdev) ++deviations_of_[node.a];
    }
  }

  bool is_worth_splitting(const plan::Node& node) {
    return is_linear_window(node.op) && sharing_a_split_[split_of(node)] >= 3;
  }
  /// An exact `stdev` is quick where those of one series share their parts, and no outlier can slow it. So a
  /// bound serves only where many series have one or two each.
  bool is_lone_deviation(const plan::Node& node) {
    return node.op == plan::Op::stdev && deviations_of_.size() >= 4 && deviations_of_[node.a] <= 2;
  }

 private:
  using Split = std::tuple<plan::Op, plan::NodeId, std::int32_t>;
  static Split split_of(const plan::Node& node) { return {node.op, node.a, node.n / split_step}; }

  std::map<Split, int> sharing_a_split_;
  std::map<plan::NodeId, int> deviations_of_;
};

}  // namespace

std::vector<Traits> traits_of(const plan::Plan& plan) {
  using plan::Op;
  std::vector<Traits> all(plan.nodes.size());
  Components cycles;
  if (plan.has_states) {
    cycles = components_of(all.size(), [&](plan::NodeId id) { return plan.nodes[id].reads(); });
    mark_cycles(plan, cycles, all);
  }
  WindowChoice windows(plan);
  for (std::size_t id = 0; id < all.size(); ++id) {
    const plan::Node& node = plan.nodes[id];
    if (node.frame != 0 || node.op == Op::expand) continue;
    Traits& traits = all[id];
    bool from_window = false;
    std::size_t reach = 0;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand == plan::no_node) continue;
      Traits& source = all[operand];
      ++source.users;
      source.comparisons += node.op == Op::greater;
      source.input_comparisons += node.op == Op::greater && plan::is_filter(plan.nodes[operand].op) &&
                                  plan.nodes[operand].a == (operand == node.a ? node.b : node.a);
      from_window |= source.windowed;
      traits.may_be_unknown |= source.may_be_unknown;
      if (source.bounded()) reach = std::max(reach, source.reach);
      traits.averaged |= source.averaged;
      traits.level = std::max(traits.level, source.level);
    }

    traits.reach = reach + node.look_back();
    traits.is_split = std::cmp_greater(traits.reach, 2 * split_step) && windows.is_worth_splitting(node) &&
                      !all[node.a].bounded();
    if (traits.is_split) traits.reach = node.n % split_step;
    const bool is_near = traits.reach <= longest_reach;
    traits.linear = is_near && is_linear(plan, node);
    if (is_linear_window(node.op) || windows.is_lone_deviation(node)) {
      // One unknown bar would spoil a running sum to the end of its stripe.
      traits.windowed = is_near && !is_constant(plan, node.a) && !traits.may_be_unknown;
      traits.may_be_unknown = node.op == Op::stdev;
    } else {
      traits.windowed = from_window && (traits.linear || (traits.may_be_unknown && nonlinear_form(node.op)));
    }
    traits.averaged |= plan::is_filter(node.op) || is_linear_window(node.op) || node.op == Op::stdev;
    traits.level += plan::is_filter(node.op);
    traits.warm_up = warm_up_of(plan, all, node);
    traits.never_defined = std::cmp_greater_equal(traits.warm_up, plan.frames.front().count);
    traits.stepped |= plan.has_states && follows_state(node, all);
    if (traits.stepped) traits.averaged = false;
    if (traits.never_defined || traits.stepped) traits.windowed = traits.linear = false;
    traits.may_be_unknown &= traits.windowed;
  }
  if (plan.has_states) level_components(plan, cycles, all);
  group_compared(plan, all);
  order_windows(plan, all);
  return all;
}

}  // namespace hullspeed::cpu
