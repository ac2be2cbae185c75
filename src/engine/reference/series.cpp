#include "engine/reference/series.h"

#include "engine/reference/primitives.h"

namespace hullspeed::reference {

using plan::Op;

const Series& Evaluator::series(plan::NodeId id, int frame) {
  const std::int64_t key = key_of(id, frame);
  if (!known_.contains(key)) known_.emplace(key, compute(plan_.nodes[id], frame));
  return known_.at(key);
}

Series Evaluator::compute(const plan::Node& node, int frame) {
  const auto operand = [&](plan::NodeId id) {
    return id == plan::no_node ? std::span<const Value>()
                               : series(id, node.op == Op::expand ? node.n : frame);
  };
  const auto a = operand(node.a), b = operand(node.b), c = operand(node.c);
  const auto n = static_cast<std::size_t>(node.n);
  Smoother smoother;
  Holder holder;
  Accumulator accumulator;
  Crossing crossing;

  const auto value_at = [&](std::size_t t) -> Value {
    if (plan::is_window(node.op)) return t + 1 >= n ? window(node.op, a.subspan(t + 1 - n, n)) : Value{};
    switch (node.op) {
      case Op::constant: return node.constant;
      case Op::input: return datum(plan_.inputs[n][t]);
      case Op::lag: return t >= n ? a[t - n] : Value{};
      case Op::smooth: return smoother.next(a[t], node.n, node.constant.value);
      case Op::value_when: return holder.next(a[t], b[t]);
      case Op::sum_since: return accumulator.next(a[t], b[t]);
      case Op::cross: return crossing.next(a[t], b[t]);
      case Op::expand: return plan_.frames[n].visible[t] >= 0 ? a[plan_.frames[n].visible[t]] : Value{};
      default: return plan::apply(node.op, a[t], b.empty() ? Value{} : b[t], c.empty() ? Value{} : c[t]);
    }
  };

  Series result(plan_.frames[frame].count);
  for (std::size_t t = 0; t < result.size(); ++t) {
    if (monitor_ && t % 256 == 0) monitor_->check();
    result[t] = value_at(t);
  }
  return result;
}

}  // namespace hullspeed::reference
