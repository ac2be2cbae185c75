// Trading in parallel over bars.
//
// A position depends on all earlier bars, but two traders who start differently soon hold the same one. So
// when there are too few traders to fill a device, `guess` trades every stretch at once, each from the
// position of a trader who started flat one stretch earlier. `trade` then goes through the stretches in
// order, takes those whose guess was right, and trades the others itself. Either way a stretch is the same
// arithmetic, so results do not depend on whether there were guesses.
typedef struct Guess Guess;
typedef struct Progress Progress;
typedef struct Span Span;

FUNCTION SideSignals signals_of(Memory memory, GLOBAL const struct Rules* rules, int word) {
  const Bits hold = load_bits(memory, rules->hold, word);
  const u32 out = hold.no | load_bits(memory, rules->exit, word).yes;
  const SideSignals signals = {(hold.yes | load_bits(memory, rules->enter, word).yes) & ~out, out};
  return signals;
}

// Each rule lies in memory of its own, so the traders' signals are first gathered side by side.
KERNEL(signals) {
  const u64 thread = first + THREAD;
  if (thread >= end) return;
  GLOBAL const TradingJob* job = AT(TradingJob, table);
  const u64 combination = thread % job->combinations;
  GLOBAL const Setup* setup = AT(Setup, job->setups) + combination;
  const int begin = (int)(thread / job->combinations) * words_in_a_sector;
  for (int word = begin; word < min(begin + (int)words_in_a_sector, (int)job->words); ++word) {
    const Signals signals = {signals_of(memory, &setup->long_side, word), signals_of(memory, &setup->short_side, word)};
    AT(Signals, job->signals)[word * job->combinations + combination] = signals;
  }
}

FUNCTION void start_trader(Memory memory, GLOBAL const TradingJob* job, u64 index, Trader* trader) {
  const Position flat = {0, 0, 0, 0, 0, 0, 0};
  trader->job = job;
  trader->setup = AT(Setup, job->setups) + index / job->ranges;
  trader->signals = AT(Signals, job->signals) + index / job->ranges;
  trader->position = flat;
  trader->closed = 0;
  trader->entry_bar = 0;
  trader->entry_price = trader->stake = trader->units = 0;
  trader->levels.stop_loss = trader->levels.take_profit = trader->trailing_distance = undefined();
}

// The best price follows from the rest.
FUNCTION bool same_position(Position a, Position b) {
  return a.side == b.side && a.signal_bar == b.signal_bar && a.waiting == b.waiting &&
         a.exit_order == b.exit_order && a.enter_order == b.enter_order;
}

KERNEL(guess) {
  const u64 thread = first + THREAD;
  if (thread >= end) return;
  GLOBAL const TradingJob* job = AT(TradingJob, table);
  const u64 traders = job->combinations * job->ranges, index = thread % traders;
  const Span span = AT(Span, job->spans)[index % job->ranges];
  const int own = span.begin + (int)(thread / traders) * stretch_bars;
  if (own >= span.end) return;

  GLOBAL Guess* out = AT(Guess, job->guesses) + thread;
  Trader trader;
  start_trader(memory, job, index, &trader);
  trader.stored = &out->account;
  for (int begin = max(own - (int)stretch_bars, span.begin); begin <= own; begin += stretch_bars) {
    out->before = trader.position;
    out->account = new_account();
    trade_bars(memory, &trader, begin, min(begin + (int)stretch_bars, span.end), span.end);
  }
  out->after = trader.position;
}

FUNCTION void start_range(GLOBAL Progress* progress, int begin, bool straight) {
  const Position flat = {0, 0, 0, 0, 0, 0, 0};
  progress->whole = opening_account();
  progress->position = flat;
  progress->begin = begin;
  progress->straight = straight;
}

// `count` is the number of launches that the traders have had.
KERNEL(trade) {
  const u64 index = first + THREAD;
  if (index >= end) return;
  GLOBAL const TradingJob* job = AT(TradingJob, table);
  GLOBAL const Span* span = AT(Span, job->spans) + index % job->ranges;
  GLOBAL Progress* progress = AT(Progress, job->progress) + index;
  // One account runs straight through when listing trades, or once stretches have failed to add up.
  if (count == 0) start_range(progress, span->begin, job->firsts != 0);

  Trader trader;
  start_trader(memory, job, index, &trader);
  if (job->firsts != 0) trader.closed = AT(ClosedTrade, job->closed) + AT(u64, job->firsts)[index];
  for (int left = stretches_in_a_launch; left > 0 && progress->begin < span->end; --left) {
    const int begin = progress->begin;
    const u64 place = (u64)((begin - span->begin) / stretch_bars) * job->combinations * job->ranges + index;
    GLOBAL Guess* guessed = AT(Guess, job->guesses) + place;
    trader.position = progress->position;
    if (!progress->straight && job->guesses != 0 && same_position(guessed->before, trader.position)) {
      trader.position = guessed->after;
      trader.stored = &guessed->account;
    } else {
      progress->stretch = new_account();
      trader.stored = progress->straight ? &progress->whole : &progress->stretch;
      trade_bars(memory, &trader, begin, begin + min((int)stretch_bars, span->end - begin), span->end);
    }
    progress->position = trader.position;
    progress->begin += min((int)stretch_bars, span->end - progress->begin);
    if (!progress->straight && !append_stretch(&progress->whole, trader.stored) && job->needs_equity)
      start_range(progress, span->begin, true);
  }
  if (progress->begin < span->end) ATOMIC_ADD(AT(u32, job->unfinished), 1);
  if (job->firsts == 0) AT(Tally, job->sums)[index] = progress->whole.sums;
}
