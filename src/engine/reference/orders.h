// The two ways in which a strategy's series become orders: the statements of our language, and the calls of a
// Pine script. For each bar in turn, call trade_bar(), work out the series that read(), and call
// trade_close().
#pragma once

#include <functional>

#include "trading/order_placer.h"
#include "trading/script/script_broker.h"

namespace hullspeed::reference {

/// A node's value at the present close. That of plan::no_node is undefined.
using NodeReader = std::function<Value(plan::NodeId)>;

/// Calls `trade_bar`, and gives the levels that stood during that bar: those that it began with, or else
/// those of a position that it opened.
template <class AnyBroker, class F>
ExitLevels levels_while(const AnyBroker& broker, std::size_t bar, F trade_bar) {
  const ExitLevels before = broker.exit_levels();
  trade_bar();
  const trading::Position& position = broker.account().position;
  if (position.side == 0 || position.first_bar != bar) return before;
  const auto [stop, target] = broker.exit_levels();
  return {std::isnan(before.stop) ? stop : before.stop, std::isnan(before.target) ? target : before.target};
}

class StatementOrders {
 public:
  /// The trades and the waiting orders go into `record`, unless that is null.
  StatementOrders(const plan::Plan& plan, const Market& market, Record* record, NodeReader value,
                  std::size_t combination = 0);

  void trade_bar(std::size_t bar, const Candle& candle);
  Value read(const plan::Node& position, std::size_t bar) const {
    return broker.read(static_cast<lang::PositionField>(position.n), bar, market_.close()[bar]);
  }
  void trade_close(std::size_t bar);

  // The parts of those that are not the broker's.
  void count_waiting_orders();
  void pay_funding(double close);
  void place(std::size_t bar);
  void record_reached_orders();

  trading::Broker broker;

 private:
  const plan::Setup& setup_;
  const plan::OrderSetup& orders_;
  const Market& market_;
  Record* record_;
  NodeReader value_;
  trading::OrderPlacer placer_;
  std::vector<lang::OrderClauses<Value>> clauses_;
};

class ScriptOrders {
 public:
  ScriptOrders(const plan::Plan& plan, const Market& market, Record* record, NodeReader value)
      : broker(*plan.script, plan.order_setups.front(), market, record ? &record->trades : nullptr),
        calls_(plan.order_setups.front().calls),
        value_(std::move(value)) {}

  void trade_bar(std::size_t bar, const Candle& candle) { broker.trade_bar(bar, candle); }
  Value read(const plan::Node& position, std::size_t) const {
    return datum(broker.read(lang::AccountQuery::unpack(position.n)));
  }
  void trade_close(std::size_t bar);

  trading::ScriptBroker broker;

 private:
  std::span<const lang::CallArguments<plan::NodeId>> calls_;
  NodeReader value_;
};

}  // namespace hullspeed::reference
