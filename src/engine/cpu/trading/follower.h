// The trade loop for combinations without stops, which follows a list of changes of position.
#pragma once

#include "engine/cpu/trading/orders.h"
#include "engine/cpu/trading/tab.h"

namespace hullspeed::cpu {

/// Trades one combination over one range, a tile at a time.
class Follower {
 public:
  Follower(Positions& positions, const double* fills, Bar delay, double size)
      : positions_(&positions), fills_(fills), delay_(delay), size_(size) {}

  void declare_inputs(Program& program) const {
    program.use(positions_);
    program.use(&positions_->orders);
    positions_->orders.declare_inputs(program);
  }

  /// Tells a Tab or a Journal of each fill, with bars counted from the start of the tile.
  template <class Recorder>
  void run(const Tile& tile, Range range, Recorder& kept) {
    Recorder recorder = kept;  // A local copy stays in registers.
    const Window window(tile, range, delay_);
    const Bar delay = delay_;
    const double size = size_, *fills = fills_ + tile.start + delay;
    const std::span<const std::uint32_t> changed = positions_->changed();
    auto change = changed.begin();
    auto end = changed.end();
    if (window.signals_end < static_cast<Bar>(tile.bars))
      end = std::lower_bound(change, end, window.signals_end);

    // A range starts flat. From its first entry on, it holds what a trader from bar 0 would.
    if (!joined_) {
      const Bar bar = positions_->first_entry(tile, window.begin, window.signals_end);
      joined_ = bar < window.signals_end;
      if (joined_) recorder.enter(bar + delay, positions_->side_at(bar), fills[bar], size);
      change = std::upper_bound(change, end, bar);
    }

    if (positions_->only_reverses()) {
      if constexpr (std::is_same_v<Recorder, Tab>) change += recorder.reverse_in_pairs({change, end}, fills);
      for (; change != end; ++change) {
        const double side = -recorder.side();
        recorder.exit(*change + delay, fills[*change]);
        recorder.enter(*change + delay, side, fills[*change], size);
      }
    }
    for (; change != end; ++change) {
      if (recorder.side() != 0) recorder.exit(*change + delay, fills[*change]);
      if (const int side = positions_->side_at(*change))
        recorder.enter(*change + delay, side, fills[*change], size);
    }
    kept = recorder;
  }

 private:
  Positions* positions_;
  const double* fills_;
  Bar delay_;
  double size_;
  bool joined_ = false;
};

}  // namespace hullspeed::cpu
