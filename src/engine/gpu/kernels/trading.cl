// Trading in parallel over bars.
//
// A position depends on all earlier bars, but two traders who start differently soon hold the same one. So
// when there are too few traders to fill a device, `guess` trades every stretch at once, each from the
// position of a trader who started flat one stretch earlier. `trade` then goes through the stretches in
// order, takes those whose guess was right, and trades the others itself. Either way a stretch is the same
// arithmetic, so results do not depend on whether there were guesses.
typedef struct Guess Guess;
typedef struct Span Span;

FUNCTION void start_trader(Memory memory, GLOBAL const TradingJob* job, u64 index, Trader* trader) {
  const Position flat = {0, 0, 0, 0, 0, 0, 0};
  trader->job = job;
  trader->setup = AT(Setup, job->setups) + index / job->ranges;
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
  const u64 index = thread / job->stretches;
  const Span span = AT(Span, job->spans)[index % job->ranges];
  const int own = span.begin + (int)(thread % job->stretches) * stretch_bars;
  if (own >= span.end) return;

  GLOBAL Guess* out = AT(Guess, job->guesses) + thread;
  Trader trader;
  start_trader(memory, job, index, &trader);
  for (int begin = max(own - (int)stretch_bars, span.begin); begin <= own; begin += stretch_bars) {
    out->before = trader.position;
    trader.account = new_account();
    trade_bars(memory, &trader, begin, min(begin + (int)stretch_bars, span.end), span.end);
  }
  out->after = trader.position;
  out->account = trader.account;
}

KERNEL(trade) {
  const u64 index = first + THREAD;
  if (index >= end) return;
  GLOBAL const TradingJob* job = AT(TradingJob, table);
  const Span span = AT(Span, job->spans)[index % job->ranges];
  GLOBAL const Guess* guesses = AT(Guess, job->guesses) + index * job->stretches;
  const bool listing = job->firsts != 0;

  Trader trader;
  start_trader(memory, job, index, &trader);
  if (listing) trader.closed = AT(ClosedTrade, job->closed) + AT(u64, job->firsts)[index];
  Account whole = opening_account();
  // The whole range is one stretch when listing trades, or once stretches have failed to add up.
  bool straight = listing;
  for (int begin = span.begin; begin < span.end;) {
    const int stop = straight ? span.end : min(begin + (int)stretch_bars, span.end);
    GLOBAL const Guess* guessed = guesses + (begin - span.begin) / stretch_bars;
    if (!straight && job->guesses != 0 && same_position(guessed->before, trader.position)) {
      trader.position = guessed->after;
      trader.account = guessed->account;
    } else {
      trader.account = straight ? opening_account() : new_account();
      trade_bars(memory, &trader, begin, stop, span.end);
    }
    begin = stop;
    if (straight) {
      whole = trader.account;
    } else if (!append_stretch(&whole, &trader.account) && job->needs_equity) {
      start_trader(memory, job, index, &trader);
      straight = true;
      begin = span.begin;
    }
  }
  if (!listing) AT(Tally, job->sums)[index] = whole.sums;
}
