// What the host and the trading kernels both know.

// A range is traded in stretches of this many bars, whatever else is in the batch.
enum { stretch_bars = 1024 };
// No launch takes a trader through more, so that none lasts long enough to meet a display's watchdog.
enum { stretches_in_a_launch = 256 };
// So many words of a condition fill the 32 bytes that a card reads at once.
enum { words_in_a_sector = 4 };

struct Rules {
  u64 hold;
  u64 enter;
  u64 exit;
};

// plan::Setup, with operands for nodes.
struct Setup {
  struct Rules long_side;
  struct Rules short_side;
  u64 stop_loss;
  u64 take_profit;
  u64 trailing_stop;
  u64 size;
  double fee;
  double commission;
  double slippage;
  int max_bars;
  int fills_at_open;
};

struct Span {
  int begin;
  int end;
};

// The fields of hullspeed::Tally.
struct Tally {
  double trade_sums[trade_sum_count];
  double day_sums[day_sum_count];
  double money_sums[money_sum_count];
  double trades, ambiguous, held_closes;
  double equity, trough;
  double cash;  // The equity before the open trade.
};

// All that one close hands to the next bar, money apart.
struct Position {
  int side;
  int signal_bar;  // Where the open trade was ordered, and its stops and size were read.
  int waiting;     // The side whose `long` or `short` must be false before it acts again.
  int exit_order;  // A reason plus 1, or 0.
  int enter_order;
  int unused;
  double best_price;
};

// The money of a stretch, in units of the cash at its start.
struct Account {
  struct Tally sums;
  double peak;
  double lowest;
  double first_day;  // The equity at the first and last closes that ended a day; -1 if none did.
  double yesterday;
};

// For each bar of a word, whether a side wants to be in, and whether out.
struct SideSignals {
  u32 in;
  u32 out;
};

struct __attribute__((aligned(16))) Signals {
  struct SideSignals longs;
  struct SideSignals shorts;
};

// How far a trader has come. It lies in the device's memory, which spares the registers and lets a launch
// end.
struct Progress {
  struct Account whole;
  struct Account stretch;
  struct Position position;
  int begin;     // The first bar that is still to be traded.
  int straight;  // Whether one account runs through all the stretches.
};

// A stretch that was traded from a guess at its first position.
struct Guess {
  struct Position before;
  struct Position after;
  struct Account account;
};

struct ClosedTrade {
  double entry_price, exit_price, net;
  int entry_bar, exit_bar, side;
  short reason, ambiguous;
};

// All that the trading kernels read and write. A trader is one combination over one range, numbered by
// combination and then range.
struct TradingJob {
  u64 setups, spans, ranges;
  u64 combinations;
  u64 words;
  u64 signals;  // By word, and then by combination, so that neighbouring traders read neighbouring addresses.
  u64 close, fill_open;
  u64 open, high, low;  // What stops see.
  u64 day_ends;         // A bit for each bar, or 0 if no daily returns are needed.
  u64 needs_equity;
  u64 guesses;     // By stretch, and then by trader; or 0.
  u64 progress;    // One for each trader.
  u64 unfinished;  // A 32-bit count of the traders who need another launch.
  u64 sums;        // One for each trader.
  u64 firsts;      // For each trader, the index of its first entry in `closed`; or 0 to list no trades.
  u64 closed;
};
