// The data of the page's larger sections. Each is drawn by the scripts of its name.
#pragma once

#include "report/landscape.h"
#include "report/page/page_data.h"
#include "report/price_chart.h"

namespace hullspeed::report {

PageJson heat_section(const Landscape& landscape);

/// Curves, calendar returns, drawdowns and risk.
PageJson account_section(const Backtest& run, const Bars& bars, double periods_per_year);

/// The sums over groups of trades, and the list of the largest.
class TradesSection {
 public:
  TradesSection(const Backtest& run, const Bars& bars);

  PageJson trades() const;
  /// As many as fit in so many bytes, for the symbols of the listed trades.
  PageJson candles(const PriceChart& chart, std::size_t room) const;

 private:
  const Backtest& run_;
  const Bars& bars_;
  ResultTable listed_;  // The open trades, and then the closed ones, the largest first.
};

}  // namespace hullspeed::report
