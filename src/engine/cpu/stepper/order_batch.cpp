#include "engine/cpu/stepper/order_batch.h"

#include <bit>

namespace hullspeed::cpu {

OrderBatch::OrderBatch(OrderGroup& group, std::size_t index, const OrderJob& job, std::size_t range,
                       SeriesCompiler& series)
    : group_(group),
      account_(group.account),
      job_(job),
      range_(job.job.ranges[range]),
      lanes_(group, index, series.lane_inputs),
      results_(group.tally, lanes_, job, range),
      clauses_(group.plan.order_kinds.size()) {
  for (std::size_t lane = 0; lane < lanes_.members().size(); ++lane) {
    const plan::NodeId rate = group.plan.order_setups[lanes_.members()[lane].index].funding;
    if (rate == plan::no_node) continue;
    funding_[rate].rate = series.exact.series(rate);
    funding_[rate].lanes.push_back(lane);
  }
}

void OrderBatch::declare_inputs(StepList& steps) const {
  lanes_.declare_inputs(steps);
  for (const auto& [id, funding] : funding_) steps.use(funding.rate.array);
}

void OrderBatch::begin_range() {
  const std::size_t count = lanes_.members().size();
  results_.begin_range(group_.plan);
  brokers_.reserve(count);
  placers_.reserve(count);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const std::size_t combination = lanes_.members()[lane].index;
    const plan::BrokerSettings& settings = group_.plan.order_setups[combination].settings;
    brokers_.emplace_back(settings, job_.market, results_.trades_of(lane));
    placers_.emplace_back(group_.plan, combination);
    account_.copy_to_lane(brokers_.back(), lanes_, lane);
  }
}

void OrderBatch::run(Tile& tile) {
  if (!tile.meets(range_)) return;
  programs_ = lanes_.begin_tile(tile, group_.assumptions) ? &group_.ordinary : &group_.general;
  if (brokers_.empty()) begin_range();
  lanes_.run(programs_->begin_tile, lanes_.all());
  lanes_.run(programs_->refresh, lanes_.all());
  const RangeInTile part(tile, range_);
  for (Bar bar = part.begin; bar < part.end; ++bar) {
    lanes_.uniform(account_.bar_uniform) = static_cast<double>(tile.start + bar);
    lanes_.uniform(account_.close_uniform) = job_.market.close()[tile.start + bar];
    if (!funding_.empty()) pay_funding(tile, bar);
    lanes_.begin_bar(bar, programs_->stages);
    trade(tile, tile.start + bar);
  }
  if (tile.monitor) tile.monitor->check();
  if (tile.ends(range_)) end_range();
}

void OrderBatch::pay_funding(const Tile& tile, Bar bar) {
  bool any_paid = false;
  for (const auto& [id, funding] : funding_) {
    const Value rate = funding.rate.in(tile)[bar];
    if (!rate.defined() || rate.value == 0) continue;
    any_paid = true;
    for (const std::size_t lane : funding.lanes) {
      brokers_[lane].pay_funding(rate.value, lanes_.uniform(account_.close_uniform));
      lanes_[account_.unpaid_costs][lane] = brokers_[lane].position().unpaid_costs();
    }
  }
  if (any_paid) lanes_.run(programs_->refresh, holding_);
}

/// From the close of `bar` to just before the next close.
void OrderBatch::trade(Tile& tile, std::size_t bar) {
  const bool is_last = bar + 1 == range_.end;
  const Candle next =
      is_last ? Candle{not_a_number, not_a_number, not_a_number, not_a_number} : job_.market.candle(bar + 1);
  lanes_.uniform(account_.open_uniform) = next.open;
  lanes_.uniform(account_.high_uniform) = next.high;
  lanes_.uniform(account_.low_uniform) = next.low;
  lanes_.uniform(account_.next_close_uniform) = next.close;

  const lanes::VectorSet active = holding_ | changed_;
  const auto [may_enter, may_exit] = lanes_.run(programs_->step, active);
  const auto [flat_may_enter, flat_for_broker] = lanes_.run(programs_->flat_step, lanes_.all() & ~active);
  if (!group_.fills_at_close) tally_close(bar);

  const lanes::VectorSet entering = may_enter | flat_may_enter, exiting = may_exit | flat_for_broker;
  lanes::VectorSet left = changed_ = entering | exiting;
  const bool fills_in_lanes = account_.fills_in_lanes && !is_last;
  if (fills_in_lanes) {
    left = lanes_.run(programs_->fill_entries, entering).first;
    left |= lanes_.run(programs_->fill_exits, exiting).first;
    left = lanes_.run(programs_->fill_reversals, left).first;
    tile.shortcuts->add(Shortcut::fill_in_lanes, changed_ != left);
  }
  if (left != 0) call_brokers(tile, left, bar, is_last ? nullptr : &next, fills_in_lanes);
  holding_ = (holding_ & ~changed_) | lanes_.run(programs_->refresh, changed_).first;
  if (group_.fills_at_close) tally_close(bar);
}

void OrderBatch::call_brokers(Tile& tile, lanes::VectorSet vectors, std::size_t bar, const Candle* next,
                              bool were_filled) {
  lanes_.run(programs_->read, vectors);
  for (; vectors != 0; vectors &= vectors - 1) {
    const std::size_t first = std::countr_zero(vectors) * group_.width();
    for (std::size_t lane = first; lane < first + group_.width(); ++lane) {
      const auto is_set = [&](Slot mask) { return lanes::bits_of(lanes_[mask][lane]) != 0; };
      if (!(were_filled ? is_set(account_.left_for_broker)
                        : is_set(account_.may_enter) || is_set(account_.may_exit)))
        continue;
      lanes_[account_.left_for_broker][lane] = 0;
      tile.shortcuts->add(Shortcut::fill_by_broker);
      call_broker(lane, bar, next);
    }
  }
}

void OrderBatch::tally_close(std::size_t bar) {
  lanes_.run(programs_->tally_close, lanes_.all());
  results_.after_close(bar, programs_->tally_day);
}

void OrderBatch::call_broker(std::size_t lane, std::size_t bar, const Candle* next) {
  const OrderGroup::ReadingSlots& slots = group_.reading;
  const auto value = [&](SlotPair of) { return of.first < 0 ? Value{} : lanes_.value(of, lane); };
  reading_.holding = 0;
  reading_.clauses = clauses_;
  reading_.protection = {value(slots.stop_loss), value(slots.take_profit), value(slots.trailing_stop)};
  reading_.size = value(slots.size);
  reading_.spread = value(slots.spread);
  for (std::size_t id = 0; id < clauses_.size(); ++id) {
    const auto& [may_fill, limit, stop, amount] = slots.statements[id];
    if (lanes::bits_of(lanes_[may_fill][lane]) == 0) continue;
    reading_.holding |= trading::StatementSet{1} << id;
    clauses_[id] = {{}, value(limit), value(stop), value(amount)};
  }

  trading::Broker& broker = brokers_[lane];
  account_.copy_from_lane(lanes_, lane, broker);
  const double close = job_.market.close()[bar];
  placers_[lane].place(bar, reading_, broker);
  if (group_.fills_at_close) broker.trade_close(bar, close);
  lanes_[group_.equity][lane] = broker.account().value_at_close(close);
  if (next) broker.trade_bar(bar + 1, *next);
  if (broker.has_just_opened()) {
    for (const auto& [present, memory] : slots.at_entry) lanes_.set(memory, lane, value(present));
    broker.mark_as_read();
  }
  account_.copy_to_lane(broker, lanes_, lane);
}

void OrderBatch::end_range() {
  for (std::size_t lane = 0; lane < brokers_.size(); ++lane) {
    const Member& member = lanes_.members()[lane];
    if (member.is_padding) continue;
    account_.copy_from_lane(lanes_, lane, brokers_[lane]);
    results_.finish_lane(lane, brokers_[lane].account());
  }
  lanes_.release();
  brokers_ = std::vector<trading::Broker>();
  placers_ = std::vector<trading::OrderPlacer>();
}

}  // namespace hullspeed::cpu
