// The trading rules of docs/trading.md, one bar at a time.
#pragma once

#include <optional>
#include <vector>

#include "engine/reference/series.h"
#include "trading/market.h"
#include "trading/tally.h"

namespace hullspeed::reference {

struct Record {
  Tally tally;
  std::vector<Trade> trades;
  std::optional<Trade> open_trade;
  std::vector<double> equity;
};

Record trade(const plan::Setup& setup, Evaluator& evaluator, const Market& market, Range range);

}  // namespace hullspeed::reference
