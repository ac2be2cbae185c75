#include "engine/reference/trading.h"

#include <algorithm>

#include "engine/reference/account.h"

namespace hullspeed::reference {
namespace {

/// A rule or setting, which reads as undefined if the strategy leaves it out.
struct Setting {
  Setting(Evaluator& evaluator, plan::NodeId id)
      : series(id == plan::no_node ? nullptr : &evaluator.series(id)) {}
  Value operator[](std::size_t bar) const { return series ? (*series)[bar] : Value{}; }
  bool permits_entry(std::size_t bar) const { return !series || is_positive((*series)[bar]); }
  explicit operator bool() const { return series != nullptr; }

  const Series* series;
};

struct Side {
  Side(Evaluator& evaluator, const plan::Rules& rules)
      : hold(evaluator, rules.hold), enter(evaluator, rules.enter), exit(evaluator, rules.exit) {}
  bool wants_out(std::size_t bar) const { return hold[bar].is_false() || exit[bar].is_true(); }
  bool wants_in(std::size_t bar) const {
    return (hold[bar].is_true() || enter[bar].is_true()) && !wants_out(bar);
  }

  Setting hold, enter, exit;
};

/// What one close decided.
struct Order {
  std::size_t bar = 0;
  std::optional<Reason> exit;
  int enter = 0;
};

class Trader {
 public:
  Trader(const plan::Setup& setup, Evaluator& evaluator, const Market& market)
      : setup_(setup),
        long_(evaluator, setup.long_side),
        short_(evaluator, setup.short_side),
        stop_loss_(evaluator, setup.stop_loss),
        take_profit_(evaluator, setup.take_profit),
        trailing_stop_(evaluator, setup.trailing_stop),
        size_(evaluator, setup.size),
        market_(market),
        candles_(stop_loss_ || take_profit_ || trailing_stop_ ? &market.candles() : nullptr),
        account_(setup) {}

  Record run(Range range) {
    const auto fills = market_.fills(setup_.fill);
    auto day_end = std::ranges::lower_bound(market_.days().last_bar, static_cast<std::int32_t>(range.begin));
    Order order;
    for (std::size_t bar = range.begin; bar < range.end; ++bar) {
      if (setup_.fill == plan::Fill::next_open) fill(order, bar, fills[bar]);
      if (open_.side != 0 && candles_) check_stops(bar);
      order = read_rules(bar);
      if (setup_.fill == plan::Fill::close) fill(order, bar, fills[bar]);

      const bool ends_day = bar == static_cast<std::size_t>(*day_end);
      if (ends_day) ++day_end;
      record_.equity.push_back(account_.mark(market_.close()[bar], ends_day || bar + 1 == range.end));
    }
    if (open_.side != 0) {
      open_.exit_bar = range.end - 1;
      open_.exit_price = market_.close()[open_.exit_bar];
      open_.pnl_pct = 100 * (open_.side * (open_.exit_price / open_.entry_price - 1) - setup_.commission);
      record_.open_trade = open_;
    }
    record_.tally = account_.tally();
    return std::move(record_);
  }

 private:
  const Side& rules(int side) const { return side > 0 ? long_ : short_; }

  Order read_rules(std::size_t bar) {
    if (waiting_ != 0 && rules(waiting_).wants_out(bar)) waiting_ = 0;
    const bool both = long_.wants_in(bar) && short_.wants_in(bar);
    Order order{.bar = bar, .enter = long_.wants_in(bar) - short_.wants_in(bar)};
    const bool permitted = stop_loss_.permits_entry(bar) && take_profit_.permits_entry(bar) &&
                           trailing_stop_.permits_entry(bar) && size_.permits_entry(bar);
    if (!permitted || order.enter == waiting_ || order.enter == open_.side) order.enter = 0;
    if (open_.side == 0) return order;

    if (order.enter != 0 || rules(open_.side).wants_out(bar) || (both && rules(open_.side).hold)) {
      order.exit = Reason::signal;
    } else if (setup_.max_bars > 0 && bar == open_.entry_bar + setup_.max_bars) {
      order.exit = Reason::max_bars;
    }
    return order;
  }

  void fill(const Order& order, std::size_t bar, double price) {
    if (order.exit) exit(bar, price, *order.exit);
    if (order.enter == 0) return;
    open_ = {
        .entry_bar = bar, .side = order.enter, .entry_price = price * (1 + order.enter * setup_.slippage)};
    signal_bar_ = order.bar;
    best_price_ = open_.entry_price;
    waiting_ = 0;
    account_.enter(open_.side, open_.entry_price, size_ ? size_[order.bar].value : 1);
  }

  void exit(std::size_t bar, double price, Reason reason, bool ambiguous = false) {
    open_.exit_bar = bar;
    open_.exit_price = price * (1 - open_.side * setup_.slippage);
    open_.reason = reason;
    open_.ambiguous = ambiguous;
    open_.pnl_pct = 100 * account_.exit(open_.exit_price, ambiguous);
    record_.trades.push_back(open_);
    if (reason != Reason::signal && rules(open_.side).hold) waiting_ = open_.side;
    open_ = {};
  }

  void check_stops(std::size_t bar) {
    const int side = open_.side;
    // `direction` is 1 for a level above the price it is measured from, and -1 for one below.
    const auto level = [&](double from, const Setting& distance, int direction) {
      return datum(from) * (datum(1) + (direction > 0 ? distance[signal_bar_] : -distance[signal_bar_]));
    };
    const auto reaches = [](Value price, Value target, int direction) {
      return target.defined() && !(direction > 0 ? exceeds(target, price) : exceeds(price, target));
    };
    const Value fixed = level(open_.entry_price, stop_loss_, -side);
    const Value trailing = level(best_price_, trailing_stop_, -side);
    const Value target = level(open_.entry_price, take_profit_, side);
    const double open = candles_->open[bar];
    const double best = side > 0 ? candles_->high[bar] : candles_->low[bar];
    const double worst = side > 0 ? candles_->low[bar] : candles_->high[bar];

    // The stop that `price` reaches; of two, the nearer.
    const auto stop_at = [&](double price) -> std::optional<Reason> {
      const bool hits_fixed = reaches(datum(price), fixed, -side);
      if (reaches(datum(price), trailing, -side) && !(hits_fixed && reaches(trailing, fixed, -side))) {
        return Reason::trailing_stop;
      }
      return hits_fixed ? std::optional(Reason::stop_loss) : std::nullopt;
    };
    const bool touches_target = reaches(datum(best), target, side);
    if (const auto gapped = stop_at(open)) {
      exit(bar, open, *gapped);
    } else if (reaches(datum(open), target, side)) {
      exit(bar, open, Reason::take_profit);
    } else if (const auto touched = stop_at(worst)) {
      exit(bar, *touched == Reason::stop_loss ? fixed.value : trailing.value, *touched, touches_target);
    } else if (touches_target) {
      exit(bar, target.value, Reason::take_profit);
    } else {
      best_price_ = side > 0 ? std::max(best_price_, best) : std::min(best_price_, best);
    }
  }

  const plan::Setup& setup_;
  Side long_, short_;
  Setting stop_loss_, take_profit_, trailing_stop_, size_;
  const Market& market_;
  const Candles* candles_;
  Account account_;
  Record record_;
  Trade open_;                  // Its side is 0 while flat.
  std::size_t signal_bar_ = 0;  // Where the open trade's stops and size were read.
  double best_price_ = 0;
  int waiting_ = 0;  // The side whose `long` or `short` must be false before it acts again.
};

}  // namespace

Record trade(const plan::Setup& setup, Evaluator& evaluator, const Market& market, Range range) {
  return Trader(setup, evaluator, market).run(range);
}

}  // namespace hullspeed::reference
