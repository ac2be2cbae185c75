// Sums over the closed trades, by side, exit reason, weekday and hour.
#pragma once

#include <cstdint>

#include "hullspeed/bars.h"
#include "hullspeed/table.h"

namespace hullspeed::report {

/// A weekday or an hour is that of the entry's bar, as a strategy reads it. Those two need times.
enum class Grouping : std::uint8_t { side, reason, weekday, hour };

/// A row for each group that has a trade: group, trades, win_rate_pct, avg_trade_pct, mae_pct and mfe_pct
/// (both means), and pnl.
ResultTable trades_by(Grouping grouping, const ResultTable& trades, const Bars& bars);

}  // namespace hullspeed::report
