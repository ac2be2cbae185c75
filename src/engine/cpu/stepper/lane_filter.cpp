#include "engine/cpu/stepper/lane_filter.h"

namespace hullspeed::cpu {

LaneFilter advanced(const LaneFilter& before, const LaneValue& x, Lanes length, Lanes alpha,
                    bool skips_gaps) {
  const LaneValue& y = before.y;
  // The result lies between y and x. Rounding can carry it past them by a share of 1e-16 on each bar, which
  // is far within the room that bounds leave.
  const LaneValue moved =
      unless_overflowed(y.value + alpha * (x.value - y.value), y.size + alpha * (x.size - y.size),
                        x.known & y.known, std::max(x.bound, y.bound));
  const Lanes sum = before.sum + x.value, taken = sum - before.sum;
  const Lanes lost = before.lost + ((before.sum - (sum - taken)) + (x.value - taken));
  const Lanes size = before.size + x.size, seen = before.seen + 1;
  const Lanes is_full = equal(seen, length), gathers = ~y.known & x.known & ~is_full;
  const LaneValue first =
      only_where(is_full, unless_overflowed((sum + lost) / length, size / length, x.known, infinity));
  LaneFilter after{chosen({y.known, lanes::everywhere()}, moved, first), gathers & sum, gathers & lost,
                   gathers & size, gathers & seen};
  if (!skips_gaps) return after;
  const auto unless_skipped = [&](Lanes now, Lanes old) { return where(x.known, now, old); };
  return {chosen({x.known, lanes::everywhere()}, after.y, y), unless_skipped(after.sum, before.sum),
          unless_skipped(after.lost, before.lost), unless_skipped(after.size, before.size),
          unless_skipped(after.seen, before.seen)};
}

}  // namespace hullspeed::cpu
