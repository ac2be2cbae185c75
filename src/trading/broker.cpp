#include "trading/broker.h"

#include <algorithm>
#include <utility>

namespace hullspeed::trading {
namespace {

using lang::Action;

bool is_due(const Order& order, Value price) {
  return order.direction != 0 && reaches(price, order.level, order.direction);
}

/// Of two orders that are due at one price, whether the later in the book goes first.
bool overtakes(const Order& later, const Order& earlier) {
  return later.action == Action::exit && earlier.action != Action::exit;
}

}  // namespace

Value Broker::on_tick(Value level, int direction) const {
  const double tick = account_.settings().tick;
  if (tick == 0 || !level.defined()) return level;
  const Value ticks = divided(direction > 0 ? negated(level) : level, datum(tick));
  return datum(multiple_of(tick, -direction * floored(ticks).value));
}

/// The stops, the nearer first; the target; and the liquidation. Each that there is none of has no level.
std::array<Order, 4> Broker::own_orders(double trails_from) const {
  const int side = position().side;
  const auto exit_at = [&](Reason reason, Value level, int direction) {
    return Order{.reason = reason,
                 .side = static_cast<std::int8_t>(side),
                 .direction = static_cast<std::int8_t>(direction),
                 .level = reason == Reason::liquidation ? level : on_tick(level, direction)};
  };
  const double first_price = position().first_price, share = account_.settings().maintenance;
  // Solves equity_at(price) = share * (|exposure| * price + held_elsewhere).
  const Valuation line = account_.valuation();
  const double free_equity = line.entry_equity - share * account_.held_elsewhere;
  const Value margin_call = share > 0 ? divided(datum(line.entry_price) - datum(free_equity / line.exposure),
                                                datum(1 - side * share))
                                      : Value{};
  std::array orders{
      exit_at(Reason::stop_loss, level_at(first_price, protection_.stop_loss, -side), -side),
      exit_at(Reason::trailing_stop, level_at(trails_from, protection_.trailing_stop, -side), -side),
      exit_at(Reason::take_profit, level_at(first_price, protection_.take_profit, side), side),
      exit_at(Reason::liquidation, margin_call, -side)};
  if (!reaches(orders[1].level, orders[0].level, -side)) std::swap(orders[0], orders[1]);
  return orders;
}

void Broker::replace_own_orders() {
  own_orders_are_stale_ = false;
  if (!protects_ && account_.settings().maintenance == 0) return;
  std::erase_if(book_, [](const Order& order) { return order.id < 0 && order.direction != 0; });
  if (position().side == 0) return;
  for (const Order& order : own_orders(trails_from_)) {
    if (order.level.defined()) book_.push_back(order);
  }
}

QuietRange Broker::quiet_range() const {
  QuietRange range;
  if (position().side == 0) return range;
  for (const Order& order : own_orders(trails_from_)) {
    if (!order.level.defined() || order.reason == Reason::trailing_stop) continue;
    const double margin = level_slack * (order.level.size + std::abs(order.level.value));
    if (order.direction > 0) range.high = std::min(range.high, order.level.value - margin);
    if (order.direction < 0) range.low = std::max(range.low, order.level.value + margin);
  }
  return range;
}

ExitLevels Broker::exit_levels() const {
  ExitLevels levels;
  const auto add = [&](const Order& order) {
    if (order.action == Action::exit && order.direction != 0 && order.reason != Reason::liquidation &&
        is_working(order))
      levels.add(order.side, order.direction, order.level.value);
  };
  const auto closes_at_market = [&](const Order& order) {
    if (order.direction != 0 || order.action == Action::add) return false;
    return order.action == Action::enter ? order.side == -position().side
                                         : is_working(order) && order.amount >= 1;
  };
  if (position().side == 0 || awaits(closes_at_market)) return levels;
  std::ranges::for_each(own_orders(past_open_ ? trails_from_ : position().best_price), add);
  for (const Order& order : book_) {
    if (order.id >= 0) add(order);
  }
  return levels;
}

void Broker::trade_bar(std::size_t bar, const Candle& candle) {
  open_bar(bar, candle);
  fill_market_exits(lang::Fill::next_open, candle.open);
  fill_market_entries(lang::Fill::next_open, candle.open);
  trade_path();
}

void Broker::open_bar(std::size_t bar, const Candle& candle) {
  bar_ = bar;
  candle_ = candle;
  past_open_ = false;
  if (const double rate = account_.settings().borrow; rate > 0 && position().side < 0) {
    account_.charge(rate * market_.years_before(bar), market_.close()[bar - 1]);
  }
  trails_from_ = position().best_price;
  account_.reach(candle.open);
}

void Broker::trade_path() {
  replace_own_orders();
  fill_all_due(datum(candle_.open));

  past_open_ = true;
  const int first = goes_high_first() ? 1 : -1;
  move_to(first > 0 ? candle_.high : candle_.low, first);
  move_to(first > 0 ? candle_.low : candle_.high, -first);
  move_to(candle_.close, first);
  std::erase_if(book_, [](const Order& order) { return order.done; });
}

void Broker::trade_close(std::size_t bar, double close) {
  come_to_close(bar);
  fill_market_exits(lang::Fill::close, close);
  fill_market_entries(lang::Fill::close, close);
}

void Broker::close_out(std::size_t bar, double price, Reason reason) {
  come_to_close(bar);
  fill_exit({.reason = reason}, price, position().units);
}

double Broker::units_worth(double money, double fill) const {
  return fill > 0 ? account_.in_lots(money / (fill * account_.settings().point_value)) : 0;
}

bool Broker::reduce_to(double worth, double price) {
  const int side = position().side;
  const double held = position().units;
  if (side == 0 || side * worth >= held * price * account_.settings().point_value) return false;
  const double surplus =
      held - (side * worth > 0 ? units_worth(side * worth, fill_price(price, -side, false)) : 0);
  if (surplus > least_adjustment * held) fill_exit({}, price, surplus);
  return side * worth >= 0;
}

void Broker::raise_to(double worth, double price) {
  if (worth == 0) return;
  const std::int8_t side = worth > 0 ? 1 : -1;
  const double held = position().units;
  const double lacking = units_worth(side * worth, fill_price(price, side, false)) - held;
  if (held == 0 || lacking > least_adjustment * held)
    fill_entry({.measure = lang::Measure::units, .side = side, .amount = lacking}, price);
}

bool Broker::goes_high_first() const {
  if (position().side != 0 && !account_.settings().takes_nearest_path) return position().side < 0;
  return is_high_nearer(candle_);
}

void Broker::fill_market_orders(lang::Fill fill, double price, int turn) {
  for (Order& order : book_) {
    if (order.direction != 0 || order.fill != fill) continue;
    const int own_turn = order.goes_last ? 2 : order.action == Action::exit ? 0 : 1;
    if (own_turn == turn && is_working(order)) trigger(order, price);
  }
}

void Broker::fill_market_exits(lang::Fill fill, double price) { fill_market_orders(fill, price, 0); }

void Broker::fill_market_entries(lang::Fill fill, double price) {
  fill_market_orders(fill, price, 1);
  fill_market_orders(fill, price, 2);
}

void Broker::fill_all_due(Value price) {
  while (true) {
    if (own_orders_are_stale_) replace_own_orders();
    Order* next = nullptr;
    for (Order& order : book_) {
      if (is_working(order) && is_due(order, price) && (!next || overtakes(order, *next))) next = &order;
    }
    if (!next) return;
    trigger(*next, price.value);
  }
}

/// No order is due where the move begins.
void Broker::move_to(double price, int direction) {
  while (true) {
    Order* next = nullptr;
    for (Order& order : book_) {
      if (order.direction != direction || !is_working(order) || !is_due(order, datum(price))) continue;
      if (!next || (ties(order.level, next->level) ? overtakes(order, *next)
                                                   : reaches(next->level, order.level, direction))) {
        next = &order;
      }
    }
    if (!next) return account_.reach(price);
    const Value level = next->level;
    account_.reach(level.value);
    trigger(*next, level.value);
    fill_all_due(level);
  }
}

void Broker::trigger(Order& order, double price) {
  if (order.then_limit.defined()) {
    order.level = std::exchange(order.then_limit, {});
    order.direction = static_cast<std::int8_t>(-order.direction);
    order.is_limit = true;
    return;
  }
  order.done = true;
  if (order.id >= 0 && (order.is_limit || order.action != Action::exit)) reached_ |= bit_of(order.id);
  own_orders_are_stale_ = true;
  if (order.action == Action::exit) {
    for (Order& other : book_) other.done |= other.id == order.id && order.id >= 0;  // The rest of a bracket.
    const double units = account_.units_in(order.amount);
    if (units > 0) return fill_exit(order, price, units);
    account_.drop_order();
  } else if (order.action == Action::add || order.side != position().side) {
    fill_entry(order, price);
  }
}

/// `bought` is 1 for a purchase and -1 for a sale.
double Broker::fill_price(double price, int bought, bool is_limit) const {
  return is_limit ? price : entry_fill(price, bought, account_.settings().slippage) + bought * half_spread_;
}

void Broker::fill_entry(const Order& order, double price) {
  const double fill = fill_price(price, order.side, order.is_limit);
  const bool reverses = position().side == -order.side;
  const double equity = reverses ? account_.equity_if_closed_at(fill) : account_.valuation().at(price);
  const double units =
      fill > 0 ? account_.units_for(order.side, order.measure, order.amount, equity, fill, price) : 0;
  if (!(units > 0)) return account_.drop_order();
  if (reverses) fill_exit(order, price, position().units);
  if (position().side == 0) {
    protection_ = next_protection_;
    trails_from_ = fill;
    just_opened_ = true;
    stopped_side_ = 0;
  }
  account_.enter(order.side, bar_, fill, units);
}

void Broker::fill_exit(const Order& order, double price, double units) {
  const int side = position().side;
  account_.exit({bar_, fill_price(price, -side, order.is_limit), order.reason, past_open_ && is_ambiguous(),
                 order.label},
                units, order.id);
  if (position().side != 0) return;
  if (!order.by_rule) stopped_side_ = side;
  for (Order& other : book_) other.done |= other.action == Action::add;
}

/// Whether the bar reaches exits of the position both above and below.
bool Broker::is_ambiguous() const {
  bool above = false, below = false;
  for (const Order& order : book_) {
    if (order.action != Action::exit || order.side != position().side) continue;
    above |= order.direction > 0 && is_due(order, datum(candle_.high));
    below |= order.direction < 0 && is_due(order, datum(candle_.low));
  }
  return above && below;
}

Value Broker::read(lang::PositionField field, std::size_t bar, double close) const {
  using enum lang::PositionField;
  const Position& held = position();
  if (held.side == 0 && describes_entry(field)) return {};
  switch (field) {
    case units: return datum(held.side * held.units);
    case equity: return datum(account_.valuation().at(close));
    case entries: return datum(held.entries);
    case closed_trades: return datum(account_.tally.trades);
    case last_trade_pct: return checked(account_.last_trade().value, account_.last_trade().size);
    case bars_since_exit: return datum(static_cast<double>(bar) - account_.exit_bar);
    case entry_price: return datum(held.mean_price);
    case last_entry_price: return datum(held.last_price);
    case bars_held: return datum(static_cast<double>(bar - held.first_bar));
    case best_price: return datum(held.best_price);
    case just_opened: break;
  }
  return truth(just_opened_);
}

}  // namespace hullspeed::trading
