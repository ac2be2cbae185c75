#include "trading/script/script_broker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "hullspeed/error.h"

namespace hullspeed::trading {
namespace {

using lang::CallKind;

bool has_reached(double price, double level, int direction) {
  return reaches(datum(price), datum(level), direction);
}

}  // namespace

ScriptBroker::ScriptBroker(const lang::Script& script, const plan::OrderSetup& setup, const Market& market,
                           std::vector<DetailedTrade>* trades)
    : script_(script),
      properties_(setup.properties),
      market_(market),
      half_spread_(setup.script_spread / 2),
      has_margin_(properties_[Properties::margin_long] > 0 || properties_[Properties::margin_short] > 0),
      trades_(!trades && script.reads_closed_trades ? &own_trades_ : trades),
      account_(setup.settings, trades_),
      book_(properties_, script.version, account_),
      risk_(properties_, market, setup.settings.cash) {}

void ScriptBroker::call(std::size_t number, const CallValues& values, std::size_t bar) {
  const lang::ScriptCall& call = script_.calls[number];
  if (call.kind == CallKind::fail)
    throw Error(fmt::format("{}\n  This happens on bar {}.", call.message, bar));
  if (risk_.forbid_orders()) return;
  revision_ += book_.apply(call.kind, values, market_.close()[bar]);
}

template <class Visitor>
void ScriptBroker::for_each_trigger(Visitor visit) const {
  const double beyond = properties_[Properties::limit_ticks] * account_.settings().tick;
  const int held = account_.position.side;
  for (std::size_t i = 0; i < book_.brackets.size(); ++i) {
    const Bracket& bracket = book_.brackets[i];
    if (!std::isnan(bracket.stop)) visit(Trigger{bracket.stop, -held, i, true, false, Reason::stop_loss});
    if (!std::isnan(bracket.best)) {
      visit(
          Trigger{bracket.best - held * bracket.trail_offset, -held, i, true, false, Reason::trailing_stop});
    } else if (!std::isnan(bracket.activation) && bracket.trail_offset == 0) {
      visit(Trigger{bracket.activation, held, i, true, false, Reason::trailing_stop});
    }
    if (!std::isnan(bracket.limit))
      visit(Trigger{bracket.limit + held * beyond, held, i, true, true, Reason::take_profit});
  }
  for (std::size_t i = 0; i < book_.orders.size(); ++i) {
    const StandingOrder& order = book_.orders[i];
    if (!std::isnan(order.stop)) {
      visit(Trigger{order.stop, order.side, i});
    } else if (!std::isnan(order.limit)) {
      visit(Trigger{order.limit - order.side * beyond, -order.side, i, false, true});
    }
  }
}

QuietRange ScriptBroker::quiet_range() const {
  if (risk_.are_set() || std::ranges::any_of(book_.orders, &StandingOrder::is_market))
    return {infinity, -infinity};
  QuietRange range;
  if (!has_margin_ && book_.orders.empty() && book_.brackets.empty()) return range;
  const auto stay_short_of = [&](double level, int direction) {
    const double margin = 1e-9 * std::abs(level);
    if (direction > 0) range.high = std::min(range.high, level - margin);
    if (direction < 0) range.low = std::max(range.low, level + margin);
  };
  for_each_trigger([&](const Trigger& trigger) { stay_short_of(trigger.level, trigger.direction); });
  const int held = account_.position.side;
  for (const Bracket& bracket : book_.brackets)
    stay_short_of(std::isnan(bracket.best) ? bracket.activation : bracket.best, held);
  if (has_margin_) stay_short_of(margin_call_price(), -held);
  return range;
}

ExitLevels ScriptBroker::exit_levels() const {
  ExitLevels levels;
  const auto reverses = [&](const StandingOrder& order) {
    return order.kind == CallKind::entry && order.is_market() && order.side == -account_.position.side;
  };
  if (std::ranges::any_of(book_.orders, reverses)) return levels;
  for_each_trigger([&](const Trigger& trigger) {
    if (trigger.is_bracket) levels.add(account_.position.side, trigger.direction, trigger.level);
  });
  return levels;
}

void ScriptBroker::trade_bar(std::size_t bar, const Candle& candle) {
  bar_ = bar;
  candle_ = candle;
  past_open_ = false;
  if (risk_.are_set()) {
    risk_.begin_bar(bar);
    ++revision_;
  }
  account_.reach(candle.open);
  fill_market_orders(candle.open, false);
  // Only a list of trades cares for the path of a bar on which nothing is due.
  if (const QuietRange quiet = quiet_range(); !trades_ && candle.low > quiet.low && candle.high < quiet.high)
    return;
  fill_all_due(candle.open);
  enforce_limits(candle.open);
  past_open_ = true;
  const int first = is_high_nearer(candle) ? 1 : -1;
  move_to(first > 0 ? candle.high : candle.low, first);
  move_to(first > 0 ? candle.low : candle.high, -first);
  move_to(candle.close, first);
}

void ScriptBroker::trade_close(std::size_t bar) {
  bar_ = bar;
  past_open_ = false;
  const double close = market_.close()[bar];
  if (risk_.are_set() && risk_.breaks_at_close(account_.valuation().at(close))) {
    book_.cancel_all();
    book_.apply(CallKind::close, CallValues::filled_with(not_a_number), close);
  }
  const bool on_close = properties_[Properties::orders_on_close] > 0;
  if (!book_.orders.empty()) fill_market_orders(close, !on_close);
  if (on_close) fill_all_due(close);
  if (must_close_) enforce_limits(close);
}

void ScriptBroker::close_out(std::size_t bar, double price) {
  reduce(account_.position.units, {bar, fill_price(price, -account_.position.side, false), Reason::signal},
         [](const OpenEntry&) { return true; });
}

void ScriptBroker::fill_market_orders(double price, bool only_immediate) {
  const auto is_due = [&](const StandingOrder& order) {
    return only_immediate ? order.is_immediate : order.is_market();
  };
  while (true) {
    const auto next = std::ranges::find_if(book_.orders, is_due);
    if (next == book_.orders.end()) return;
    fill_order(next - book_.orders.begin(), price, false);
  }
}

void ScriptBroker::fill_all_due(double price) {
  while (!book_.brackets.empty() || !book_.orders.empty()) {
    trail(price);
    Trigger next;
    for_each_trigger([&](const Trigger& trigger) {
      const bool buys_first =
          !next.is_bracket && trigger.level == next.level && trigger.direction > next.direction;
      if ((next.direction == 0 || buys_first) && has_reached(price, trigger.level, trigger.direction))
        next = trigger;
    });
    if (next.direction == 0) break;
    fill(next, price);
  }
}

/// No order is due where the move begins.
void ScriptBroker::move_to(double price, int direction) {
  while (!book_.brackets.empty() || !book_.orders.empty()) {
    Trigger next;
    for_each_trigger([&](const Trigger& trigger) {
      if (trigger.direction != direction || !has_reached(price, trigger.level, direction)) return;
      if (next.direction == 0 || !has_reached(trigger.level, next.level, direction)) next = trigger;
    });
    if (next.direction == 0) break;
    account_.reach(next.level);
    const double beyond = next.is_limit ? properties_[Properties::limit_ticks] * account_.settings().tick : 0;
    fill(next, next.level - direction * beyond);
    fill_all_due(next.level);
  }
  account_.reach(price);
  trail(price);
  enforce_limits(price);
}

/// TradingView does so only at a bar's four prices, and not between them.
void ScriptBroker::enforce_limits(double price) {
  if (std::exchange(must_close_, false)) {
    close_out(bar_, price);
    book_.renew_brackets();
  }
  if (has_margin_) check_margin(price);
}

void ScriptBroker::trail(double price) {
  const int held = account_.position.side;
  for (Bracket& bracket : book_.brackets) {
    if (bracket.trail_offset == 0 || std::isnan(bracket.activation)) continue;
    if (std::isnan(bracket.best) ? has_reached(price, bracket.activation, held)
                                 : held * price > held * bracket.best) {
      bracket.best = price;
      ++revision_;
    }
  }
}

void ScriptBroker::fill(const Trigger& trigger, double price) {
  if (trigger.is_bracket) return fill_bracket(trigger, price);
  StandingOrder& order = book_.orders[trigger.index];
  if (trigger.is_limit || std::isnan(order.limit)) return fill_order(trigger.index, price, trigger.is_limit);
  order.stop = not_a_number;  // A stop-limit order becomes a limit order.
  ++revision_;
}

/// `bought` is 1 for a purchase and -1 for a sale.
double ScriptBroker::fill_price(double price, int bought, bool is_limit) const {
  return is_limit ? price : entry_fill(price, bought, account_.settings().slippage) + bought * half_spread_;
}

/// Takes the units from the entries that are named, oldest first.
template <class Test>
void ScriptBroker::reduce(double units, const Exit& exit, Test is_named) {
  const bool closes_any = properties_[Properties::closes_any] > 0;
  const double slack = units_tolerance * account_.position.units;
  const int side = account_.position.side;
  for (OpenEntry& entry : book_.entries) {
    if (!is_named(entry) || units <= slack || account_.position.side != side) continue;
    const double taken = units < entry.units - slack ? units : entry.units;
    if (closes_any) account_.put_first(entry.serial);
    account_.exit(exit, taken, -1);
    entry.units -= taken;
    units -= taken;
  }
  account_.position.reduced_by.clear();
  std::erase_if(book_.entries,
                [&](const OpenEntry& entry) { return entry.units == 0 || account_.position.side == 0; });
}

void ScriptBroker::open(const StandingOrder& order, double price, double units) {
  if (!(price > 0)) return account_.drop_order();
  account_.enter(order.side, bar_, price, units);
  account_.position.lots.back().entry = order.serial;
  account_.position.lots.back().entry_id = order.id;
  book_.entries.push_back({order.serial, order.id, price, units, units});
  double& most = most_held_[order.side < 0];
  most = std::max(most, account_.position.units);
}

void ScriptBroker::fill_order(std::size_t index, double market_price, bool is_limit) {
  const StandingOrder order = book_.orders[index];
  book_.orders.erase(book_.orders.begin() + static_cast<std::ptrdiff_t>(index));
  ++revision_;
  const Position& held = account_.position;
  const double price = fill_price(market_price, order.side, is_limit), held_before = held.side * held.units;
  const Exit exit{bar_, price, Reason::signal};
  const auto any = [](const OpenEntry&) { return true; };
  double units = order.units;
  if (order.kind == CallKind::close) {
    const auto is_named = [&](const OpenEntry& entry) {
      return std::isnan(order.id) || entry.id == order.id;
    };
    if (held.side == -order.side) reduce(units, exit, is_named);
  } else if (order.kind == CallKind::order) {
    const double opposed = held.side == -order.side ? held.units : 0;
    if (opposed > 0) reduce(std::min(units, opposed), exit, any);
    if (units - opposed > units_tolerance * units) open(order, price, units - opposed);
  } else if (book_.has_room(order.side) || !order.is_market()) {
    if (held.side == -order.side) {
      if (!order.is_market()) {
        const double total = units + order.reversed_units, opposed = held.units;
        reduce(std::min(total, opposed), exit, any);
        units = total - opposed;
      } else {
        reduce(held.units, exit, any);
      }
    } else if (!order.is_market() && units > 0) {
      units += order.reversed_units;
    }
    units = std::min(units, properties_[Properties::max_position_size] - held.units);
    if (units > units_tolerance * order.units) open(order, price, units);
  }
  if (held.side * held.units == held_before) return book_.renew_brackets();
  apply_oca(order, order.units);
  after_fill();
}

void ScriptBroker::fill_bracket(const Trigger& trigger, double price) {
  const Bracket bracket = book_.brackets[trigger.index];
  ++revision_;
  const auto is_named = [&](const OpenEntry& entry) { return entry.serial == bracket.entry; };
  std::ranges::find_if(book_.entries, is_named)->spent_exits.push_back(bracket.exit_id);
  const double fill = fill_price(price, -account_.position.side, trigger.is_limit);
  reduce(bracket.units, {bar_, fill, trigger.reason, past_open_ && is_ambiguous()}, is_named);
  after_fill();
}

void ScriptBroker::apply_oca(const StandingOrder& filled, double units) {
  if (filled.oca_type == lang::OcaType::none) return;
  const auto is_linked = [&](const StandingOrder& order) {
    return order.oca_type == filled.oca_type && order.oca_name == filled.oca_name;
  };
  for (StandingOrder& order : book_.orders) {
    if (is_linked(order)) order.units = filled.oca_type == lang::OcaType::cancel ? 0 : order.units - units;
  }
  std::erase_if(book_.orders, [&](const StandingOrder& order) {
    return is_linked(order) && order.units <= units_tolerance * units;
  });
}

void ScriptBroker::after_fill() {
  if (risk_.are_set() && risk_.breaks_with_fill()) {
    book_.cancel_all();
    must_close_ = true;
  }
  book_.renew_brackets();
}

/// Where the equity falls to the margin that the position needs. NaN if there is no such price.
double ScriptBroker::margin_call_price() const {
  const int side = account_.position.side;
  const double share = properties_[side > 0 ? Properties::margin_long : Properties::margin_short] / 100;
  if (side == 0 || !(share > 0)) return not_a_number;
  const Valuation line = account_.valuation();
  const double shortfall_at_zero = line.entry_price - line.entry_equity / line.exposure;
  // A long that needs all its value is short of the same money at every price.
  if (side > 0 && share >= 1)
    return shortfall_at_zero > 1e-9 * line.entry_price ? std::numeric_limits<double>::max() : not_a_number;
  return shortfall_at_zero / (1 - side * share);
}

// TradingView sells four times the units that would just cover the shortfall.
void ScriptBroker::check_margin(double price) {
  const Position& held = account_.position;
  if (!(held.side * price < held.side * margin_call_price())) return;
  const double share = properties_[held.side > 0 ? Properties::margin_long : Properties::margin_short] / 100;
  const double needed_a_unit = price * account_.settings().point_value * share;
  const double uncovered = held.units - account_.valuation().at(price) / needed_a_unit;
  const double units = std::min(held.units, 4 * account_.in_lots(uncovered));
  if (!(units > 1e-9 * held.units)) return;
  ++revision_;
  reduce(units, {bar_, fill_price(price, -held.side, false), Reason::liquidation},
         [](const OpenEntry&) { return true; });
  book_.renew_brackets();
}

/// Whether the bar reaches exits of the position both above and below.
bool ScriptBroker::is_ambiguous() const {
  bool above = false, below = false;
  for_each_trigger([&](const Trigger& trigger) {
    const bool is_up = trigger.direction > 0;
    if (trigger.is_bracket)
      (is_up ? above : below) |=
          has_reached(is_up ? candle_.high : candle_.low, trigger.level, trigger.direction);
  });
  return above && below;
}

}  // namespace hullspeed::trading
