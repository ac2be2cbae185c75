// Which of a strategy's series a chart draws.
#pragma once

#include <vector>

#include "lang/program.h"

namespace hullspeed::plan {

inline constexpr std::size_t most_drawn_series = 8;

struct DrawnSeries {
  lang::Definition definition;
  /// False if it would not double were all prices doubled, as an RSI would not.
  bool may_be_price = true;
};

/// The named numeric series, and then the others that are compared, each once. Those of a script are its
/// plots.
std::vector<DrawnSeries> drawn_series(const lang::Program& program);

}  // namespace hullspeed::plan
