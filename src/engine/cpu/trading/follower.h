// The trade loop for combinations without stops, which follows a list of changes of position.
#pragma once

#include "engine/cpu/trading/orders.h"

namespace hullspeed::cpu {

/// Trades one combination over one range, a tile at a time.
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
      const Bar bar = positions_->first_entry(tile, window.begin, window.signals_end);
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

}  // namespace hullspeed::cpu
