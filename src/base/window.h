// The formulas of base/window_formulas.h, compiled for doubles.
#pragma once

#include <bit>
#include <cstddef>

namespace hullspeed::window {

using Number = double;
inline double number(double x) { return x; }

#define FORMULA inline
#include "base/window_formulas.h"
#undef FORMULA

/// The most times that a term is rounded on its way into a `sum` of n bars. A `wma` takes four more.
inline int most_roundings(std::size_t n) {
  return static_cast<int>(std::bit_width(n - 1)) + (n > window_block);
}

}  // namespace hullspeed::window
