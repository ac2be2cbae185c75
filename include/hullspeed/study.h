// What all studies share: the bars that are traded, the engine, and the ranking of rows.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "hullspeed/engine.h"
#include "hullspeed/table.h"

namespace hullspeed {

struct StudyOptions {
  /// Trading runs from `from` up to, but not including, `to`; series warm up on the earlier bars. bar_range()
  /// reads them.
  std::string from;
  std::string to;
  double periods_per_year = 0;  ///< 0 derives it from the dates.
  EngineOptions engine;
  Monitor* monitor = nullptr;
};

/// How Sharpe ratios over the range are annualised, as a sentence.
std::string sharpe_basis(const Bars& bars, Range range, double periods_per_year);

/// One row: the metrics of buying at the range's first close and holding, without costs.
ResultTable buy_and_hold(const Bars& bars, std::span<const Metric> metrics, const StudyOptions& options = {});

/// A row for each of the job's combinations over one of its ranges: the parameters, then the metrics.
ResultTable table_of(const Job& job, const Outcome& outcome, std::size_t range = 0);

/// The metric that ranks rows when none is named: `sharpe` if it is among them, or else the first.
Metric default_ranking(std::span<const Metric> metrics);

/// Keeps the best rows of those that it is shown. Ties go to the row shown first.
class Ranking {
 public:
  /// A `top` of 0 keeps every row.
  Ranking(Metric metric, std::size_t top) : metric_(metric), top_(top) {}

  void add(const ResultTable& rows);
  /// Best first.
  ResultTable best() const;

 private:
  Metric metric_;
  std::size_t top_;
  ResultTable kept_;
};

}  // namespace hullspeed
