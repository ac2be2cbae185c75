// The CPU engine's special paths. It counts their uses, so that a test of one can tell that it was taken.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hullspeed::cpu {

enum class Shortcut : std::uint8_t {
  outer_window_first,    ///< Two nested windows were taken in the other order.
  split_window,          ///< A long window was an exact one that others share, and a short one.
  bounded_deviation,     ///< A `stdev` was computed from running sums.
  sum_stored,            ///< A sum had too many taps for one pass, and a part of it was stored.
  filter_not_stored,     ///< A filter was compared with its input as it ran.
  filter_chain,          ///< A filter and the arithmetic up to its comparisons ran in lanes.
  self_comparison,       ///< A series was compared with itself.
  quantized_comparison,  ///< A tile was compared in 16-bit codes.
  late_equal_codes,      ///< Two series had equal codes past a tile's first 4,096 bars.
  flat_stretch,          ///< One answer from the reference stood for several bars.
  whole_tile_in_doubt,  ///< So many bars were doubtful that a series was computed exactly for the whole tile.
  mirrored_rule,        ///< `short = not long`: the rule's bits served as the position.
  entries_only,         ///< With no exit rules, one latch gave the position.
  paired_reversals,     ///< Reversals were added up two at a time.
  shared_exits,         ///< A combination took its exits from another's search.
  full_account_batch,   ///< Every lane of a vector held an account.
  steady_states,        ///< States took a tile without testing for undefined values and overflow.
  fill_in_lanes,        ///< A bar had some orders filled without the broker.
  fill_by_broker,       ///< One combination's bar went to the broker.
  script_by_rules,      ///< The trade loops for plain rules took a script's combination.
  idle_symbols_skipped,  ///< A portfolio's brokers were called only for the symbols with something to do.
  slot_loop,             ///< A portfolio was traded by slots without the broker.
  weight_loop,           ///< The same by weights.
  count,
};

/// The number of times that a run took each shortcut.
class ShortcutCounts {
 public:
  void add(Shortcut shortcut, std::uint64_t times = 1) {
    counts_[static_cast<std::size_t>(shortcut)] += times;
  }
  void add(const ShortcutCounts& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
  }
  std::uint64_t operator[](Shortcut shortcut) const { return counts_[static_cast<std::size_t>(shortcut)]; }

 private:
  std::array<std::uint64_t, static_cast<std::size_t>(Shortcut::count)> counts_{};
};

}  // namespace hullspeed::cpu
