#include "engine/cpu/stepper/filter_chains.h"

#include <algorithm>
#include <utility>

#include "base/disjoint_sets.h"
#include "engine/cpu/stepper/shape.h"

namespace hullspeed::cpu {
namespace {

using plan::NodeId;
using plan::Op;

/// An input with this many users is read by much of a vector at once.
constexpr int users_of_a_shared_input = 4;
/// A series with this many is worth an array, and its comparisons are quicker there.
constexpr int users_for_an_array = 8;
/// A larger chain is shared by many combinations, and has no others of its shape.
constexpr std::size_t most_nodes = 48;
constexpr std::size_t least_chains = 12;
/// Over all chains. With fewer, writing their machine code takes longer than it saves.
constexpr std::size_t least_bars = 100'000;

/// What LogicCompiler does 64 bars at a time.
bool is_logic(const plan::Node& node) {
  return node.condition && node.op != Op::greater && node.op != Op::defined;
}

class ChainFinder {
 public:
  ChainFinder(const plan::Plan& plan, std::vector<Traits>& traits)
      : plan_(plan), traits_(traits), chain_of_(traits.size(), plan::no_node), chains_(traits.size()) {
    for (NodeId id = 0; std::cmp_less(id, traits.size()); ++id) visit(id);
    for (const plan::Setup& setup : plan.setups) {
      for (const NodeId id : setup.entry_settings()) reject_chain_of(id);
    }
    for (std::size_t i = 0; i < plan.order_setups.size(); ++i) {
      for (const NodeId id : plan.series_for_broker(i)) reject_if_number(id);
    }
    for (const plan::NamedSeries& named : plan.named) reject_if_number(named.node);
    for (const plan::Node& node : plan.nodes) reject_chain_of(node.recalled);
  }

  std::size_t mark() {
    std::size_t count = 0;
    for (NodeId id = 0; std::cmp_less(id, traits_.size()); ++id) count += chain_of_[id] == id && suits(id);
    if (count < least_chains || count * plan_.frames.front().count < least_bars) return 0;
    // Logic stays in lanes only where a node in lanes reads it.
    std::vector<bool> is_read(traits_.size());
    for (auto id = static_cast<NodeId>(traits_.size()); id-- > 0;) {
      const plan::Node& node = plan_.nodes[id];
      if (chain_of_[id] == plan::no_node || !suits(chain(id)) || (is_logic(node) && !is_read[id])) continue;
      for (const NodeId operand : {node.a, node.b, node.c}) {
        if (operand != plan::no_node) is_read[operand] = true;
      }
      Traits& traits = traits_[id];
      traits.stepped = traits.in_filter_chain = true;
      traits.windowed = traits.linear = traits.has_few_readers = false;
      traits.component = -1 - chain(id);
      traits.level = -1;
    }
    return count;
  }

 private:
  struct Chain {
    std::size_t nodes = 0;
    bool is_rejected = false;
  };

  bool suits(NodeId chain) const { return !chains_[chain].is_rejected && chains_[chain].nodes <= most_nodes; }
  NodeId chain(NodeId id) {
    return set_of(id, [&](NodeId one) -> NodeId& { return chain_of_[one]; });
  }
  bool is_in_chain(NodeId id) const { return id != plan::no_node && chain_of_[id] != plan::no_node; }
  void reject_chain_of(NodeId id) {
    if (is_in_chain(id)) chains_[chain(id)].is_rejected = true;
  }
  void reject_if_number(NodeId id) {
    if (is_in_chain(id) && !plan_.nodes[id].condition) reject_chain_of(id);
  }

  bool may_join(NodeId id) const {
    const plan::Node& node = plan_.nodes[id];
    const Traits& traits = traits_[id];
    if (node.frame != 0 || node.reads_position() || traits.stepped || traits.never_defined ||
        traits.only_compared_with_input() || (traits.users >= users_for_an_array && !node.condition)) {
      return false;
    }
    return has_lane_formula(node.op) || has_lane_state(node.op) ||
           (node.op == Op::lag && node.n <= longest_lag_in_lanes);
  }

  void visit(NodeId id) {
    const plan::Node& node = plan_.nodes[id];
    const std::array operands{node.a, node.b, node.c};
    const bool follows_chain = std::ranges::any_of(operands, [&](NodeId of) { return is_in_chain(of); });
    if (!follows_chain && !plan::is_filter(node.op)) return;
    if (!may_join(id)) {
      for (const NodeId of : operands) node.reads_position() ? reject_if_number(of) : reject_chain_of(of);
      return;
    }
    chain_of_[id] = id;
    Chain& own = chains_[id] = {1};
    for (const NodeId of : operands) {
      if (is_in_chain(of)) {
        const NodeId other = chain(of);
        if (other == id) continue;
        own = {own.nodes + chains_[other].nodes, own.is_rejected || chains_[other].is_rejected};
        chain_of_[other] = id;
      } else if (of != plan::no_node) {
        const plan::Node& input = plan_.nodes[of];
        own.is_rejected |= traits_[of].stepped || !(input.op == Op::constant || input.condition ||
                                                    traits_[of].users >= users_of_a_shared_input);
      }
    }
  }

  const plan::Plan& plan_;
  std::vector<Traits>& traits_;
  std::vector<NodeId> chain_of_;  // By node: a later node of its chain, or itself if it is the last.
  std::vector<Chain> chains_;     // By last node.
};

}  // namespace

std::size_t mark_filter_chains(const plan::Plan& plan, std::vector<Traits>& traits) {
  const auto filters = std::ranges::count_if(plan.nodes, plan::is_filter, &plan::Node::op);
  return std::cmp_less(filters, least_chains) ? 0 : ChainFinder(plan, traits).mark();
}

}  // namespace hullspeed::cpu
