#include "trading/tally.h"

#include <algorithm>
#include <cmath>

#include "base/value.h"

namespace hullspeed {
namespace {

double annualised(double daily_ratio, const Basis& basis) {
  return basis.days_a_year > 0 ? daily_ratio * std::sqrt(basis.days_a_year) : daily_ratio;
}

double sharpe(const Tally& tally, const Basis& basis) {
  const double mean = tally.daily[0] / basis.days;
  const double squares = tally.daily[1] - mean * tally.daily[0];
  // Summing leaves up to one rounding a day, so equal returns must not pass for a tiny deviation.
  const double noise = (tie_tolerance + basis.days * 0x1p-51) * tally.daily[1];
  if (basis.days < 2 || !(squares > noise)) return not_a_number;
  return annualised(mean / std::sqrt(squares / (basis.days - 1)), basis);
}

double growth_a_year(const Tally& tally, const Basis& basis) {
  return basis.days_a_year > 0 ? std::pow(tally.equity, basis.days_a_year / basis.days) - 1 : not_a_number;
}

double drawdown(const Tally& tally) { return ties(datum(tally.trough), datum(1)) ? 0 : 1 - tally.trough; }

/// Infinite or NaN where the metric is undefined.
double raw_score(const Tally& tally, const Basis& basis, Metric metric) {
  switch (metric) {
    case Metric::pnl_pct: return 100 * tally.net;
    case Metric::trades: return tally.trades;
    case Metric::return_pct: return 100 * (tally.equity - 1);
    case Metric::max_drawdown_pct: return 100 * drawdown(tally);
    case Metric::sharpe: return sharpe(tally, basis);
    case Metric::win_rate_pct: return 100 * tally.wins / tally.trades;
    case Metric::profit_factor: return tally.gains / tally.losses;
    case Metric::exposure_pct: return 100 * tally.held_closes / basis.bars;
    case Metric::avg_trade_pct: return 100 * tally.net / tally.trades;
    case Metric::cagr_pct: return 100 * growth_a_year(tally, basis);
    case Metric::calmar: return growth_a_year(tally, basis) / drawdown(tally);
    case Metric::sortino:
      return annualised(tally.daily[0] / basis.days / std::sqrt(tally.downside / basis.days), basis);
    case Metric::ambiguous_trades: return tally.ambiguous;
    case Metric::days: return basis.days;
    case Metric::daily_sum: return tally.daily[0];
    case Metric::daily_sum2: return tally.daily[1];
    case Metric::daily_sum3: return tally.daily[2];
    case Metric::daily_sum4: return tally.daily[3];
  }
  return not_a_number;
}

Needs needs_of(Metric metric) {
  switch (metric) {
    case Metric::pnl_pct:
    case Metric::trades:
    case Metric::avg_trade_pct:
    case Metric::ambiguous_trades: return {};
    case Metric::win_rate_pct:
    case Metric::profit_factor:
    case Metric::exposure_pct: return {.wins = true};
    case Metric::return_pct:
    case Metric::cagr_pct:
    case Metric::max_drawdown_pct:
    case Metric::calmar: return {.equity = true};
    default: return {.equity = true, .daily = true};
  }
}

}  // namespace

Needs needs_of(std::span<const Metric> metrics) {
  Needs all;
  for (const Metric metric : metrics) {
    const Needs one = needs_of(metric);
    all = {all.wins || one.wins, all.equity || one.equity, all.daily || one.daily};
  }
  return all;
}

Basis basis_of(const data::Days& days, Range range, double periods_per_year) {
  const auto day_of = [&](std::size_t bar) {
    return std::ranges::lower_bound(days.last_bar, static_cast<std::int32_t>(bar)) - days.last_bar.begin();
  };
  const auto first = day_of(range.begin), last = day_of(range.end - 1);
  Basis basis{static_cast<double>(range.end - range.begin), static_cast<double>(last - first + 1),
              periods_per_year};
  if (periods_per_year == 0 && !days.day_number.empty()) {
    basis.days_a_year = basis.days * 365.25 / (days.day_number[last] - days.day_number[first] + 1);
  }
  return basis;
}

std::vector<Basis> bases_of(const Job& job, const Market& market) {
  const bool dated = needs_of(job.metrics).equity;
  std::vector<Basis> bases;
  bases.reserve(job.ranges.size());
  for (const Range& range : job.ranges) {
    bases.push_back(dated ? basis_of(market.days(), range, job.periods_per_year)
                          : Basis{.bars = static_cast<double>(range.end - range.begin)});
  }
  return bases;
}

void score(const Tally& tally, const Basis& basis, std::span<const Metric> metrics,
           std::span<double> scores) {
  const bool overflowed = !std::isfinite(tally.equity);
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const double raw = raw_score(tally, basis, metrics[i]);
    const bool lost = overflowed && metrics[i] != Metric::days && needs_of(metrics[i]).equity;
    scores[i] = std::isfinite(raw) && !lost ? raw : not_a_number;
  }
}

}  // namespace hullspeed
