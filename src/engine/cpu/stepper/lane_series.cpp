#include "engine/cpu/stepper/lane_series.h"

#include <stdexcept>

namespace hullspeed::cpu {

void store_value(lanes::Effects& effects, SlotPair slots, const LaneValue& x) {
  effects.store(slots.first, x.value);
  effects.store(slots.second, x.size | ~x.known);
}

LaneSeries::LaneSeries(LaneGroup& group, const Assumptions& assumptions, PositionReader position,
                       Moment moment)
    : group_(group),
      nodes_(group.shape.nodes),
      assumptions_(assumptions),
      position_(std::move(position)),
      is_after_step_(moment == Moment::after_step),
      numbers_(nodes_.size()),
      truths_(nodes_.size()) {}

bool LaneSeries::has_memory(const ShapeNode& node) {
  using plan::Op;
  return node.kind == ShapeNode::Kind::in_lanes &&
         (plan::is_filter(node.op) || plan::is_among(node.op, {Op::lag, Op::earlier, Op::value_when}));
}

LaneValue LaneSeries::number(std::int32_t place) {
  std::optional<LaneValue>& known = numbers_[place];
  if (!known) known = compute_number(place);
  return *known;
}

LaneTruth LaneSeries::truth(std::int32_t place) {
  std::optional<LaneTruth>& known = truths_[place];
  if (!known) known = compute_truth(place);
  return *known;
}

LaneValue LaneSeries::load(SlotPair slots, bool is_datum, Assumptions::Memory known) {
  const Lanes value = group_.graph.load(slots.first);
  return {value, is_datum ? magnitude(value) : group_.graph.load(slots.second),
          known.is_defined ? lanes::everywhere() : is_number(value), known.bound, is_datum};
}

LaneValue LaneSeries::load_memory(std::int32_t place, int bars_back) {
  const auto assumed = assumptions_.memory.find(place);
  return load(group_.slots_for(place, Use::memory, bars_back), nodes_[place].is_datum,
              assumed == assumptions_.memory.end() ? Assumptions::Memory{} : assumed->second);
}

/// The step has overwritten the memory, so it also saves what the node was.
LaneValue LaneSeries::from_step(std::int32_t place) {
  read_after_step_.push_back(place);
  return load(group_.slots_for(place, Use::present), false, {});
}

Lanes LaneSeries::was_below(std::int32_t cross) {
  return group_.graph.load(group_.slots_for(cross, Use::memory).first) > 0;
}

LaneFilter LaneSeries::filter_after(std::int32_t place) {
  const auto of_member = [&](auto number_in) {
    return group_.constant(
        [&](const Member& member) { return number_in(group_.plan.nodes[member.nodes[place]]); });
  };
  const SlotPair sums = group_.slots_for(place, Use::start_sums),
                 counts = group_.slots_for(place, Use::start_counts);
  lanes::Graph& graph = group_.graph;
  const LaneFilter before{load_memory(place, 0), graph.load(sums.first), graph.load(sums.second),
                          graph.load(counts.first), graph.load(counts.second)};
  return advanced(before, number(nodes_[place].a),
                  of_member([](const plan::Node& node) { return static_cast<double>(node.n); }),
                  of_member([](const plan::Node& node) { return node.constant.value; }),
                  nodes_[place].op == plan::Op::smooth_over_gaps);
}

const LaneFilter& LaneSeries::filter(std::int32_t place) {
  if (!filters_.contains(place)) filters_.emplace(place, filter_after(place));
  return filters_.at(place);
}

LaneValue LaneSeries::compute_number(std::int32_t place) {
  using plan::Op;
  const ShapeNode& node = nodes_[place];
  switch (node.kind) {
    case ShapeNode::Kind::constant: return group_.constant_at(place);
    case ShapeNode::Kind::at_entry: return position_(place);
    case ShapeNode::Kind::delayed:
    case ShapeNode::Kind::by_lane: return load(group_.slots_for(place, Use::present), false, {});
    case ShapeNode::Kind::input: {
      if (node.condition) return as_number(truth(place));
      const LaneGroup::Input& input = group_.input_at(place);
      const Lanes value = group_.graph.read(input.read, input.slots.first);
      return {value, node.is_datum ? magnitude(value) : group_.graph.read(input.read, input.slots.second),
              assumptions_.inputs_are_defined ? lanes::everywhere() : is_number(value),
              assumptions_.input_bound, node.is_datum};
    }
    case ShapeNode::Kind::in_lanes: break;
  }
  if (is_after_step_ && (has_memory(node) || node.op == Op::cross)) return from_step(place);
  if (node.op == Op::lag || node.op == Op::earlier) return load_memory(place, node.n - 1);
  if (node.op == Op::position) return position_(place);
  if (node.condition) return as_number(truth(place));
  if (node.op == Op::smooth) return filter(place).y;
  if (node.op == Op::smooth_over_gaps) return only_where(number(node.a).known, filter(place).y);
  if (node.op == Op::choose || node.op == Op::value_when) {
    const LaneTruth condition = truth(node.a);
    const LaneValue yes = number(node.b);
    return chosen(condition, yes, node.op == Op::choose ? number(node.c) : load_memory(place, 0));
  }
  const LaneValue a = number(node.a), b = node.b < 0 ? a : number(node.b);
  switch (node.op) {
    case Op::negate: return negated(a);
    case Op::abs: return absolute(a);
    case Op::sqrt: return square_root(a);
    case Op::floor: return floored(a);
    case Op::round: return rounded(a);
    case Op::add: return plus(a, b);
    case Op::subtract: return minus(a, b);
    case Op::multiply: return times(a, b);
    case Op::divide: return divided(a, b);
    case Op::min: return smaller(a, b);
    case Op::max: return larger(a, b);
    default: throw std::logic_error("has_lane_formula() lists a primitive that has none.");
  }
}

LaneTruth LaneSeries::compute_truth(std::int32_t place) {
  using plan::Op;
  const ShapeNode& node = nodes_[place];
  if (node.kind == ShapeNode::Kind::input && node.condition) {
    const Lanes bit = group_.graph.uniform(LaneGroup::bit_uniform, lanes::Changes::every_bar);
    const SlotPair words = group_.input_at(place).slots;
    return {has_bits(group_.graph.load(words.first), bit),
            assumptions_.inputs_are_defined ? lanes::everywhere()
                                            : has_bits(group_.graph.load(words.second), bit)};
  }
  if (node.kind != ShapeNode::Kind::in_lanes || !node.condition || node.op == Op::lag ||
      (is_after_step_ && node.op == Op::cross)) {
    return as_truth(number(place));
  }
  if (node.op == Op::defined) return {number(node.a).known, lanes::everywhere()};
  if (node.op == Op::greater) {
    const LaneValue a = number(node.a);
    return is_above(a, number(node.b));
  }
  const LaneTruth a = truth(node.a);
  if (node.op == Op::holds) return {a.holds, lanes::everywhere()};
  if (node.op == Op::logical_not) return {a.fails(), a.known};
  const LaneTruth b = truth(node.b);
  const Lanes known = a.known & b.known;
  if (node.op == Op::logical_and) return {a.holds & b.holds, known};
  if (node.op == Op::logical_or) return {(a.holds | b.holds) & known, known};
  return {a.holds & was_below(place) & known, known};
}

std::vector<Stage> LaneSeries::stages() {
  std::vector<std::size_t> stages_before(nodes_.size());
  std::vector<lanes::Effects> effects;
  std::vector<Stage> all;
  for (std::int32_t place = 0; std::cmp_less(place, nodes_.size()); ++place) {
    const ShapeNode& node = nodes_[place];
    if (node.remembers()) continue;
    const std::array operands{node.a, node.b, node.c};
    std::size_t& stage = stages_before[place];
    for (const std::int32_t operand : operands) {
      if (operand >= 0) stage = std::max(stage, stages_before[operand]);
    }
    if (node.kind != ShapeNode::Kind::by_lane) continue;
    all.resize(std::max(all.size(), stage + 1));
    effects.resize(all.size());
    all[stage].places.push_back(place);
    group_.slots_for(place, Use::present);
    for (std::size_t i = 0; i < operands.size() && operands[i] >= 0; ++i) {
      store_value(effects[stage], group_.slots_for(place, Use::operand_a, static_cast<int>(i)),
                  number(operands[i]));
    }
    ++stage;
  }
  for (std::size_t stage = 0; stage < all.size(); ++stage)
    all[stage].operands = group_.program(effects[stage]);
  return all;
}

LaneValue LaneSeries::remembered(std::int32_t place) {
  const ShapeNode& node = nodes_[place];
  if (plan::is_filter(node.op)) return filter(place).y;
  const LaneValue x = number(node.remembers() ? node.a : place);
  if (!node.is_datum || x.is_datum) return x;
  return datum_unless_overflowed(x.value, x.known, x.bound);
}

void LaneSeries::add_step(lanes::Effects& effects, std::span<const std::int32_t> read_later) {
  for (const std::int32_t place : read_later)
    store_value(effects, group_.slots_for(place, Use::present), number(place));
  for (std::int32_t place = 0; std::cmp_less(place, nodes_.size()); ++place) {
    const ShapeNode& node = nodes_[place];
    if (node.kind == ShapeNode::Kind::delayed) {
      group_.slots_for(place, Use::present);
      store_value(effects, group_.slots_for(place, Use::operand_a), remembered(place));
    } else if (node.kind == ShapeNode::Kind::in_lanes && node.op == plan::Op::cross) {
      const LaneTruth above = truth(node.a), below = truth(node.b);
      const Lanes stays_below = above.fails() & below.known & (below.holds | was_below(place));
      effects.store(group_.slots_for(place, Use::memory).first, stays_below & 1);
    } else if (plan::is_filter(node.op) && node.kind == ShapeNode::Kind::in_lanes &&
               !load_memory(place, 0).known.is(lanes::everywhere())) {
      const SlotPair sums = group_.slots_for(place, Use::start_sums),
                     counts = group_.slots_for(place, Use::start_counts);
      effects.store(sums.first, filter(place).sum);
      effects.store(sums.second, filter(place).lost);
      effects.store(counts.first, filter(place).size);
      effects.store(counts.second, filter(place).seen);
    }
    for (int bars_back = 0; has_memory(node) && bars_back < std::max(node.n, 1); ++bars_back) {
      const LaneValue x = bars_back == 0 ? remembered(place) : load_memory(place, bars_back - 1);
      const SlotPair slots = group_.slots_for(place, Use::memory, bars_back);
      effects.store(slots.first, x.value);
      if (!node.is_datum) effects.store(slots.second, x.size);
    }
  }
}

}  // namespace hullspeed::cpu
