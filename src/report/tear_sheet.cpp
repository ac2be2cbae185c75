#include "report/tear_sheet.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/time/zone.h"
#include "study/overfit/daily.h"
#include "table/column_of.h"
#include "trading/metrics.h"

namespace hullspeed::report {
namespace {

struct Drawdown {
  std::size_t first = 0, trough = 0, last = 0;  ///< Places in the equity.
  double peak = 1, lowest = 1;
};

std::vector<Drawdown> all_drawdowns(std::span<const double> equity) {
  std::vector<Drawdown> all;
  double peak = 1;
  bool is_under = false;
  for (std::size_t i = 0; i < equity.size(); ++i) {
    const bool was_under = std::exchange(is_under, exceeds(datum(peak), datum(equity[i])));
    peak = std::max(peak, equity[i]);
    if (!is_under) continue;
    if (!was_under) all.push_back({i, i, i, peak, equity[i]});
    Drawdown& present = all.back();
    present.last = i;
    if (equity[i] < present.lowest) present.trough = i;
    present.lowest = equity[present.trough];
  }
  return all;
}

}  // namespace

DailyAccount::DailyAccount(std::span<const double> equity_at_closes, const Bars& bars, Range range,
                           double periods_per_year) {
  const data::Days days = data::days_of(bars);
  equity = at_day_ends(equity_at_closes, days, range);
  returns = study::returns_of(equity);
  benchmark = study::returns_of_holding(bars, days, range);
  days_a_year = basis_of(days, range, periods_per_year).days_a_year;
  const std::size_t first =
      std::ranges::lower_bound(days.last_bar, static_cast<std::int32_t>(range.begin)) - days.last_bar.begin();
  for (std::size_t day = first; day < first + equity.size(); ++day) {
    last_bar.push_back(std::min<std::size_t>(days.last_bar[day], range.end - 1));
    if (!days.day_number.empty()) day_number.push_back(days.day_number[day]);
  }
}

ResultTable results_by(Period period, const DailyAccount& days, double starting_cash) {
  struct Row {
    int year = 0;
    unsigned month = 0;
    double start = 1, end = 1, benchmark_start = 1, benchmark_end = 1;
  };
  std::vector<Row> rows;
  Row row;
  for (std::size_t day = 0; day < days.day_number.size(); ++day) {
    const std::chrono::year_month_day date = data::date_of(days.day_number[day]);
    const auto year = static_cast<int>(date.year());
    const auto month = static_cast<unsigned>(date.month());
    if (year != row.year || (period == Period::month && month != row.month)) {
      row.start = row.end;
      row.benchmark_start = row.benchmark_end;
      rows.emplace_back();
    }
    row = rows.back() = {year,
                         month,
                         row.start,
                         days.equity[day],
                         row.benchmark_start,
                         row.benchmark_end * (1 + days.benchmark[day])};
  }
  ResultTable table;
  table.add_wholes("year", column_of(rows, &Row::year));
  table.add_wholes("month", column_of(rows, &Row::month));
  table.add_numbers("return_pct", column_of(rows, [](const Row& one) {
                      return one.end == one.start ? 0 : 100 * (one.end / one.start - 1);
                    }));
  table.add_numbers("profit",
                    column_of(rows, [&](const Row& one) { return starting_cash * (one.end - one.start); }));
  table.add_numbers("benchmark_pct", column_of(rows, [](const Row& one) {
                      return 100 * (one.benchmark_end / one.benchmark_start - 1);
                    }));
  table.add_numbers("benchmark_profit", column_of(rows, [&](const Row& one) {
                      return starting_cash * (one.benchmark_end - one.benchmark_start);
                    }));
  return table;
}

ResultTable worst_drawdowns(std::span<const double> equity, const DailyAccount& days, Range range,
                            double starting_cash, std::size_t count) {
  std::vector<Drawdown> worst = all_drawdowns(equity);
  std::ranges::stable_sort(worst, {}, [](const Drawdown& one) { return one.lowest / one.peak; });
  worst.resize(std::min(count, worst.size()));
  const auto day_of = [&](std::size_t place) {
    return days
        .day_number[std::ranges::lower_bound(days.last_bar, range.begin + place) - days.last_bar.begin()];
  };
  using D = const Drawdown&;
  ResultTable table;
  table.add_wholes("first_bar", column_of(worst, [&](D one) { return range.begin + one.first; }));
  table.add_wholes("trough_bar", column_of(worst, [&](D one) { return range.begin + one.trough; }));
  table.add_wholes("last_bar", column_of(worst, [&](D one) { return range.begin + one.last; }));
  table.add_numbers("depth_pct", column_of(worst, [](D one) { return 100 * (1 - one.lowest / one.peak); }));
  table.add_numbers("money",
                    column_of(worst, [&](D one) { return starting_cash * (one.peak - one.lowest); }));
  table.add_wholes("bars", column_of(worst, [](D one) { return one.last - one.first + 1; }));
  if (!days.day_number.empty())
    table.add_wholes("days",
                     column_of(worst, [&](D one) { return day_of(one.last) - day_of(one.first) + 1; }));
  table.add_wholes("recovered", column_of(worst, [&](D one) { return one.last + 1 < equity.size(); }));
  return table;
}

ResultTable risk_figures(std::span<const double> returns, const DailyAccount& days) {
  const study::MarketFit fit(returns, days.benchmark), market(days.benchmark, days.benchmark);
  const double year = days.days_a_year > 0 ? days.days_a_year : 1;
  const auto [worst, best] = std::ranges::minmax(returns);
  ResultTable row;
  row.add_numbers("volatility_pct",
                  {100 * fit.mean_error * std::sqrt(static_cast<double>(returns.size()) * year)});
  row.add_numbers("best_day_pct", {100 * best});
  row.add_numbers("worst_day_pct", {100 * worst});
  row.add_numbers("alpha_pct", {100 * fit.alpha * year});
  row.add_numbers("beta", {fit.beta});
  row.add_numbers("correlation", {fit.beta * market.mean_error / fit.mean_error});
  return row;
}

RollingSharpe rolling_sharpe(const DailyAccount& days) {
  constexpr std::size_t half_year = 126, least_window = 10;
  const std::size_t count = days.returns.size(), window = std::min(half_year, count / 3);
  if (window < least_window) return {};
  RollingSharpe rolling{window, std::vector(count, not_a_number)};
  const Basis basis{.days = static_cast<double>(window), .days_a_year = days.days_a_year};
  for (std::size_t end = window; end <= count; ++end) {
    Tally tally;
    for (const double change : std::span(days.returns).subspan(end - window, window)) {
      tally.day_sums[trading::sum_of_returns] += change;
      tally.day_sums[trading::sum_of_squares] += change * change;
    }
    score(tally, basis, std::array{Metric::sharpe}, {&rolling.values[end - 1], 1});
  }
  return rolling;
}

}  // namespace hullspeed::report
