#include "engine/reference/trader.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "engine/reference/orders.h"
#include "engine/reference/series.h"
#include "trading/equity_tally.h"

namespace hullspeed::reference {
namespace {

/// The series that do not read the position, on the bar that is being traded.
class StreamedSeries {
 public:
  explicit StreamedSeries(const plan::Plan& plan) : plan_(plan), places_(plan.nodes.size(), -1) {}

  void require(plan::NodeId id) {
    if (plan_.nodes[id].reads_position() || places_[id] >= 0) return;
    places_[id] = static_cast<int>(ids_.size());
    ids_.push_back(id);
  }
  std::span<const plan::NodeId> ids() const { return ids_; }

  void move_to(SeriesBlock block, std::size_t index) {
    block_ = block;
    index_ = index;
  }
  Value operator[](plan::NodeId id) const { return block_[places_[id]][index_]; }

 private:
  const plan::Plan& plan_;
  std::vector<int> places_;  // By node.
  std::vector<plan::NodeId> ids_;
  SeriesBlock block_;
  std::size_t index_ = 0;
};

/// Trades one combination over one range, by StatementOrders or ScriptOrders. It cannot be moved.
template <class Orders>
class Trader {
 public:
  Trader(const plan::Plan& plan, StreamedSeries& streamed, const Market& market, Range range, Keep keep)
      : plan_(plan),
        settings_(plan.order_setups.front().settings),
        streamed_(streamed),
        market_(market),
        range_(range),
        keep_(keep),
        orders_(plan, market, keep.trades ? &record_ : nullptr,
                [this](plan::NodeId id) { return value(id); }),
        stepped_(plan, [this](plan::NodeId id) { return supply(id); }),
        closes_(market.days(), range) {
    for (const plan::NodeId id : series_read(plan, 0, keep)) {
      if (id == plan::no_node) continue;
      streamed.require(id);
      if (plan.nodes[id].reads_position()) stepped_.require(id);
    }
    for (const plan::NodeId id : stepped_.supplied()) streamed.require(id);
    if (keep.equity) record_.equity.reserve(range.end - range.begin);
    if (keep.levels) record_.levels.reserve(range.end - range.begin);
    if (keep.series) record_.series.resize(plan.named.size());
    for (std::vector<double>& values : record_.series) values.reserve(range.end - range.begin);
  }

  /// Trades those of the block's bars that lie in the range.
  void trade(Range block, SeriesBlock series) {
    for (bar_ = std::max(block.begin, range_.begin); bar_ < std::min(block.end, range_.end); ++bar_) {
      streamed_.move_to(series, bar_ - block.begin);
      const Candle candle = market_.candle(bar_);
      const auto trade_bar = [&] { orders_.trade_bar(bar_, candle); };
      keep_.levels ? record_.levels.push_back(levels_while(orders_.broker, bar_, trade_bar)) : trade_bar();
      stepped_.advance(bar_ - range_.begin + 1);
      orders_.trade_close(bar_);

      const double equity = orders_.broker.account().value_at_close(candle.close) / settings_.cash;
      closes_.add(bar_, equity, closes_tally_);
      if (keep_.equity) record_.equity.push_back(equity);
      for (std::size_t i = 0; i < record_.series.size(); ++i) {
        record_.series[i].push_back(value(plan_.named[i].node).value);
      }
    }
  }

  Record finish() && {
    record_.tally = tally();
    record_.entry_counts = orders_.broker.account().entry_counts();
    const trading::Position& position = orders_.broker.account().position;
    if (position.side == 0) return std::move(record_);
    const std::size_t last = range_.end - 1;
    const double close = market_.close()[last];
    record_.open_trades = {orders_.broker.account().open_trade(last, close)};

    std::vector<DetailedTrade> closed = std::exchange(record_.trades, {});
    orders_.broker.close_out(last, close);
    Tally closed_out = tally();
    closed_out.held_closes = record_.tally.held_closes;
    record_.closed_out = {std::exchange(record_.trades, std::move(closed)), closed_out,
                          orders_.broker.account().value_at_close(close) / settings_.cash};
    return std::move(record_);
  }

 private:
  Tally tally() const {
    Tally whole = orders_.broker.account().tally_until(range_.end);
    whole.day_sums = closes_tally_.day_sums;
    whole.equity = closes_tally_.equity;
    whole.trough = closes_tally_.trough;
    return whole;
  }

  Value supply(plan::NodeId id) const {
    const plan::Node& node = plan_.nodes[id];
    if (node.op != plan::Op::position) return streamed_[id];
    return orders_.read(node, bar_);
  }

  Value value(plan::NodeId id) const {
    if (id == plan::no_node) return {};
    return plan_.nodes[id].reads_position() ? *stepped_.recent(id).at(bar_ - range_.begin) : streamed_[id];
  }

  const plan::Plan& plan_;
  const plan::BrokerSettings& settings_;
  StreamedSeries& streamed_;
  const Market& market_;
  Range range_;
  Keep keep_;
  Record record_;
  Orders orders_;
  Evaluator stepped_;  // The series that read the position.
  trading::EquityTally closes_;
  Tally closes_tally_;
  std::size_t bar_ = 0;
};

template <class Orders>
std::vector<Record> trade_by(const plan::Plan& plan, const SeriesStream& stream, const Market& market,
                             std::span<const Range> ranges, Keep keep, Monitor* monitor) {
  StreamedSeries streamed(plan);
  std::deque<Trader<Orders>> traders;
  for (const Range range : ranges) traders.emplace_back(plan, streamed, market, range, keep);
  stream(plan, streamed.ids(), std::ranges::max(ranges, {}, &Range::end).end, monitor,
         [&](Range block, SeriesBlock series) {
           for (Trader<Orders>& trader : traders) trader.trade(block, series);
         });
  std::vector<Record> records;
  records.reserve(traders.size());
  for (Trader<Orders>& trader : traders) records.push_back(std::move(trader).finish());
  return records;
}

}  // namespace

std::vector<plan::NodeId> series_read(const plan::Plan& plan, std::size_t combination, Keep keep) {
  std::vector<plan::NodeId> ids = plan.series_for_broker(combination);
  for (const plan::NamedSeries& named : plan.named) {
    if (keep.series) ids.push_back(named.node);
  }
  return ids;
}

std::vector<Record> trade(const plan::Plan& plan, const SeriesStream& stream, const Market& market,
                          std::span<const Range> ranges, Keep keep, Monitor* monitor) {
  if (trading::reads_candles(plan, plan.setups.front())) market.check_candles();
  return (plan.script ? trade_by<ScriptOrders> : trade_by<StatementOrders>)(plan, stream, market, ranges,
                                                                            keep, monitor);
}

}  // namespace hullspeed::reference
