// Notes a result that is too good to be true, and a column or a function that knows the next bar.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "study/mistakes/look_ahead.h"
#include "study/mistakes/mistakes.h"
#include "trading/basis.h"

namespace hullspeed::study {
namespace {

/// The correlation of a reading at each bar with the direction of the next bar's move. It is 0 where chance
/// could explain it, which is within six standard errors.
template <class Reading>
double correlation_with_next_move(std::span<const double> close, Range range, Reading reading) {
  double count = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
  for (std::size_t bar = range.begin + 1; bar + 1 < range.end; ++bar) {
    const double x = reading(bar), y = close[bar + 1] > close[bar] ? 1 : -1;
    if (!std::isfinite(x) || close[bar + 1] == close[bar]) continue;
    const double dx = x - mean_x, dy = y - mean_y, weight = 1 / ++count;
    mean_x += dx * weight;
    mean_y += dy * weight;
    xx += dx * (x - mean_x);
    yy += dy * (y - mean_y);
    xy += dx * (y - mean_y);
  }
  const double correlation = std::abs(xy) / std::sqrt(xx * yy);
  return correlation * std::sqrt(count) >= 6 ? correlation : 0;
}

bool is_added_column(const Column* column) {
  return !is_price_column(column->name) && column->name != "volume";
}

void note_foretelling_column(const Subject& subject, const Column& column) {
  const std::span<const double> close = subject.symbol().values("close"), x = column.values;
  const Range range = subject.range();
  // It may hold a later return, a later price, or a later value of something that moves with the price.
  const double strongest = std::max(
      {correlation_with_next_move(close, range, [&](std::size_t bar) { return x[bar]; }),
       correlation_with_next_move(close, range, [&](std::size_t bar) { return x[bar] / close[bar]; }),
       correlation_with_next_move(close, range, [&](std::size_t bar) { return x[bar] - x[bar - 1]; })});
  if (strongest < 0.15) return;
  subject.note(fmt::format(
      "the column '{}' foretells the next bar's move, with a correlation of {:.2f}. Check that each of its "
      "values was known at that bar's close.",
      column.name, strongest));
}

void note_too_good(const Subject& subject, double sharpe) {
  constexpr double least_sharpe = 5, least_standard_errors = 5, least_days = 20, usual_days_a_year = 252;
  if (!(sharpe * std::sqrt(usual_days_a_year) >= least_sharpe)) return;
  const Job& job = subject.job;
  const Basis basis = basis_of(data::days_of(job.bars), job.ranges[0], job.periods_per_year);
  const double daily = basis.days_a_year > 0 ? sharpe / std::sqrt(basis.days_a_year) : sharpe;
  const double yearly = basis.days_a_year > 0 ? sharpe : daily * std::sqrt(usual_days_a_year);
  if (yearly < least_sharpe || basis.days < least_days ||
      daily * std::sqrt(basis.days) < least_standard_errors)
    return;
  subject.note(fmt::format(
      "a Sharpe ratio of {:.3g} is too good to be true. The usual causes are a column that knows the future, "
      "missing costs, and prices at which nobody could have traded.",
      sharpe));
}

}  // namespace

void note_foresight(const Subject& subject) {
  const Job& job = subject.job;
  for (std::string& text : find_look_ahead(job.strategy, job.bars, job.combinations[0], job.monitor).notes)
    subject.note(std::move(text));
  const auto& columns = subject.reads.columns;
  double sharpe = subject.findings.best_sharpe;
  if (std::isnan(sharpe) && std::ranges::any_of(columns, is_added_column))
    sharpe = subject.scores({Metric::sharpe})[0];
  note_too_good(subject, sharpe);
  for (const Column* column : columns) {
    if (is_added_column(column)) note_foretelling_column(subject, *column);
  }
}

}  // namespace hullspeed::study
