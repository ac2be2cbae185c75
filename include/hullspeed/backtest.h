#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hullspeed/study.h"

namespace hullspeed {

struct BacktestOptions : StudyOptions {
  std::vector<Metric> metrics = default_metrics();
  /// Without it Backtest::series is left empty, which saves 8 bytes a bar for each named series.
  bool keep_series = true;
};

/// Bars count from the start of the data. The time fields are there only if the data has times.
struct Backtest {
  ResultTable summary;  ///< One row, as in a sweep.
  /// entry_bar, exit_bar, side, entry_price, exit_price, pnl_pct, reason, entry_time, exit_time, units, pnl,
  /// mae_pct, mfe_pct, bars; and for a portfolio, symbol.
  ResultTable trades;
  /// bar, time, close, equity (from a start of 1), drawdown_pct; for each bar of the range. A portfolio's
  /// close is its benchmark, and it adds positions.
  ResultTable equity;
  /// bar, time, and each named series and rule; for each bar of the range. A portfolio has the bars of each
  /// symbol in turn, with symbol after time.
  ResultTable series;
  /// The whole open position, from its first fill and at its mean price. It is valued at the last close,
  /// before the costs of leaving. A portfolio has `open_trades` instead.
  std::optional<Trade> open_trade;
  Range range;
  std::size_t dropped_orders = 0;  ///< Those that came to 0 units.
  /// Of a portfolio: symbol, trades, win_rate_pct, pnl, open_pnl; the most profitable first.
  ResultTable symbols;
  /// Of a portfolio: symbol, side, entry_bar, entry_price, units, pnl_pct, pnl.
  ResultTable open_trades;
  double starting_cash = 0;  ///< The money that an equity of 1 stands for.
};

/// All about one combination; the strategy has one value for each parameter. It comes from the reference
/// engine, though naming another takes the summary and the trades from that one.
Backtest backtest(const Strategy& strategy, const Bars& bars, const BacktestOptions& options = {});
/// The same for any combination, such as a row of a sweep.
Backtest backtest(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                  const BacktestOptions& options = {});

/// The parameters on one row of a sweep.
std::vector<double> combination_of(const Strategy& strategy, const ResultTable& rows, std::size_t row);

}  // namespace hullspeed
