#include "engine/gpu/schedule/schedule.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/gpu/schedule/bounds.h"
#include "engine/gpu/schedule/tasks.h"

namespace hullspeed::gpu {
namespace {

using plan::no_node;
using plan::Node;
using plan::NodeId;
using plan::Op;

/// Sorts nodes into levels, gives each its memory, and groups their tasks by kernel.
class Scheduler {
 public:
  Scheduler(const plan::Plan& plan, std::span<const double> errors, Precision precision)
      : plan_(plan), errors_(errors), precision_(precision), uses_(plan.nodes.size()) {
    result_.operands.resize(plan.nodes.size());
  }

  Schedule run(std::span<const NodeId> roots) && {
    const auto levels = find_levels(roots);
    place_constants_and_frames();
    result_.doubts = result_.layout.give(std::vector<wire::u32>(plan_.nodes.size()));
    for (const NodeId root : roots) allocate(owner(root));
    for (const std::vector<NodeId>& level : levels) add_level(level);
    for (const NodeId root : roots) result_.operands[root] = operand(root);
    return std::move(result_);
  }

 private:
  struct Use {
    bool needed = false;
    bool root = false;
    int level = 0;
    int readers = 0;  ///< That are still to run.
    int comparisons = 0;
    std::uint64_t helper = 0;  ///< The constant that its kernel needs beyond its operands.
  };

  /// The node whose memory an operand refers to.
  NodeId owner(NodeId id) const {
    while (plan_.nodes[id].op == Op::logical_not) id = plan_.nodes[id].a;
    return id;
  }

  std::uint64_t operand(NodeId id) const {
    if (id == no_node) return wire::kind_absent;
    if (plan_.nodes[id].op != Op::logical_not) return result_.operands[id];
    return operand(plan_.nodes[id].a) ^ (wire::kind_bits ^ wire::kind_negated_bits);
  }

  template <typename Visit>
  void for_operands(const Node& node, Visit visit) {
    for (const NodeId id : {node.a, node.b, node.c}) {
      if (id != no_node) visit(owner(id));
    }
  }

  std::vector<std::vector<NodeId>> find_levels(std::span<const NodeId> roots) {
    for (const NodeId root : roots) uses_[owner(root)].needed = uses_[owner(root)].root = true;
    for (std::size_t id = uses_.size(); id-- > 0;) {
      if (!uses_[id].needed) continue;
      for_operands(plan_.nodes[id], [&](NodeId source) {
        uses_[source].needed = true;
        uses_[source].readers += 1;
        uses_[source].comparisons += plan_.nodes[id].op == Op::greater;
      });
    }
    std::vector<std::vector<NodeId>> levels;
    for (std::size_t id = 0; id < uses_.size(); ++id) {
      if (!uses_[id].needed || plan_.nodes[id].op == Op::constant) continue;
      int& level = uses_[id].level;
      for_operands(plan_.nodes[id], [&](NodeId source) { level = std::max(level, uses_[source].level); });
      levels.resize(std::max<std::size_t>(levels.size(), ++level));
      levels[level - 1].push_back(static_cast<NodeId>(id));
    }
    return levels;
  }

  std::optional<Value> constant_of(const Node& node) const {
    const double n = node.n;
    if (node.op == Op::constant) return node.constant;
    if (node.op == Op::smooth) return datum(node.constant.value);
    if (node.op == Op::wma) return datum(1 / (n * (n + 1) / 2));
    if (node.op == Op::divide && precision_ == Precision::fp32)
      return datum(1) / plan_.nodes[node.b].constant;
    return std::nullopt;
  }

  void place_constants_and_frames() {
    std::vector<Value> constants;
    std::vector<std::size_t> holders;
    for (std::size_t id = 0; id < uses_.size(); ++id) {
      if (!uses_[id].needed) continue;
      const Node& node = plan_.nodes[id];
      if (node.op == Op::expand && !visible_.contains(node.n)) {
        visible_[node.n] = result_.layout.lend(plan_.frames[node.n].visible);
      }
      if (const auto constant = constant_of(node)) {
        constants.push_back(*constant);
        holders.push_back(id);
      }
    }
    std::uint64_t next =
        place_constants(result_.layout, std::move(constants), precision_) | wire::kind_constant;
    for (const std::size_t id : holders) {
      (plan_.nodes[id].op == Op::constant ? result_.operands[id] : uses_[id].helper) = next;
      next += value_bytes;
    }
  }

  /// Envelopes cost one more reading of a series, and spare each comparison most of its own.
  bool has_envelopes(NodeId id) const { return !plan_.nodes[id].condition && uses_[id].comparisons >= 4; }
  std::uint64_t bars_of(NodeId id) const { return plan_.frames[plan_.nodes[id].frame].count; }
  std::uint64_t series_bytes(NodeId id) const {
    return words_of(bars_of(id)) * wire::word_bars * value_bytes;
  }
  std::uint64_t bytes_of(NodeId id) const {
    const std::uint64_t words = words_of(bars_of(id));
    if (plan_.nodes[id].condition) return words * sizeof(wire::Bits);
    return series_bytes(id) + (has_envelopes(id) ? words * envelope_bytes : 0);
  }

  std::uint64_t take(std::uint64_t bytes) {
    std::vector<std::uint64_t>& spare = spare_[bytes];
    if (spare.empty()) return result_.layout.reserve(bytes);
    const std::uint64_t offset = spare.back();
    spare.pop_back();
    return offset;
  }

  void allocate(NodeId id) {
    if (result_.operands[id] != 0) return;
    result_.operands[id] =
        take(bytes_of(id)) | (plan_.nodes[id].condition ? wire::kind_bits : wire::kind_series);
  }
  std::uint64_t memory_of(NodeId id) const { return result_.operands[id] & ~std::uint64_t{wire::kind_mask}; }

  wire::Task task_of(NodeId id) {
    const Node& node = plan_.nodes[id];
    wire::Task task{memory_of(id), operand(node.a), operand(node.b), operand(node.c)};
    task.op = static_cast<int>(node.op);
    task.n = node.n;
    task.bars = static_cast<int>(bars_of(id));
    if (is_bounded_arithmetic(node, errors_[id])) task.doubts = result_.doubts + id * sizeof(wire::u32);
    if (uses_[id].helper != 0) task.b = uses_[id].helper;
    if (node.op == Op::divide && uses_[id].helper != 0) task.op = static_cast<int>(Op::multiply);
    if (node.op == Op::input) task.a = place_input(result_.layout, plan_.inputs[node.n], precision_);
    if (node.op == Op::expand) task.b = visible_.at(node.n);
    if (node.op == Op::greater) {
      const auto reach_is_known = [&](NodeId x) {
        return plan_.nodes[x].op == Op::constant || has_envelopes(x);
      };
      task.n = reach_is_known(node.a) && reach_is_known(node.b);
      task.slack = slack_of(errors_[id]);
      if (errors_[id] > 0) result_.compared_bars += bars_of(id);
    }
    return task;
  }

  void add_level(const std::vector<NodeId>& level) {
    std::map<std::pair<Kernel, int>, std::vector<wire::Task>> groups;  // By kernel and number of bars.
    std::vector<HostWork> host_work;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> released;  // Bytes and offset.
    for (const NodeId id : level) {
      const Node& node = plan_.nodes[id];
      const std::optional<Kernel> kernel = kernel_of(node, errors_[id]);
      allocate(id);
      wire::Task task = task_of(id);
      if (kernel == Kernel::windows && has_summaries(node)) {
        const std::uint64_t bytes = words_of(task.bars) * summary_bytes;
        released.emplace_back(bytes, task.c = take(bytes));
        groups[{Kernel::summaries, task.bars}].push_back(task);
      }
      kernel ? groups[{*kernel, task.bars}].push_back(task) : host_work.push_back({node, task});
      if (has_envelopes(id)) {
        groups[{Kernel::envelopes, task.bars}].push_back(
            {.out = task.out + series_bytes(id), .a = operand(id), .bars = task.bars});
      }
      for_operands(node, [&](NodeId source) {
        if (--uses_[source].readers == 0 && !uses_[source].root && plan_.nodes[source].op != Op::constant) {
          released.emplace_back(bytes_of(source), memory_of(source));
        }
      });
    }
    if (!host_work.empty()) result_.stages.push_back({.host_work = std::move(host_work)});
    for (auto& [key, tasks] : groups) {
      const auto [kernel, bars] = key;
      Stage stage{.kernel = kernel, .tasks = tasks.size()};
      stage.threads = tasks.size() * (kernel == Kernel::smooth ? 1 : words_of(bars));
      for (const wire::Task& task : tasks) stage.steps = std::max(stage.steps, steps_of(kernel, task));
      stage.table = result_.layout.give(std::move(tasks));
      result_.stages.push_back(std::move(stage));
    }
    for (const auto& [bytes, offset] : released) spare_[bytes].push_back(offset);
  }

  const plan::Plan& plan_;
  std::span<const double> errors_;
  Precision precision_;
  std::vector<Use> uses_;
  std::map<int, std::uint64_t> visible_;                       // By frame.
  std::map<std::uint64_t, std::vector<std::uint64_t>> spare_;  // By size.
  Schedule result_;
};

}  // namespace

Schedule schedule(const plan::Plan& plan, std::span<const plan::NodeId> roots, std::span<const double> errors,
                  Precision precision) {
  return Scheduler(plan, errors, precision).run(roots);
}

}  // namespace hullspeed::gpu
