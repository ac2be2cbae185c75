// The trading rules of docs/trading.md, one bar at a time.
#pragma once

#include <vector>

#include "engine/series_stream.h"
#include "trading/market.h"
#include "trading/record.h"

namespace hullspeed::reference {

/// Which of a Record's lists to fill.
struct Keep {
  bool trades = true;
  bool equity = true;
};

/// Trades the plan's first setup over each range, on the series that `stream` computes.
std::vector<Record> trade(const plan::Plan& plan, const SeriesStream& stream, const Market& market,
                          std::span<const Range> ranges, Keep keep, Monitor* monitor);

}  // namespace hullspeed::reference
