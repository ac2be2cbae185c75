// The order book of one symbol, and the path within a bar that fills it. docs/orders.md gives the rules.
//
// This is the definition of every fill. An order stands until it fills or is cancelled; that a statement's
// order lasts one bar is a rule of its front end, OrderPlacer.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "trading/account.h"
#include "trading/market.h"

namespace hullspeed::trading {

struct Order {
  int id = -1;  ///< Its front end's, or -1. Once an exit fills, the others with its id lapse.
  lang::Action action = lang::Action::exit;
  lang::Fill fill = lang::Fill::next_open;      ///< Of a market order.
  lang::Measure measure = lang::Measure::size;  ///< Of an entry's amount. That of an exit is a part.
  Reason reason = Reason::signal;
  std::int8_t side = 0;  ///< Of the position that it builds or closes.
  /// 1 if it is due once the price has risen to `level`, and -1 once it has fallen to it. 0 for a market
  /// order.
  std::int8_t direction = 0;
  bool is_limit = false;   ///< It pays no slippage and no spread.
  bool by_rule = false;    ///< An exit that does not count for Broker::stopped_side().
  bool goes_last = false;  ///< A market exit that lets a reversal close the position first.
  bool done = false;       ///< It has filled or lapsed during this bar.
  Value level;
  Value
      then_limit;  ///< If defined, the order does not fill when due, but becomes a limit order at this price.
  double amount = 1;
  const std::string* label = nullptr;
};

/// The distances of the settings that guard a whole position. One that is not set is undefined.
struct Protection {
  Value stop_loss, take_profit, trailing_stop;
};

/// No order is due while the price is further from its level than this times the sum of their sizes. That
/// leaves room for the tie rule to act twice: in rounding to a tick, and in reaching the result.
inline constexpr double level_slack = 4 * tie_tolerance;

/// A position that differs from its target by less than this share is left as it is.
inline constexpr double least_adjustment = 1e-9;

/// The prices between which none of the broker's own orders is due. A trailing stop is left out.
struct QuietRange {
  double low = -infinity, high = infinity;
};

/// For each bar in turn, call trade_bar(), read and place orders, and call trade_close(). A bar or a close
/// at which no order can fill may be left out, if Account::reach() is told of its extremes.
class Broker {
 public:
  Broker(const plan::BrokerSettings& settings, const Market& market, std::vector<DetailedTrade>* trades)
      : account_(settings, trades), market_(market) {}

  Account& account() { return account_; }
  const Account& account() const { return account_; }
  const Position& position() const { return account_.position; }

  /// Adds an order for the caller to fill in, with levels from on_tick(). The reference lasts until the next.
  Order& new_order() { return book_.emplace_back(); }
  /// Rounds a level to the tick, in the direction in which the price must move to reach it.
  Value on_tick(Value level, int direction) const;
  std::span<const Order> orders() const { return book_; }
  /// Whether an entry with that id, or the limit of an exit, has ever come due. Ids from 63 share a record.
  bool has_reached(int id) const { return (reached_ & bit_of(id)) != 0; }
  void cancel_all() { book_.clear(); }
  /// For the fills from now on.
  void set_spread(double spread) { half_spread_ = spread > 0 ? spread / 2 : 0; }
  /// For the positions opened from now on.
  void set_protection(const Protection& protection) {
    next_protection_ = protection;
    protects_ = true;
  }

  void trade_bar(std::size_t bar, const Candle& candle);
  void pay_funding(double rate, double close) { account_.charge(position().side * rate, close); }
  /// Fills the market orders that are for this close.
  void trade_close(std::size_t bar, double close);
  /// Closes all that is held, as a market order would.
  void close_out(std::size_t bar, double price, Reason reason = Reason::signal);

  // A portfolio takes all its symbols through each part of trade_bar() and trade_close() together.
  void open_bar(std::size_t bar, const Candle& candle);
  void come_to_close(std::size_t bar) {
    bar_ = bar;
    past_open_ = false;
  }
  void fill_market_exits(lang::Fill fill, double price);
  void fill_market_entries(lang::Fill fill, double price);
  /// From the open to the close, once the market orders have filled.
  void trade_path();
  /// Whether an order for which `is_meant` holds is yet to fill.
  template <class F>
  bool awaits(F is_meant) const {
    return std::ranges::any_of(book_, [&](const Order& order) { return !order.done && is_meant(order); });
  }
  void cancel(lang::Action action) {
    for (Order& order : book_) order.done |= order.action == action;
  }
  /// These two trade at market toward a position that is worth so much money, negative if short. The first
  /// takes units away, and returns whether that was all there is to do. The second adds them.
  bool reduce_to(double worth, double price);
  void raise_to(double worth, double price);

  /// What a strategy reads at the close of `bar`, before trade_close().
  Value read(lang::PositionField field, std::size_t bar, double close) const;
  /// Whether a position has been opened since the last call of mark_as_read().
  bool has_just_opened() const { return just_opened_; }
  void mark_as_read() { just_opened_ = false; }
  /// The side that an order other than its rule's has closed in full, until the next position opens. Or 0.
  int stopped_side() const { return stopped_side_; }
  void set_stopped_side(int side) { stopped_side_ = side; }
  const Protection& protection() const { return protection_; }
  QuietRange quiet_range() const;
  /// Those of the bar that has just been traded or, after a close, of the next. A liquidation is left out,
  /// and there are none if a market order is to close the position first.
  ExitLevels exit_levels() const;

 private:
  static std::uint64_t bit_of(int id) { return std::uint64_t{1} << std::min(id, 63); }
  std::array<Order, 4> own_orders(double trails_from) const;
  void replace_own_orders();
  bool is_working(const Order& order) const {
    return !order.done && (order.action == lang::Action::enter || order.side == position().side);
  }
  bool goes_high_first() const;
  void fill_market_orders(lang::Fill fill, double price, int turn);
  double units_worth(double money, double fill) const;
  void fill_all_due(Value price);
  void move_to(double price, int direction);
  void trigger(Order& order, double price);
  double fill_price(double price, int bought, bool is_limit) const;
  void fill_entry(const Order& order, double price);
  void fill_exit(const Order& order, double price, double units);
  bool is_ambiguous() const;

  Account account_;
  const Market& market_;
  std::vector<Order> book_;
  std::size_t bar_ = 0;
  std::uint64_t reached_ = 0;
  Candle candle_{};
  double half_spread_ = 0;
  double trails_from_ = 0;  // The best price before this bar.
  int stopped_side_ = 0;
  bool past_open_ = false;
  bool just_opened_ = false;
  bool protects_ = false;
  bool own_orders_are_stale_ = false;
  Protection protection_, next_protection_;
};

}  // namespace hullspeed::trading
