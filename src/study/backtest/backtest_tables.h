// The tables of a Backtest, which a walk-forward also fills.
#pragma once

#include <string>
#include <vector>

#include "hullspeed/backtest.h"
#include "trading/record.h"

namespace hullspeed::study {

/// As `win_rate_pct` counts a trade.
bool is_win(double pnl_pct, double entry_price, double exit_price);

/// All but the summary and the series.
Backtest backtest_of(Record record, const Bars& bars, Range range);
/// From Record::series.
ResultTable table_of_series(std::vector<std::vector<double>> series, const std::vector<std::string>& names,
                            const Bars& bars, Range range);

}  // namespace hullspeed::study
