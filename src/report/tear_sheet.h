// An account's results by day, month and year, its worst drawdowns, and its risk against the benchmark.
// docs/report.md defines them. tests/report/test_tear_sheet.py holds them to QuantStats.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hullspeed/bars.h"
#include "hullspeed/table.h"

namespace hullspeed::report {

/// One entry for each trading day of a range. Without times each bar is a day.
struct DailyAccount {
  /// `equity_at_closes` has a value for each bar of the range, from a start of 1.
  DailyAccount(std::span<const double> equity_at_closes, const Bars& bars, Range range,
               double periods_per_year);

  std::vector<std::size_t> last_bar;
  std::vector<std::int32_t> day_number;  ///< Empty without times.
  std::vector<double> equity, returns;
  std::vector<double> benchmark;  ///< Its returns.
  double days_a_year = 0;         ///< 0 where nothing is annualised.
};

enum class Period : std::uint8_t { month, year };
/// year, month (from 1; of a year, its last), return_pct, profit, benchmark_pct, benchmark_profit.
ResultTable results_by(Period period, const DailyAccount& days, double starting_cash);

/// The deepest first: first_bar, trough_bar, last_bar, depth_pct, money, bars, days (if there are times), and
/// recovered (1 or 0). A drawdown's bars are those that close below the peak before it.
ResultTable worst_drawdowns(std::span<const double> equity, const DailyAccount& days, Range range,
                            double starting_cash, std::size_t count);

/// One row: volatility_pct, best_day_pct, worst_day_pct, alpha_pct, beta, correlation.
ResultTable risk_figures(std::span<const double> returns, const DailyAccount& days);

struct RollingSharpe {
  std::size_t window = 0;      ///< In days. 0 if there are too few.
  std::vector<double> values;  ///< For each day.
};
RollingSharpe rolling_sharpe(const DailyAccount& days);

}  // namespace hullspeed::report
