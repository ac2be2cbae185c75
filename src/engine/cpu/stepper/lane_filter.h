// The twin of reference::Smoother for lane programs.
#pragma once

#include "engine/cpu/stepper/lane_values.h"

namespace hullspeed::cpu {

/// What a recursive filter remembers. The sums and the count are 0 unless it is about to start.
struct LaneFilter {
  LaneValue y;
  Lanes sum, lost, size, seen;
};

/// The filter after one more bar.
LaneFilter advanced(const LaneFilter& before, const LaneValue& x, Lanes length, Lanes alpha, bool skips_gaps);

}  // namespace hullspeed::cpu
