// The trading rules of docs/trading.md. A trader jumps from one bar that could change its position to the
// next, and walks bar by bar only while it holds a trade that has stops, or whose equity is wanted.
typedef struct Closed Closed;
typedef struct Position Position;
typedef struct Session Session;
typedef struct Setup Setup;

// For each bar of a word, whether a side wants to be in, and whether out.
typedef struct {
  u32 in;
  u32 out;
} Wishes;

typedef struct {
  GLOBAL const Session* session;
  GLOBAL const Setup* setup;
  Position position;
  Account account;
  GLOBAL Closed* closed;  // Where to list the next trade, or 0.

  // The open trade. All this follows from the position.
  int entry_bar;
  double entry_price, stake, units;
  Value stop, target, trail;  // `trail` is the trailing stop over the best price.
} Trader;

FUNCTION Wishes wishes_of(Memory memory, GLOBAL const struct Rules* rules, int word) {
  const Bits hold = load_bits(memory, rules->hold, word);
  const u32 out = hold.no | load_bits(memory, rules->exit, word).yes;
  const Wishes wishes = {(hold.yes | load_bits(memory, rules->enter, word).yes) & ~out, out};
  return wishes;
}

FUNCTION bool holds_by_rule(GLOBAL const Setup* setup, int side) {
  return (side > 0 ? setup->long_side.hold : setup->short_side.hold) != kind_absent;
}

FUNCTION double fill_price(Memory memory, const Trader* trader, int bar) {
  return AT(double, trader->setup->fills_at_open ? trader->session->fill_open : trader->session->close)[bar];
}

// 1 plus or minus a distance, for a level above (direction 1) or below the price that it is measured from.
FUNCTION Value level_factor(Memory memory, u64 setting, int bar, int direction) {
  const Value away = load(memory, setting, bar);
  return plus(sized(1, 1), direction > 0 ? away : negated(away));
}

FUNCTION void take_up_trade(Memory memory, Trader* trader) {
  GLOBAL const Setup* setup = trader->setup;
  const int side = trader->position.side, bar = trader->position.signal_bar;
  trader->entry_bar = bar + setup->fills_at_open;
  trader->entry_price = fill_price(memory, trader, trader->entry_bar) * (1 + side * setup->slippage);
  if (trader->session->needs_equity) {
    const double size = setup->size != kind_absent ? load(memory, setup->size, bar).value : 1;
    trader->stake = trader->account.cash * size / (1 + setup->commission);
    trader->units = side * trader->stake / trader->entry_price;
  }
  if (setup->stop_loss | setup->take_profit | setup->trailing_stop) {
    const Value entry = datum(trader->entry_price);
    trader->stop = times(entry, level_factor(memory, setup->stop_loss, bar, -side));
    trader->target = times(entry, level_factor(memory, setup->take_profit, bar, side));
    trader->trail = level_factor(memory, setup->trailing_stop, bar, -side);
  }
}

FUNCTION void close_trade(Trader* trader, int bar, double price, int reason, bool ambiguous) {
  GLOBAL const Setup* setup = trader->setup;
  Position* position = &trader->position;
  const int side = position->side;
  const double exit_price = price * (1 - side * setup->slippage);
  const double ratio = exit_price / trader->entry_price;
  const double net = side * (ratio - 1) - (setup->fee + setup->commission * (1 + ratio));
  book_trade(&trader->account, trader->stake, net, ratio, ambiguous);
  if (trader->closed != 0) {
    const Closed trade = {trader->entry_price, exit_price,      net, trader->entry_bar, bar, side,
                          (short)reason,       (short)ambiguous};
    *trader->closed++ = trade;
  }
  if (reason != REASON_signal && holds_by_rule(setup, side)) position->waiting = side;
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

FUNCTION bool reaches(Value price, Value level, int direction) {
  return is_defined(level) && !(direction > 0 ? exceeds(level, price) : exceeds(price, level));
}

// The stop that a price reaches, or -1; of two, the nearer.
FUNCTION int stop_reached(double price, Value fixed, Value trailing, int side) {
  const bool hits_fixed = reaches(datum(price), fixed, -side);
  if (reaches(datum(price), trailing, -side) && !(hits_fixed && reaches(trailing, fixed, -side))) {
    return REASON_trailing_stop;
  }
  return hits_fixed ? REASON_stop_loss : -1;
}

FUNCTION void check_stops(Memory memory, Trader* trader, int bar) {
  GLOBAL const Session* session = trader->session;
  Position* position = &trader->position;
  const int side = position->side;
  const double open = AT(double, session->open)[bar];
  const double best = AT(double, side > 0 ? session->high : session->low)[bar];
  const double worst = AT(double, side > 0 ? session->low : session->high)[bar];
  const Value trailing = times(datum(position->best_price), trader->trail);
  const bool touches_target = reaches(datum(best), trader->target, side);

  int reason = stop_reached(open, trader->stop, trailing, side);
  if (reason < 0 && reaches(datum(open), trader->target, side)) reason = REASON_take_profit;
  double price = open;
  bool ambiguous = false;
  if (reason < 0) {
    reason = stop_reached(worst, trader->stop, trailing, side);
    ambiguous = reason >= 0 && touches_target;
    price = reason < 0                   ? trader->target.value
            : reason == REASON_stop_loss ? trader->stop.value
                                         : trailing.value;
    if (reason < 0 && touches_target) reason = REASON_take_profit;
  }
  if (reason >= 0) {
    close_trade(trader, bar, price, reason, ambiguous);
  } else {
    position->best_price =
        side > 0 ? greater(position->best_price, best) : lesser(position->best_price, best);
  }
}

FUNCTION bool permits_entry(Memory memory, u64 setting, int bar) {
  return setting == kind_absent || exceeds(load(memory, setting, bar), sized(0, 0));
}

FUNCTION void read_rules(Memory memory, Trader* trader, Wishes longs, Wishes shorts, int bar) {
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
    position->exit_order = REASON_signal + 1;
  } else if (setup->max_bars > 0 && bar - trader->entry_bar == setup->max_bars) {
    position->exit_order = REASON_max_bars + 1;
  }
}

// The bars of a word on which read_rules() might do something.
FUNCTION u32 lively_bars(const Trader* trader, Wishes longs, Wishes shorts, int word) {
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
  double equity = account->cash;
  if (trader->position.side != 0) {
    const double gain = trader->units * (AT(double, trader->session->close)[bar] - trader->entry_price);
    equity =
        solvent(account, trader->stake, (account->cash - trader->stake * trader->setup->commission) + gain);
    if (equity == 0) account->cash = trader->stake = trader->units = 0;
  }
  mark_equity(account, equity);
  if (ends_day) end_day(account, equity);
}

// Trades bars `begin` up to `end`, of a range that ends at `range_end`, from the trader's position and
// account.
FUNCTION void trade_bars(Memory memory, Trader* trader, int begin, int end, int range_end) {
  GLOBAL const Setup* setup = trader->setup;
  const Position* position = &trader->position;
  const bool has_stops = (setup->stop_loss | setup->take_profit | setup->trailing_stop) != 0;
  const bool needs_equity = trader->session->needs_equity != 0;
  const bool fills_at_open = setup->fills_at_open != 0;
  const u64 day_table = trader->session->day_ends;
  if (position->side != 0) take_up_trade(memory, trader);

  int held = 0;
  for (int bar = begin; bar < end;) {
    const int word = bar >> 5, word_end = min((word + 1) * (int)word_bars, end);
    const Wishes longs = wishes_of(memory, &setup->long_side, word);
    const Wishes shorts = wishes_of(memory, &setup->short_side, word);
    const u32 day_ends = day_table != 0 ? AT(u32, day_table)[word] : 0;
    const u32 due = day_ends | (word_end == end ? 1u << ((end - 1) & 31) : 0);
    for (; bar < word_end; ++bar) {
      // Equity is marked on the bar of every fill, so a flat bar that is jumped over changes nothing.
      const bool filled = (position->exit_order | position->enter_order) != 0;
      if (filled) fill_orders(memory, trader, bar);
      if (!(filled && needs_equity) && !(position->side != 0 && (has_stops || needs_equity))) {
        const u32 ahead = (lively_bars(trader, longs, shorts, word) | due) >> (bar & 31);
        const int next = ahead != 0 ? bar + trailing_zeros(ahead) : word_end;
        if (position->side != 0) held += next - bar;
        bar = next;
        if (bar == word_end) break;
      }
      if (position->side != 0 && has_stops) check_stops(memory, trader, bar);
      if (lively_bars(trader, longs, shorts, word) >> (bar & 31) & 1) {
        read_rules(memory, trader, longs, shorts, bar);
        if (!fills_at_open) fill_orders(memory, trader, bar);
      }
      held += position->side != 0;
      if (needs_equity) mark_close(memory, trader, bar, (day_ends >> (bar & 31) & 1) || bar + 1 == range_end);
    }
  }
  trader->account.sums.held_closes += held;
}
