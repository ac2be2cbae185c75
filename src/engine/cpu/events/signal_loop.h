// The trade loop for combinations without stops, which follows a list of changes of position.
#pragma once

#include "engine/cpu/events/rule_orders.h"

namespace hullspeed::cpu {

/// Trades one combination over one range, a tile at a time.
class SignalLoop {
 public:
  SignalLoop(Positions& positions, const double* fills, Bar delay, Exact size)
      : positions_(&positions), fills_(fills), delay_(delay), size_(size) {}

  void declare_inputs(StepList& steps) const {
    steps.use(positions_);
    steps.use(size_.array);
    steps.use(&positions_->orders);
    positions_->orders.declare_inputs(steps);
  }

  /// Tells a ReturnSum or a TradeRecorder of each fill, with bars counted from the start of the tile.
  template <class Recorder>
  void run(const Tile& tile, Range range, Recorder& kept) {
    Recorder recorder = kept;  // A local copy stays in registers.
    const RangeInTile part(tile, range, delay_);
    const Bar delay = delay_;
    const double* fills = fills_ + tile.start + delay;
    const Operand sizes = size_.in(tile);
    const std::span<const std::uint32_t> changed = positions_->changed();
    auto change = changed.begin();
    auto end = changed.end();
    if (part.signals_end < static_cast<Bar>(tile.bars)) end = std::lower_bound(change, end, part.signals_end);

    // A range starts flat. From its first entry on, it holds what a range from bar 0 would.
    if (!joined_) {
      const Bar bar = positions_->first_entry(tile, part.begin, part.signals_end);
      joined_ = bar < part.signals_end;
      if (joined_) recorder.enter(bar + delay, positions_->side_at(bar), fills[bar], sizes[bar].value);
      change = std::upper_bound(change, end, bar);
    }

    if (positions_->only_reverses()) {
      if (const std::ptrdiff_t made = recorder.reverse_in_bulk({change, end}, fills, delay, sizes)) {
        tile.shortcuts->add(Shortcut::paired_reversals);
        change += made;
      }
      for (; change != end; ++change) {
        const double side = -recorder.side();
        recorder.exit(*change + delay, fills[*change]);
        recorder.enter(*change + delay, side, fills[*change], sizes[*change].value);
      }
    }
    if (const double side = positions_->only_side(); side != 0 && change != end) {
      if (recorder.side() != 0) {
        recorder.exit(*change + delay, fills[*change]);
        ++change;
      }
      for (; end - change >= 2; change += 2) {
        recorder.enter(change[0] + delay, side, fills[change[0]], sizes[change[0]].value);
        recorder.exit(change[1] + delay, fills[change[1]]);
      }
    }
    for (; change != end; ++change) {
      if (recorder.side() != 0) recorder.exit(*change + delay, fills[*change]);
      if (const int side = positions_->side_at(*change))
        recorder.enter(*change + delay, side, fills[*change], sizes[*change].value);
    }
    kept = recorder;
  }

 private:
  Positions* positions_;
  const double* fills_;
  Bar delay_;
  Exact size_;
  bool joined_ = false;  // Whether the range has had its first entry.
};

}  // namespace hullspeed::cpu
