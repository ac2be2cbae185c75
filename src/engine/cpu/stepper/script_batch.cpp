#include "engine/cpu/stepper/script_batch.h"

#include <bit>

namespace hullspeed::cpu {

ScriptBatch::ScriptBatch(ScriptGroup& group, std::size_t index, const OrderJob& job, std::size_t range,
                         SeriesCompiler& series)
    : group_(group),
      market_(job.market),
      lanes_(group, index, series.lane_inputs),
      results_(group.tally, lanes_, job, range) {
  series.lane_inputs.batch_bytes +=
      lanes_.members().size() * group.calls.size() * sizeof(trading::CallValues);
}

void ScriptBatch::begin_range() {
  const plan::Plan& plan = group_.plan;
  results_.begin_range(plan);
  for (std::size_t lane = 0; lane < lanes_.members().size(); ++lane) {
    const plan::OrderSetup& setup = plan.order_setups[lanes_.members()[lane].index];
    brokers_.emplace_back(*plan.script, setup, market_, results_.trades_of(lane));
    for (std::size_t call = 0; call < group_.calls.size(); ++call) {
      trading::CallValues& values = values_.emplace_back(trading::CallValues::filled_with(not_a_number));
      for (const std::size_t name : group_.calls[call].fixed)
        values[name] = plan.nodes[setup.calls[call][name]].constant.value;
    }
    brokers_.back().trade_bar(results_.range.begin, market_.candle(results_.range.begin));
    copy_to_lane(lane);
  }
}

void ScriptBatch::run(Tile& tile) {
  const Range range = results_.range;
  if (!tile.meets(range)) return;
  ScriptGroup::Programs& programs =
      lanes_.begin_tile(tile, group_.assumptions) ? group_.ordinary : group_.general;
  if (brokers_.empty()) begin_range();
  const RangeInTile part(tile, range);
  for (Bar bar = part.begin; bar < part.end; ++bar) {
    lanes_.begin_bar(bar, programs.stages);
    trade(programs, tile.start + bar);
  }
  if (tile.monitor) tile.monitor->check();
  if (tile.ends(range)) end_range();
}

/// From the close of `bar` to just before the next close.
void ScriptBatch::trade(ScriptGroup::Programs& programs, std::size_t bar) {
  const bool is_last = bar + 1 == results_.range.end;
  const Candle next = market_.candle(is_last ? bar : bar + 1);
  lanes_.uniform(group_.close_uniform) = market_.close()[bar];
  lanes_.uniform(group_.high_uniform) = next.high;
  lanes_.uniform(group_.low_uniform) = next.low;
  lanes::VectorSet vectors = lanes_.run(programs.step, lanes_.all()).first;
  if (!group_.fills_at_close) results_.after_close(bar, programs.tally_day);
  lanes_.run(programs.read, vectors);
  for (; vectors != 0; vectors &= vectors - 1) {
    const std::size_t first = std::countr_zero(vectors) * group_.width();
    for (std::size_t lane = first; lane < first + group_.width(); ++lane) {
      if (lanes::bits_of(lanes_[group_.needs_broker][lane]) != 0)
        call_broker(lane, bar, is_last ? nullptr : &next);
    }
  }
  if (!group_.fills_at_close) return;
  lanes_.run(programs.tally_close, lanes_.all());
  results_.after_close(bar, programs.tally_day);
}

void ScriptBatch::call_broker(std::size_t lane, std::size_t bar, const Candle* next) {
  trading::ScriptBroker& broker = brokers_[lane];
  const std::uint64_t revision = broker.revision();
  trading::CallValues* values = values_.data() + lane * group_.calls.size();
  for (std::size_t call = 0; call < group_.calls.size(); ++call) {
    const ScriptGroup::CallSlots& slots = group_.calls[call];
    if (lanes::bits_of(lanes_[slots.runs][lane]) == 0) continue;
    for (const auto& [name, value, settled_value] : slots.varying)
      values[call][name] = lanes_[settled_value][lane] = lanes_[value][lane];
    broker.call(call, values[call], bar);
    lanes_[slots.is_settled][lane] = lanes::mask_of(true);
  }
  broker.trade_close(bar);
  lanes_[group_.equity][lane] = broker.account().value_at_close(market_.close()[bar]);
  if (next) broker.trade_bar(bar + 1, *next);
  if (broker.revision() != revision || broker.account().is_ruined) copy_to_lane(lane);
}

void ScriptBatch::copy_to_lane(std::size_t lane) {
  const trading::ScriptBroker& broker = brokers_[lane];
  const auto at = [&](Slot slot) -> double& { return lanes_[slot][lane]; };
  const trading::QuietRange quiet = broker.quiet_range();
  at(group_.quiet_low) = quiet.low;
  at(group_.quiet_high) = quiet.high;
  const trading::Valuation line = broker.account().valuation();
  at(group_.entry_equity) = line.entry_equity;
  at(group_.exposure) = line.exposure;
  at(group_.entry_price) = line.entry_price;
  at(group_.ruin_level) = line.ruin_level;
  for (std::size_t call = 0; call < group_.calls.size(); ++call) {
    const ScriptGroup::CallSlots& slots = group_.calls[call];
    at(slots.is_settled) = 0;
    at(slots.is_idle) = lanes::mask_of(slots.has_fixed_ids &&
                                       broker.ignores(call, values_[lane * group_.calls.size() + call]));
  }
  for (const auto& [query, slot] : group_.queries) at(slot) = datum(broker.read(query)).value;
}

void ScriptBatch::end_range() {
  for (std::size_t lane = 0; lane < brokers_.size(); ++lane) {
    if (!lanes_.members()[lane].is_padding) results_.finish_lane(lane, brokers_[lane].account());
  }
  lanes_.release();
  brokers_.clear();
  values_ = std::vector<trading::CallValues>();
}

}  // namespace hullspeed::cpu
