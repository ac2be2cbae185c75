#include <algorithm>

#include "report/downsample.h"
#include "report/page/sections.h"
#include "report/tear_sheet.h"
#include "table/column_of.h"

namespace hullspeed::report {
namespace {

constexpr std::size_t chart_stretches = 1200, drawdowns_shown = 5;

/// The curves at their turning points, with those points' bars and times. `bar_at` numbers a place's bar.
template <class F>
PageJson thinned(const std::vector<std::pair<const char*, std::span<const double>>>& named, const Bars& bars,
                 F bar_at) {
  const auto curves = column_of<std::span<const double>>(named, [](const auto& one) { return one.second; });
  const std::vector<std::size_t> places = turning_points(curves, chart_stretches);
  const std::vector<double> numbers = column_of(places, bar_at);
  PageJson json{{"bar", packed_wholes(numbers)}, {"time", packed_times(bars, numbers)}};
  for (const auto& curve : named)
    json[curve.first] = packed(column_of(places, [&](std::size_t place) { return curve.second[place]; }));
  return json;
}

PageJson account_curves(const Backtest& run, const Bars& bars) {
  const std::vector<double> hold_drawdown = falls_from_peak(run.equity["close"]);
  std::vector<std::pair<const char*, std::span<const double>>> named{{"close", run.equity["close"]},
                                                                     {"equity", run.equity["equity"]},
                                                                     {"drawdown", run.equity["drawdown_pct"]},
                                                                     {"hold_drawdown", hold_drawdown}};
  if (bars.portfolio) named.emplace_back("positions", run.equity["positions"]);
  return thinned(named, bars, [&](std::size_t place) { return run.range.begin + place; });
}

/// Of many, the best and the worst.
PageJson profit_by_symbol(const ResultTable& symbols) {
  constexpr std::size_t each_end = 15;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < symbols.rows(); ++row) {
    if (row < each_end || row + each_end >= symbols.rows()) rows.push_back(row);
  }
  return {{"count", symbols.rows()}, {"shown", page_columns(symbols.select(rows))}};
}

}  // namespace

PageJson account_section(const Backtest& run, const Bars& bars, double periods_per_year) {
  const DailyAccount days(run.equity["equity"], bars, run.range, periods_per_year);
  const ResultTable drawdowns =
      worst_drawdowns(run.equity["equity"], days, run.range, run.starting_cash, drawdowns_shown);
  PageJson json{{"cash", run.starting_cash},
                {"annualised", days.days_a_year > 0},
                {"curves", account_curves(run, bars)},
                {"months", page_columns(results_by(Period::month, days, run.starting_cash))},
                {"years", page_columns(results_by(Period::year, days, run.starting_cash))},
                {"drawdowns", page_columns(drawdowns)},
                {"risk", page_columns(risk_figures(days.returns, days))},
                {"hold_risk", page_columns(risk_figures(days.benchmark, days))}};
  for (const std::string point : {"first", "trough", "last"})
    json["drawdowns"][point + "_time"] = packed_times(bars, drawdowns[point + "_bar"]);
  if (const RollingSharpe rolling = rolling_sharpe(days); rolling.window > 0) {
    const std::size_t first = rolling.window - 1;
    json["rolling"] = thinned({{"sharpe", std::span(rolling.values).subspan(first)}}, bars,
                              [&](std::size_t day) { return days.last_bar[first + day]; });
    json["rolling"]["window"] = rolling.window;
  }
  if (bars.portfolio) json["symbols"] = profit_by_symbol(run.symbols);
  return json;
}

}  // namespace hullspeed::report
