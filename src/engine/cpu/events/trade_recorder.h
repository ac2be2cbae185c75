#pragma once

#include <vector>

#include "engine/cpu/events/exits.h"
#include "engine/cpu/events/extremes.h"

namespace hullspeed::cpu {

/// The prices and the working memory that all the AccountBatches of a chunk share.
struct AccountScratch {
  explicit AccountScratch(const double* closes) : close(closes), extremes(closes) {}

  const double* close;
  std::span<const std::int32_t> day_ends;  ///< Empty if no metric needs days.
  bool sums_money = false;
  Staking staking = Staking::share_at_fill;
  Bar delay = 0;  ///< From a script's signal to its fill.
  Extremes extremes;
  // Each batch uses these in its turn.
  Buffer rows{Buffer::trade_rows};
  std::vector<PerAccount<double>> equities;
};

/// One combination's open trade, and what else of its recording lasts from one tile to the next.
struct OpenPosition {
  double side = 0;  ///< 0 while flat.
  double price = 0;
  double size = 0;
  Bar entry_bar = 0;                     ///< Counted from the start of the tile.
  Bar ambiguous = 0;                     ///< How many of the closed trades were.
  std::vector<Trade>* trades = nullptr;  ///< If they are kept.
};

/// Takes the fills of a trade loop in one tile, and writes them into one lane of the rows that an
/// AccountBatch then books.
class TradeRecorder {
 public:
  TradeRecorder(const Tile& tile, const AccountScratch& scratch, std::size_t lane,
                const OpenPosition& position)
      : start_(tile.start),
        extremes_(&scratch.extremes),
        row_(scratch.rows.as<TradeRow>()),
        lane_(lane),
        position_(position) {}

  double side() const { return position_.side; }
  const OpenPosition& position() const { return position_; }
  /// The one after those of the closed trades.
  const TradeRow* row() const { return row_; }

  void enter(Bar bar, double side, double price, double size) {
    position_.side = side;
    position_.price = price;
    position_.size = size;
    position_.entry_bar = bar;
  }

  [[gnu::always_inline]] void exit(Bar bar, double price) { close_trade(bar, price, Reason::signal, false); }
  [[gnu::always_inline]] void exit(Bar bar, const Exit& exit, Reason reason, bool ambiguous) {
    close_trade(bar, exit.price, reason, ambiguous);
  }
  /// As in ReturnSum.
  std::ptrdiff_t reverse_in_bulk(std::span<const std::uint32_t> bars, const double* fills, Bar delay,
                                 const Operand& sizes) {
    if (position_.trades) return 0;
    for (const std::uint32_t bar : bars) {
      write_until(bar + delay);
      row_++->trades[lane_].exit_price = fills[bar];
      enter(bar + delay, -position_.side, fills[bar], sizes[bar].value);
    }
    return std::ssize(bars);
  }

  /// Writes the open trade, as held at the closes before `end`.
  [[gnu::always_inline]] void write_until(Bar end) const {
    TileTrade& trade = row_->trades[lane_];
    const Bar begin = std::max<Bar>(position_.entry_bar, 0);  // It may be carried in from an earlier tile.
    extremes_->look_up(begin, end, trade);
    trade.begin = static_cast<std::int32_t>(begin);
    trade.end = static_cast<std::int32_t>(end);
    trade.side = position_.side;
    trade.size = position_.size;
    trade.entry_price = position_.price;
  }

 private:
  /// Out of line, so that making a Trade takes no registers from the trade loops.
  [[gnu::noinline, gnu::cold]] static void list_trade(std::vector<Trade>& trades, Bar entry_bar, Bar exit_bar,
                                                      double side, Reason reason, bool ambiguous) {
    trades.push_back({.entry_bar = static_cast<std::size_t>(entry_bar),
                      .exit_bar = static_cast<std::size_t>(exit_bar),
                      .side = static_cast<int>(side),
                      .reason = reason,
                      .ambiguous = ambiguous});
  }

  [[gnu::always_inline]] void close_trade(Bar bar, double price, Reason reason, bool ambiguous) {
    write_until(bar);
    row_++->trades[lane_].exit_price = price;
    position_.ambiguous += ambiguous;
    if (position_.trades) [[unlikely]] {
      list_trade(*position_.trades, start_ + position_.entry_bar, start_ + bar, position_.side, reason,
                 ambiguous);
    }
    position_.side = 0;
  }

  Bar start_;
  const Extremes* extremes_;
  TradeRow* row_;
  std::size_t lane_;
  OpenPosition position_;
};

}  // namespace hullspeed::cpu
