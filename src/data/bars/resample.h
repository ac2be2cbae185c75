// Makes longer bars from shorter ones, for timeframe().
#pragma once

#include <cstdint>
#include <vector>

#include "hullspeed/bars.h"

namespace hullspeed::data {

/// Longer bars, and when each of them becomes known on the original bars.
struct Resampled {
  Bars bars;  ///< First open, highest high, lowest low, summed volume, and the last of any other column.
  std::vector<std::int32_t> visible;  ///< For each base bar, the last bar finished at its close, or -1.
};

/// Throws Error if the bars have no times or are longer than `period`.
Resampled resample(const Bars& bars, std::int64_t period);

}  // namespace hullspeed::data
