// The two trade loops. Each trades one combination over one range, a tile at a time, and jumps from trade to
// trade.
#pragma once

#include "engine/cpu/trading/exits.h"
#include "engine/cpu/trading/ledger.h"

namespace hullspeed::cpu {

/// The part of a range that lies in a tile, counted from the tile's start.
struct Window {
  Window(const Tile& tile, Range range, Bar delay)
      : begin(std::max<Bar>(0, static_cast<Bar>(range.begin) - tile.start)),
        end(std::min<Bar>(tile.count, static_cast<Bar>(range.end) - tile.start)),
        signals_end(std::min<Bar>(tile.count, static_cast<Bar>(range.end) - tile.start - delay)) {}
  bool empty() const { return begin >= end; }

  Bar begin, end;
  Bar signals_end;  ///< A signal from here on has no bar in the range to fill on.
};

/// For combinations with no stops and a fixed size.
template <class Ledger>
class Follower {
 public:
  Follower(const Positions& positions, const double* fills, Bar delay, double size, Range range,
           Ledger ledger)
      : positions_(&positions), fills_(fills), delay_(delay), size_(size), range_(range), ledger_(ledger) {}

  const Ledger& ledger() const { return ledger_; }

  void run(const Tile& tile) {
    const Window window(tile, range_, delay_);
    if (window.empty()) return;
    Ledger ledger = ledger_;  // A local copy stays in registers.
    const Bar shift = tile.start + delay_;
    const double* fills = fills_ + shift;
    const std::span<const std::uint32_t> changed = positions_->changed();
    auto change = changed.begin();
    auto end = changed.end();
    if (window.signals_end < static_cast<Bar>(tile.bars))
      end = std::lower_bound(change, end, window.signals_end);

    // A range starts flat. From its first entry on, it holds what a trader from bar 0 would.
    if (!joined_) {
      const Word *longs = positions_->orders.enters(tile, 0), *shorts = positions_->orders.enters(tile, 1);
      const Bar bar =
          first_set(window.begin, window.signals_end, [=](Bar word) { return longs[word] | shorts[word]; });
      joined_ = bar < window.signals_end;
      if (joined_) ledger.enter(tile, bar + shift, positions_->side_at(bar), fills[bar], size_);
      change = std::upper_bound(change, end, bar);
    }

    if (positions_->only_reverses()) {
      for (; change != end; ++change) {
        const double side = -ledger.side();
        ledger.exit(tile, *change + shift, fills[*change], Reason::signal, false);
        ledger.enter(tile, *change + shift, side, fills[*change], size_);
      }
    }
    for (; change != end; ++change) {
      if (ledger.side() != 0) ledger.exit(tile, *change + shift, fills[*change], Reason::signal, false);
      if (const int side = positions_->side_at(*change))
        ledger.enter(tile, *change + shift, side, fills[*change], size_);
    }
    ledger.mark_until(tile, tile.start + window.end);
    ledger_ = ledger;
  }

 private:
  const Positions* positions_;
  const double* fills_;
  Bar delay_;
  double size_;
  Range range_;
  bool joined_ = false;
  Ledger ledger_;
};

/// The causes that can end a combination's trades. All but the first may be null.
struct Causes {
  const ExitFinder* rules;
  const ExitFinder* stop_loss;
  const ExitFinder* trailing_stop;
  const ExitFinder* take_profit;
};

/// For any combination.
template <class Ledger>
class Trader {
 public:
  Trader(const Course& course, const Causes& causes, Exact size, Range range, Ledger ledger)
      : orders_(course.orders),
        fills_(course.fills.data()),
        delay_(course.delay),
        causes_(causes),
        size_(size),
        range_(range),
        ledger_(ledger) {}

  const Ledger& ledger() const { return ledger_; }

  void run(const Tile& tile) {
    const Window window(tile, range_, delay_);
    if (window.empty()) return;
    Ledger ledger = ledger_;
    OpenTrade trade = trade_;
    const Operand sizes = size_.in(tile);
    Entry entry = trade.side == no_side ? next_entry(tile, *orders_, window.begin, waiting_) : 0;
    while (true) {
      if (trade.side == no_side) {
        if (static_cast<Bar>(entry / 4) >= window.signals_end) break;
        trade = {entry / 4, entry % 4};
        const Bar filled = tile.start + trade.signal_bar + delay_;
        ledger.enter(tile, filled, 1 - 2 * static_cast<int>(trade.side), fills_[filled],
                     sizes[trade.signal_bar].value);
      }
      const auto [exit, reason, ambiguous] = earliest_exit(tile, trade);
      const bool by_order = exit->phase() >= Exit::by_signal;
      if (exit->bar() >= (by_order ? window.signals_end : window.end)) break;
      ledger.exit(tile, tile.start + exit->bar() + (by_order ? delay_ : 0), exit->price, reason, ambiguous);
      entry = exit->next;
      trade.side = no_side;
    }
    waiting_ = entry % 4;
    if (trade.side != no_side) carry(tile, trade);
    trade_ = {trade.signal_bar - tile.count, trade.side};
    ledger.mark_until(tile, tile.start + window.end);
    ledger_ = ledger;
  }

 private:
  struct Ending {
    const Exit* exit;
    Reason reason;
    bool ambiguous;
  };

  Ending earliest_exit(const Tile& tile, const OpenTrade& trade) const {
    const Exit* signal = &causes_.rules->find(tile, trade, {}, 0);
    const Bar last = signal->bar();
    const Exit* stop = causes_.stop_loss ? &causes_.stop_loss->find(tile, trade, stop_loss_, last) : signal;
    const Exit* target =
        causes_.take_profit ? &causes_.take_profit->find(tile, trade, take_profit_, last) : signal;
    Reason stop_reason = Reason::stop_loss;
    if (causes_.trailing_stop) {
      const Exit* trailing = &causes_.trailing_stop->find(tile, trade, trailing_stop_, last);
      if (trailing->when < stop->when || (trailing->when == stop->when && trailing->bar() < tile.count &&
                                          trails_nearer(tile, trade, *stop, *trailing))) {
        stop = trailing;
        stop_reason = Reason::trailing_stop;
      }
    }
    // A stop or target that is found comes before the signal, and of the two a stop wins a draw.
    const Exit* level = target->when < stop->when ? target : stop;
    const Exit* exit = level->when < signal->when ? level : signal;
    const Reason reason = exit == signal
                              ? (exit->phase() == Exit::by_time ? Reason::max_bars : Reason::signal)
                          : exit == stop ? stop_reason
                                         : Reason::take_profit;
    return {exit, reason,
            stop->when == target->when && stop->when == exit->when && exit->phase() == Exit::within};
  }

  bool trails_nearer(const Tile& tile, const OpenTrade& trade, const Exit& fixed,
                     const Exit& trailing) const {
    const double direction = -sign_of(trade.side);
    return !reaches(
        level_at(trailing.anchor, causes_.trailing_stop->distance_of(tile, trade, trailing_stop_), direction),
        level_at(fixed.anchor, causes_.stop_loss->distance_of(tile, trade, stop_loss_), direction),
        direction);
  }

  void carry(const Tile& tile, const OpenTrade& trade) {
    const Bar last = causes_.rules->find(tile, trade, {}, 0).bar();
    const auto keep = [&](const ExitFinder* finder, Carried& carried) {
      if (finder)
        carried = {finder->distance_of(tile, trade, carried),
                   finder->find(tile, trade, carried, last).anchor};
    };
    keep(causes_.stop_loss, stop_loss_);
    keep(causes_.trailing_stop, trailing_stop_);
    keep(causes_.take_profit, take_profit_);
  }

  const Orders* orders_;
  const double* fills_;
  Bar delay_;
  Causes causes_;
  Exact size_;
  Range range_;
  OpenTrade trade_;
  std::size_t waiting_ = no_side;
  Carried stop_loss_, trailing_stop_, take_profit_;
  Ledger ledger_;
};

}  // namespace hullspeed::cpu
