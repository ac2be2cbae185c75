// The money, at a cost for each trade and each day rather than each bar.
// Its sums are the reference's, in the same order, so they do not depend on where tiles end.
#pragma once

#include <bit>
#include <limits>

#include "engine/cpu/program.h"
#include "engine/tally.h"

namespace hullspeed::cpu {

/// The lowest and highest close of any run of bars in the tile.
struct Extremes : Buffer {
  struct Pair {
    double low, high;
    Pair with(Pair other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  };

  Extremes() : Buffer(extremes) {}

  /// Level k holds the runs of 2^k bars.
  void build(const Tile& tile, const double* close) const {
    Pair* level = as<Pair>();
    for (Bar bar = 0; bar < tile.count; ++bar)
      level[bar] = {close[tile.start + bar], close[tile.start + bar]};
    for (Bar half = 1; half < Bar{1} << (extreme_levels - 1); half *= 2, level += tile.bars) {
      for (Bar bar = 0; bar + 2 * half <= tile.count; ++bar)
        level[tile.bars + bar] = level[bar].with(level[bar + half]);
    }
  }

  Pair between(const Tile& tile, Bar begin, Bar end) const {
    const std::size_t k = std::min<std::size_t>(std::bit_width(std::size_t(end - begin)), extreme_levels) - 1;
    const Pair* level = as<Pair>() + k * tile.bars;
    const Bar run = Bar{1} << k, last = end - tile.start - run;
    Pair result = level[begin - tile.start].with(level[last]);
    for (Bar bar = begin - tile.start + run; bar < last; bar += run) result = result.with(level[bar]);
    return result;
  }
};

/// What the ledgers of one range have in common.
struct Books {
  Range range;
  const double* close;
  const std::int32_t* day_ends;  ///< From the range's first day. Null if no metric needs days.
  const Extremes* extremes;      ///< Null if no metric needs the equity.
};

/// Keeps just the sum and the count of returns.
class ShortLedger {
 public:
  ShortLedger(const plan::Setup& setup, const Books&, std::vector<Trade>*)
      : fee_(setup.fee),
        commission_(setup.commission),
        slippage_(setup.slippage),
        fee_only_(commission_ == 0 && slippage_ == 0) {}

  double side() const { return side_; }

  void enter(const Tile&, Bar, double side, double price, double) {
    side_ = side;
    entry_price_ = fee_only_ ? price : price * (1 + side * slippage_);
  }
  void exit(const Tile&, Bar, double price, Reason, bool ambiguous) { book(price, ambiguous); }
  /// Takes in the closes before a bar.
  void mark_until(const Tile&, Bar) {}

  Tally tally() const {
    return {
        .net = net_, .trades = static_cast<double>(trades_), .ambiguous = static_cast<double>(ambiguous_)};
  }

 protected:
  struct Booked {
    double price, ratio, net;
  };

  Booked book(double price, bool ambiguous) {
    if (!fee_only_) price *= 1 - side_ * slippage_;
    const double ratio = price / entry_price_;
    const double net = side_ * (ratio - 1) - (fee_only_ ? fee_ : fee_ + commission_ * (1 + ratio));
    net_ += net;
    ++trades_;
    ambiguous_ += ambiguous;
    side_ = 0;
    return {price, ratio, net};
  }

  double fee_, commission_, slippage_;
  bool fee_only_;  // Spares operations that would change nothing.
  double side_ = 0;
  double entry_price_ = 0;
  double net_ = 0;
  std::int32_t trades_ = 0;
  std::int32_t ambiguous_ = 0;
};

/// Keeps all that the job needs.
class FullLedger : public ShortLedger {
 public:
  /// `trades` may be null.
  FullLedger(const plan::Setup& setup, const Books& books, std::vector<Trade>* trades)
      : ShortLedger(setup, books, trades),
        books_(&books),
        extremes_(books.extremes),
        list_(trades),
        next_day_(books.day_ends),
        marked_(static_cast<Bar>(books.range.begin)) {
    if (next_day_) find_day_end();
  }

  [[gnu::always_inline]] void enter(const Tile& tile, Bar bar, double side, double price, double size) {
    if (bar > marked_) mark_flat(bar);
    ShortLedger::enter(tile, bar, side, price, size);
    entry_bar_ = bar;
    stake_ = cash_ * size;
    if (commission_ != 0) stake_ /= 1 + commission_;
  }

  [[gnu::always_inline]] void exit(const Tile& tile, Bar bar, double price, Reason reason, bool ambiguous) {
    if (bar > marked_) mark_trade(tile, bar);
    const auto side = static_cast<int>(side_);
    const Booked trade = book(price, ambiguous);
    const double decided = ties_zero({trade.net, 1 + trade.ratio}) ? 0 : trade.net;
    // Without a branch, since wins and losses come in no order.
    const double gain = (decided + std::abs(decided)) / 2;
    wins_ += decided > 0;
    sums_.gains += gain;
    sums_.losses += gain - decided;
    const double cash = cash_ + stake_ * trade.net;
    if (cash <= floor()) [[unlikely]] {
      cash_ = 0;
    } else {
      cash_ = cash;
    }
    stake_ = 0;
    if (list_) [[unlikely]] {
      list_->push_back({std::size_t(entry_bar_), std::size_t(bar), side, entry_price_, trade.price,
                        100 * trade.net, reason, ambiguous});
    }
  }

  void mark_until(const Tile& tile, Bar end) {
    if (end <= marked_) return;
    side_ == 0 ? mark_flat(end) : mark_trade(tile, end);
  }

  Tally tally() const {
    Tally all = sums_;
    const Tally returns = ShortLedger::tally();
    all.net = returns.net;
    all.trades = returns.trades;
    all.ambiguous = returns.ambiguous;
    all.equity = side_ == 0 ? cash_ : equity_line()(books_->close[marked_ - 1]);
    all.wins = static_cast<double>(wins_);
    all.held_closes = static_cast<double>(held_);
    return all;
  }

 private:
  /// Equity at or below this is zero.
  double floor() const { return tie_tolerance * (cash_ + stake_); }

  /// The equity of the open trade, as a function of the close.
  struct EquityLine {
    double base, units, entry_price;
    double operator()(double close) const { return base + units * (close - entry_price); }
  };
  EquityLine equity_line() const {
    return {cash_ - stake_ * commission_, side_ * stake_ / entry_price_, entry_price_};
  }

  void mark_flat(Bar end) {
    marked_ = end;
    peak_ = std::max(peak_, cash_);
    sums_.trough = std::min(sums_.trough, cash_ / peak_);
    while (day_end_ < end) end_day(cash_);
  }

  // Within a trade, equity rises or falls with the close, rounding included. So the extreme closes give its
  // extremes, and the bars need reading only if it is ruined, or sets a new peak that it may then fall far
  // from.
  [[gnu::always_inline]] void mark_trade(const Tile& tile, Bar end) {
    const Bar begin = std::exchange(marked_, end);
    held_ += end - begin;
    if (!extremes_) return;
    const EquityLine equity_at = equity_line();
    const Extremes::Pair closes = extremes_->between(tile, begin, end);
    const double one = equity_at(closes.low), other = equity_at(closes.high);
    const double low = std::min(one, other), peak = std::max(peak_, std::max(one, other));
    const double trough = low / peak;
    if (!(low > floor()) || (peak > peak_ && !(trough >= sums_.trough))) [[unlikely]] {
      return mark_each(begin, end);
    }
    peak_ = peak;
    sums_.trough = std::min(sums_.trough, trough);
    while (day_end_ < end) [[unlikely]] {
      end_day(equity_at(books_->close[day_end_]));
    }
  }

  void mark_each(Bar begin, Bar end) {
    const EquityLine equity_at = equity_line();
    for (Bar bar = begin; bar < end && cash_ != 0; ++bar) {
      double equity = equity_at(books_->close[bar]);
      if (equity <= floor()) equity = cash_ = stake_ = 0;
      peak_ = std::max(peak_, equity);
      sums_.trough = std::min(sums_.trough, equity / peak_);
      if (bar == day_end_) end_day(equity);
    }
    if (cash_ == 0) mark_flat(end);
  }

  void end_day(double equity) {
    if (!ties({equity, equity}, {yesterday_, yesterday_})) {
      const double change = equity / yesterday_ - 1, square = change * change;
      sums_.daily[0] += change;
      sums_.daily[1] += square;
      sums_.daily[2] += square * change;
      sums_.daily[3] += square * square;
      sums_.downside += std::min(change, 0.0) * change;
    }
    yesterday_ = equity;
    if (day_end_ + 1 == static_cast<Bar>(books_->range.end)) {
      day_end_ = std::numeric_limits<Bar>::max();
    } else {
      find_day_end();
    }
  }

  void find_day_end() { day_end_ = std::min<Bar>(*next_day_++, books_->range.end - 1); }

  const Books* books_;
  const Extremes* extremes_;
  std::vector<Trade>* list_;
  const std::int32_t* next_day_;
  Bar day_end_ = std::numeric_limits<Bar>::max();
  Bar marked_;  // The closes before this bar are taken in.
  Bar entry_bar_ = 0;
  Bar held_ = 0;
  Bar wins_ = 0;
  double cash_ = 1;   // The equity before the open trade.
  double stake_ = 0;  // The open trade's value at entry.
  double peak_ = 1;
  double yesterday_ = 1;
  Tally sums_;
};

}  // namespace hullspeed::cpu
