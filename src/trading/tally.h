// The raw sums that a trade loop keeps, and the metrics that follow from them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hullspeed/engine.h"
#include "trading/market.h"

namespace hullspeed {

/// Returns are fractions. Counts are doubles, which hold them exactly.
struct Tally {
  // Over closed trades.
  double net = 0;
  double trades = 0;
  double wins = 0;
  double gains = 0;
  double losses = 0;  ///< Positive.
  double ambiguous = 0;
  double held_closes = 0;  ///< The open trade's too.

  // Over closes.
  double equity = 1;  ///< At the last.
  double trough = 1;  ///< The least equity over its peak so far.

  // Over daily returns: their first four powers, and the squares of the negative ones.
  double daily[4] = {};
  double downside = 0;
};

/// Which parts of a Tally some metrics read, beyond `net`, `trades` and `ambiguous`.
struct Needs {
  bool wins = false;    ///< wins, gains, losses and held_closes
  bool equity = false;  ///< equity and trough. Implied by `daily`.
  bool daily = false;   ///< daily and downside
};
Needs needs_of(std::span<const Metric> metrics);

/// The calendar of a range.
struct Basis {
  double bars = 0;
  double days = 0;
  double days_a_year = 0;  ///< 0 where nothing is annualised.
};
Basis basis_of(const data::Days& days, Range range, double periods_per_year);
/// One for each of the job's ranges. Looks at dates only if a metric needs them.
std::vector<Basis> bases_of(const Job& job, const Market& market);

void score(const Tally& tally, const Basis& basis, std::span<const Metric> metrics, std::span<double> scores);

}  // namespace hullspeed
