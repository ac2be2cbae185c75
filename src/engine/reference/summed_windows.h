// The definitions of `sum`, `wma` and `stdev`, for one window. base/window_formulas.h gives the order of the
// additions.
#pragma once

#include <span>

#include "base/value.h"

namespace hullspeed::reference {

/// The bars come oldest first, and there is at least one.
Value window_sum(std::span<const Value> bars);
Value weighted_average(std::span<const Value> bars);
Value deviation(std::span<const Value> bars);

}  // namespace hullspeed::reference
