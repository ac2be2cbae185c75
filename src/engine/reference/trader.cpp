#include "engine/reference/trader.h"

#include <algorithm>
#include <utility>

#include "lang/program.h"
#include "trading/account.h"

namespace hullspeed::reference {
namespace {

/// One side's rules at one close. A rule that the strategy leaves out is undefined.
struct SideSignals {
  bool wants_out() const { return hold.is_false() || exit.is_true(); }
  bool wants_in() const { return (hold.is_true() || enter.is_true()) && !wants_out(); }

  Value hold, enter, exit;
};

/// The settings that an entry takes from the close that orders it. One that is left out is undefined.
struct EntrySettings {
  Value stop_loss, take_profit, trailing_stop, size;
};

/// All that a strategy says at one close.
struct Signals {
  const SideSignals& of(int side) const { return side > 0 ? long_side : short_side; }

  SideSignals long_side, short_side;
  EntrySettings settings;
  bool permit_entry = true;  ///< Whether every setting that is given is positive.
};

/// The setup's series, each at the place of its lang::Setting.
std::vector<plan::NodeId> signal_nodes(const plan::Setup& setup) {
  using enum lang::Setting;
  std::vector ids(lang::setting_names.size(), plan::no_node);
  const auto id = [&](lang::Setting setting) -> plan::NodeId& {
    return ids[static_cast<std::size_t>(setting)];
  };
  id(hold_long) = setup.long_side.hold;
  id(enter_long) = setup.long_side.enter;
  id(exit_long) = setup.long_side.exit;
  id(hold_short) = setup.short_side.hold;
  id(enter_short) = setup.short_side.enter;
  id(exit_short) = setup.short_side.exit;
  id(stop_loss) = setup.stop_loss;
  id(take_profit) = setup.take_profit;
  id(trailing_stop) = setup.trailing_stop;
  id(size) = setup.size;
  return ids;
}

Signals signals_at(SeriesBlock series, std::size_t index) {
  using enum lang::Setting;
  const auto of = [&](lang::Setting setting) { return series[static_cast<std::size_t>(setting)]; };
  const auto value = [&](lang::Setting setting) {
    return of(setting).empty() ? Value{} : of(setting)[index];
  };
  const auto permits = [&](lang::Setting setting) {
    return of(setting).empty() || is_positive(value(setting));
  };
  return {{value(hold_long), value(enter_long), value(exit_long)},
          {value(hold_short), value(enter_short), value(exit_short)},
          {value(stop_loss), value(take_profit), value(trailing_stop), value(size)},
          permits(stop_loss) && permits(take_profit) && permits(trailing_stop) && permits(size)};
}

/// What one close decided.
struct Order {
  std::optional<Reason> exit;
  int enter = 0;
  EntrySettings settings;
};

/// Trades one combination over one range.
class Trader {
 public:
  Trader(const plan::Setup& setup, const Market& market, Range range, Keep keep)
      : setup_(setup),
        closes_(market.close()),
        fills_(market.fills(setup.fill)),
        candles_(setup.has_levels() ? &market.candles() : nullptr),
        range_(range),
        keep_(keep),
        account_(setup, market.days(), range) {
    if (keep.equity) record_.equity.reserve(range.end - range.begin);
  }

  /// Trades those of the block's bars that lie in the range.
  void trade(Range block, SeriesBlock series) {
    for (auto bar = std::max(block.begin, range_.begin); bar < std::min(block.end, range_.end); ++bar) {
      if (setup_.fill == plan::Fill::next_open) fill_order(bar);
      if (open_.side != 0 && candles_) check_levels(bar);
      order_ = read_rules(bar, signals_at(series, bar - block.begin));
      if (setup_.fill == plan::Fill::close) fill_order(bar);
      const double equity = account_.value_at_close(bar, closes_[bar]);
      if (keep_.equity) record_.equity.push_back(equity);
    }
  }

  Record finish() && {
    record_.tally = account_.tally();
    if (open_.side != 0) {
      Trade& open = record_.open_trade.emplace(open_);
      open.exit_bar = range_.end - 1;
      open.exit_price = closes_[open.exit_bar];
      open.pnl_pct =
          100 * (trading::gross_return(open.side, open.exit_price / open.entry_price) - setup_.commission);
      const Trade closed = book_exit(open.exit_bar, open.exit_price, Reason::signal, false);
      record_.closed_out = {closed, account_.tally(), account_.cash()};
    }
    return std::move(record_);
  }

 private:
  /// Whether the side has the form `long =` or `short =`.
  bool has_hold_rule(int side) const {
    return (side > 0 ? setup_.long_side : setup_.short_side).hold != plan::no_node;
  }

  Order read_rules(std::size_t bar, const Signals& signals) {
    if (waiting_ != 0 && signals.of(waiting_).wants_out()) waiting_ = 0;
    const bool longs = signals.long_side.wants_in(), shorts = signals.short_side.wants_in();
    Order order{.enter = longs - shorts, .settings = signals.settings};
    if (!signals.permit_entry || order.enter == waiting_ || order.enter == open_.side) order.enter = 0;
    if (open_.side == 0) return order;

    if (order.enter != 0 || signals.of(open_.side).wants_out() ||
        (longs && shorts && has_hold_rule(open_.side))) {
      order.exit = Reason::signal;
    } else if (setup_.max_bars > 0 && bar == open_.entry_bar + setup_.max_bars) {
      order.exit = Reason::max_bars;
    }
    return order;
  }

  void fill_order(std::size_t bar) {
    if (order_.exit) exit(bar, fills_[bar], *order_.exit);
    if (order_.enter == 0) return;
    open_ = {.entry_bar = bar,
             .side = order_.enter,
             .entry_price = trading::entry_fill(fills_[bar], order_.enter, setup_.slippage)};
    settings_ = order_.settings;
    best_price_ = open_.entry_price;
    waiting_ = 0;
    account_.enter(open_.side, open_.entry_price, settings_.size.defined() ? settings_.size.value : 1);
  }

  Trade book_exit(std::size_t bar, double price, Reason reason, bool ambiguous) {
    Trade closed = std::exchange(open_, {});
    closed.exit_bar = bar;
    closed.exit_price = trading::exit_fill(price, closed.side, setup_.slippage);
    closed.reason = reason;
    closed.ambiguous = ambiguous;
    closed.pnl_pct = 100 * account_.exit(closed.exit_price, ambiguous);
    return closed;
  }

  void exit(std::size_t bar, double price, Reason reason, bool ambiguous = false) {
    const Trade closed = book_exit(bar, price, reason, ambiguous);
    if (keep_.trades) record_.trades.push_back(closed);
    if (reason != Reason::signal && has_hold_rule(closed.side)) waiting_ = closed.side;
  }

  void check_levels(std::size_t bar) {
    const int side = open_.side;
    const trading::Levels levels{trading::level_at(open_.entry_price, settings_.stop_loss, -side),
                                 trading::level_at(best_price_, settings_.trailing_stop, -side),
                                 trading::level_at(open_.entry_price, settings_.take_profit, side)};
    const double best = side > 0 ? candles_->high[bar] : candles_->low[bar];
    const double worst = side > 0 ? candles_->low[bar] : candles_->high[bar];
    const trading::LevelExit found = trading::exit_by_levels(&levels, side, candles_->open[bar], best, worst);
    if (found.reason >= 0) {
      exit(bar, found.price, static_cast<Reason>(found.reason), found.ambiguous != 0);
    } else {
      best_price_ = side > 0 ? std::max(best_price_, best) : std::min(best_price_, best);
    }
  }

  const plan::Setup& setup_;
  std::span<const double> closes_, fills_;
  const Candles* candles_;
  Range range_;
  Keep keep_;
  trading::Account account_;
  Record record_;
  Order order_;             // From the latest close.
  Trade open_;              // Its side is 0 while flat.
  EntrySettings settings_;  // Of the open trade.
  double best_price_ = 0;
  int waiting_ = 0;  // The side whose `long` or `short` must be false before it acts again.
};

}  // namespace

std::vector<Record> trade(const plan::Plan& plan, const SeriesStream& stream, const Market& market,
                          std::span<const Range> ranges, Keep keep, Monitor* monitor) {
  const plan::Setup& setup = plan.setups.front();
  std::vector<Trader> traders;
  traders.reserve(ranges.size());
  for (const Range range : ranges) traders.emplace_back(setup, market, range, keep);
  stream(plan, signal_nodes(setup), std::ranges::max(ranges, {}, &Range::end).end, monitor,
         [&](Range block, SeriesBlock series) {
           for (Trader& trader : traders) trader.trade(block, series);
         });
  std::vector<Record> records;
  records.reserve(traders.size());
  for (Trader& trader : traders) records.push_back(std::move(trader).finish());
  return records;
}

}  // namespace hullspeed::reference
