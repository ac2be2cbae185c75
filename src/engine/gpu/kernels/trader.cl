// The trading rules of docs/trading.md. A trader jumps from one bar that could change its position to the
// next, and walks bar by bar only while it holds a trade that has stops, or whose equity is wanted.
typedef struct ClosedTrade ClosedTrade;
typedef struct Position Position;
typedef struct TradingJob TradingJob;
typedef struct Setup Setup;
typedef struct SideSignals SideSignals;
typedef struct Signals Signals;

typedef struct {
  GLOBAL const TradingJob* job;
  GLOBAL const Setup* setup;
  GLOBAL const Signals* signals;  // Its own, in word 0.
  Position position;
  GLOBAL Account* stored;  // Days are booked here, as they are too few to be worth registers.
  Account account;         // The rest of it, while bars are being traded.
  GLOBAL ClosedTrade* closed;  // Where to list its trades, or 0.

  // The open trade. All this follows from the position.
  int entry_bar;
  double entry_price, stake, units;
  struct Levels levels;  // The trailing stop is set anew on each bar.
  Value trailing_distance;
} Trader;

FUNCTION bool holds_by_rule(GLOBAL const Setup* setup, int side) {
  return (side > 0 ? setup->long_side.hold : setup->short_side.hold) != kind_absent;
}

FUNCTION double fill_price(Memory memory, const Trader* trader, int bar) {
  return AT(double, trader->setup->fills_at_open ? trader->job->fill_open : trader->job->close)[bar];
}

FUNCTION void take_up_trade(Memory memory, Trader* trader) {
  GLOBAL const Setup* setup = trader->setup;
  const int side = trader->position.side, bar = trader->position.signal_bar;
  trader->entry_bar = bar + setup->fills_at_open;
  trader->entry_price = entry_fill(fill_price(memory, trader, trader->entry_bar), side, setup->slippage);
  if (trader->job->needs_equity) {
    const double size = setup->size != kind_absent ? load(memory, setup->size, bar).value : 1;
    trader->stake = stake_of(trader->account.sums.cash, size, setup->commission);
    trader->units = units_of(side, trader->stake, trader->entry_price);
  }
  if (setup->stop_loss | setup->take_profit | setup->trailing_stop) {
    trader->levels.stop_loss = level_at(trader->entry_price, load(memory, setup->stop_loss, bar), -side);
    trader->levels.take_profit = level_at(trader->entry_price, load(memory, setup->take_profit, bar), side);
    trader->trailing_distance = load(memory, setup->trailing_stop, bar);
  }
}

FUNCTION void close_trade(Trader* trader, int bar, double price, int reason, bool ambiguous) {
  GLOBAL const Setup* setup = trader->setup;
  Position* position = &trader->position;
  const int side = position->side;
  const double exit_price = exit_fill(price, side, setup->slippage);
  const double ratio = exit_price / trader->entry_price;
  const double net = net_return(side, ratio, setup->fee, setup->commission);
  book_trade(&trader->account, trader->stake, net, ratio, ambiguous);
  if (trader->closed != 0) {
    const ClosedTrade trade = {trader->entry_price, exit_price,      net, trader->entry_bar, bar, side,
                               (short)reason,       (short)ambiguous};
    trader->closed[(u64)trader->account.sums.trades - 1] = trade;
  }
  if (reason != reason_signal && holds_by_rule(setup, side)) position->waiting = side;
  position->side = position->signal_bar = 0;
  position->best_price = 0;
}

FUNCTION void fill_orders(Memory memory, Trader* trader, int bar) {
  Position* position = &trader->position;
  if (position->exit_order != 0) {
    close_trade(trader, bar, fill_price(memory, trader, bar), position->exit_order - 1, false);
  }
  if (position->enter_order != 0) {
    position->side = position->enter_order;
    position->signal_bar = bar - trader->setup->fills_at_open;
    position->waiting = 0;
    take_up_trade(memory, trader);
    position->best_price = trader->entry_price;
  }
  position->exit_order = position->enter_order = 0;
}

FUNCTION void check_stops(Memory memory, Trader* trader, int bar) {
  GLOBAL const TradingJob* job = trader->job;
  Position* position = &trader->position;
  const int side = position->side;
  const double open = AT(double, job->open)[bar];
  const double best = AT(double, side > 0 ? job->high : job->low)[bar];
  const double worst = AT(double, side > 0 ? job->low : job->high)[bar];
  trader->levels.trailing_stop = level_at(position->best_price, trader->trailing_distance, -side);
  const struct LevelExit found = exit_by_levels(&trader->levels, side, open, best, worst);
  if (found.reason >= 0) {
    close_trade(trader, bar, found.price, found.reason, found.ambiguous != 0);
  } else {
    position->best_price =
        side > 0 ? greater(position->best_price, best) : lesser(position->best_price, best);
  }
}

FUNCTION bool permits_entry(Memory memory, u64 setting, int bar) {
  return setting == kind_absent || is_positive(load(memory, setting, bar));
}

FUNCTION void read_rules(Memory memory, Trader* trader, SideSignals longs, SideSignals shorts, int bar) {
  GLOBAL const Setup* setup = trader->setup;
  Position* position = &trader->position;
  const int bit = bar & 31, side = position->side;
  if ((position->waiting > 0 ? longs.out : shorts.out) >> bit & 1) position->waiting = 0;
  int enter = (int)(longs.in >> bit & 1) - (int)(shorts.in >> bit & 1);
  if (enter == 0 || enter == position->waiting || enter == side ||
      !(permits_entry(memory, setup->stop_loss, bar) && permits_entry(memory, setup->take_profit, bar) &&
        permits_entry(memory, setup->trailing_stop, bar) && permits_entry(memory, setup->size, bar))) {
    enter = 0;
  }
  position->enter_order = enter;
  if (side == 0) return;
  const u32 leave =
      (side > 0 ? longs.out : shorts.out) | (holds_by_rule(setup, side) ? longs.in & shorts.in : 0);
  if (enter != 0 || (leave >> bit & 1)) {
    position->exit_order = reason_signal + 1;
  } else if (setup->max_bars > 0 && bar - trader->entry_bar == setup->max_bars) {
    position->exit_order = reason_max_bars + 1;
  }
}

// The bars of a word on which read_rules() might do something.
FUNCTION u32 eventful_bars(const Trader* trader, SideSignals longs, SideSignals shorts, int word) {
  const Position* position = &trader->position;
  const int side = position->side != 0 ? position->side : position->waiting;
  if (side == 0) return longs.in ^ shorts.in;
  const u32 bars = side > 0 ? longs.out | shorts.in : shorts.out | longs.in;
  if (position->side == 0 || trader->setup->max_bars == 0) return bars;
  const u32 deadline = (u32)trader->entry_bar + (u32)trader->setup->max_bars;
  return deadline >> 5 == (u32)word ? bars | 1u << (deadline & 31) : bars;
}

FUNCTION void mark_close(Memory memory, Trader* trader, int bar, bool ends_day) {
  Account* account = &trader->account;
  double equity = account->sums.cash;
  if (trader->position.side != 0) {
    const double at_entry = equity_at_entry(account->sums.cash, trader->stake, trader->setup->commission);
    equity = equity_at(AT(double, trader->job->close)[bar], at_entry, trader->units, trader->entry_price);
    equity = unless_ruined(equity, ruin_level(account->sums.cash, trader->stake, 1));
    if (equity == 0) account->sums.cash = trader->stake = trader->units = 0;
  }
  mark_equity(account, equity);
  if (ends_day) end_day(trader->stored, equity);
}

// Trades bars `begin` up to `end`, of a range that ends at `range_end`, from the trader's position and
// stored account.
FUNCTION void trade_bars(Memory memory, Trader* trader, int begin, int end, int range_end) {
  GLOBAL const Setup* setup = trader->setup;
  const Position* position = &trader->position;
  const bool has_stops = (setup->stop_loss | setup->take_profit | setup->trailing_stop) != 0;
  const bool needs_equity = trader->job->needs_equity != 0;
  const bool fills_at_open = setup->fills_at_open != 0;
  const u64 day_table = trader->job->day_ends;
  trader->account = *trader->stored;
  if (position->side != 0) take_up_trade(memory, trader);

  int held = 0;
  for (int bar = begin; bar < end;) {
    const int word = bar >> 5, word_end = min((word + 1) * (int)word_bars, end);
    const Signals signals = trader->signals[word * trader->job->combinations];
    const SideSignals longs = signals.longs, shorts = signals.shorts;
    const u32 day_ends = day_table != 0 ? AT(u32, day_table)[word] : 0;
    const u32 due = day_ends | (word_end == end ? 1u << ((end - 1) & 31) : 0);
    for (; bar < word_end; ++bar) {
      // Equity is marked on the bar of every fill, so a flat bar that is jumped over changes nothing.
      const bool filled = (position->exit_order | position->enter_order) != 0;
      if (filled) fill_orders(memory, trader, bar);
      if (!(filled && needs_equity) && !(position->side != 0 && (has_stops || needs_equity))) {
        const u32 ahead = (eventful_bars(trader, longs, shorts, word) | due) >> (bar & 31);
        const int next = ahead != 0 ? bar + trailing_zeros(ahead) : word_end;
        if (position->side != 0) held += next - bar;
        bar = next;
        if (bar == word_end) break;
      }
      if (position->side != 0 && has_stops) check_stops(memory, trader, bar);
      if (eventful_bars(trader, longs, shorts, word) >> (bar & 31) & 1) {
        read_rules(memory, trader, longs, shorts, bar);
        if (!fills_at_open) fill_orders(memory, trader, bar);
      }
      held += position->side != 0;
      if (needs_equity) mark_close(memory, trader, bar, (day_ends >> (bar & 31) & 1) || bar + 1 == range_end);
    }
  }
  trader->stored->sums.held_closes += held;
  store_trades_and_equity(&trader->account, trader->stored);
}
