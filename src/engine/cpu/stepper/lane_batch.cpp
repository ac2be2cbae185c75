#include "engine/cpu/stepper/lane_batch.h"

#include <memory>

namespace hullspeed::cpu {

const LaneInputs::Series& LaneInputs::operator[](plan::NodeId id) {
  if (const auto known = series_.find(id); known != series_.end()) return known->second;
  if (plan_.nodes[id].condition) {
    const Condition condition = logic_.condition(id);
    return series_[id] = {.condition = condition};
  }
  const Exact numbers = exact_.filled(id);
  Series& series = series_[id] = {numbers};
  steps_.add({numbers.array}, [&series](Tile& tile) {
    const Operand in = series.located = series.numbers.in(tile);
    const Extent values = tile.kernels.extent(in.value, tile.bars, true);
    series.largest = std::max({0.0, values.high, tile.kernels.extent(in.size, tile.bars, false).high});
    series.is_defined = !values.has_nan;
  });
  return series;
}

LaneBatch::LaneBatch(LaneGroup& group, std::size_t index, LaneInputs& inputs)
    : group_(group), index_(index), members_(group.members_of(index)), stride_(group.stride()) {
  for (const LaneGroup::Input& input : group.inputs) {
    auto& series = inputs_.emplace_back();
    for (const Member& member : members_) series.push_back(&inputs[member.nodes[input.place]]);
  }
  for (std::int32_t place = 0; std::cmp_less(place, group.shape.nodes.size()); ++place) {
    const ShapeNode::Kind kind = group.shape.nodes[place].kind;
    if (kind != ShapeNode::Kind::delayed && kind != ShapeNode::Kind::by_lane) continue;
    for (const Member& member : members_) {
      if (member.is_padding) continue;
      const std::size_t kept =
          std::min(group.plan.nodes[member.nodes[place]].look_back(), group.plan.frames[0].count);
      inputs.batch_bytes += sizeof(History) + 2 * kept * sizeof(Value);
    }
  }
  inputs.batch_bytes += group.graph.slots() * stride_ * sizeof(double);
}

void LaneBatch::declare_inputs(StepList& steps) const {
  for (const auto& lanes : inputs_) {
    for (const LaneInputs::Series* series : lanes) {
      steps.use(series->numbers.array);
      steps.use(series->condition.array);
    }
  }
}

void LaneBatch::allocate(const Tile& tile) {
  const std::size_t bytes = group_.graph.slots() * stride_ * sizeof(double);
  memory_.resize((bytes + cache_line) / sizeof(double));
  void* start = memory_.data();
  std::size_t room = bytes + cache_line;
  uniforms_.resize(group_.uniforms());
  batch_ = {static_cast<double*>(std::align(cache_line, bytes, start, room)), uniforms_.data()};
  monitor_ = tile.monitor;

  const std::size_t count = members_.size();
  for (const auto& [slot, value] : group_.first_values) std::fill_n((*this)[slot], count, value);
  for (const auto& [slot, values] : group_.constants)
    std::copy_n(&values[group_.first_lane(index_)], count, (*this)[slot]);
  for (std::int32_t place = 0; std::cmp_less(place, group_.shape.nodes.size()); ++place) {
    const ShapeNode::Kind kind = group_.shape.nodes[place].kind;
    if (kind != ShapeNode::Kind::delayed && kind != ShapeNode::Kind::by_lane) continue;
    for (const Member& member : members_) {
      const plan::Node& node = group_.plan.nodes[member.nodes[place]];
      histories_[place].push_back({node, reference::NodeCalculator(node)});
    }
  }
}

void LaneBatch::release() {
  memory_ = std::vector<double>();
  histories_.clear();
}

bool LaneBatch::remembers_within(std::int32_t place, Assumptions::Memory assumed) {
  const ShapeNode& node = group_.shape.nodes[place];
  for (int bars_back = 0; bars_back < std::max(node.n, 1); ++bars_back) {
    const SlotPair slots = group_.slots_for(place, Use::memory, bars_back);
    for (std::size_t lane = 0; lane < members_.size(); ++lane) {
      const Value x = value(slots, lane);
      if (x.defined() ? std::abs(x.value) > assumed.bound || (!node.is_datum && x.size > assumed.bound)
                      : assumed.is_defined) {
        return false;
      }
    }
  }
  return true;
}

bool LaneBatch::begin_tile(const Tile& tile, const Assumptions& assumptions) {
  if (memory_.empty()) allocate(tile);
  loaded_word_ = -1;
  conditions_.clear();
  bool hold = true;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    double& largest = uniforms_[group_.inputs[i].largest] = 0;
    for (std::size_t lane = 0; lane < members_.size(); ++lane) {
      const LaneInputs::Series* series = inputs_[i][lane];
      largest = std::max(largest, series->largest);
      if (series->condition) conditions_.push_back(series->condition.in(tile));
      set(group_.inputs[i].slots, lane,
          {std::bit_cast<double>(series->located.value), std::bit_cast<double>(series->located.size)});
      hold &= !assumptions.inputs_are_defined ||
              (series->condition ? series->condition.array->complete : series->is_defined);
    }
    hold &= largest <= assumptions.input_bound;
  }
  return hold && std::ranges::all_of(assumptions.memory, [&](const auto& one) {
           return remembers_within(one.first, one.second);
         });
}

void LaneBatch::load_conditions(Bar word) {
  loaded_word_ = word;
  const Truths* truths = conditions_.data();
  for (const LaneGroup::Input& input : group_.inputs) {
    if (!group_.shape.nodes[input.place].condition) continue;
    double *holds = (*this)[input.slots.first], *known = (*this)[input.slots.second];
    for (std::size_t lane = 0; lane < members_.size(); ++lane, ++truths) {
      holds[lane] = lanes::from_bits(truths->yes(word));
      known[lane] = lanes::from_bits(truths->defined[word]);
    }
  }
}

void LaneBatch::compute_by_lane(std::span<Stage> stages) {
  if (monitor_) monitor_->check();
  for (auto& [place, lanes] : histories_) {
    if (group_.shape.nodes[place].kind == ShapeNode::Kind::delayed) compute_by_lane(place, lanes);
  }
  for (Stage& stage : stages) {
    run(stage.operands, all());
    for (const std::int32_t place : stage.places) compute_by_lane(place, histories_[place]);
  }
  ++bars_done_;
}

/// The operand of a `delayed` node is that of the bar before, which that bar's step stored.
void LaneBatch::compute_by_lane(std::int32_t place, std::span<History> lanes) {
  const ShapeNode& node = group_.shape.nodes[place];
  const std::size_t late = node.kind == ShapeNode::Kind::delayed ? 1 : 0;
  const SlotPair a = group_.slots_for(place, Use::operand_a), out = group_.slots_for(place, Use::present);
  const SlotPair b = node.b < 0 ? a : group_.slots_for(place, Use::operand_b);
  const SlotPair c = node.c < 0 ? a : group_.slots_for(place, Use::operand_c);
  if (bars_done_ < late) return;
  Value result;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (!members_[lane].is_padding) {
      History& history = lanes[lane];
      history.operand.forget_before(bars_done_ - std::min(bars_done_, history.node.look_back()));
      history.operand.values.push_back(value(a, lane));
      const Value second = value(b, lane), third = value(c, lane);
      history.calculator.run(bars_done_, history.operand.at(bars_done_), &second, &third, {&result, 1});
    }
    set(out, lane, result);
  }
}

}  // namespace hullspeed::cpu
