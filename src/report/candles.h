// Merges a chart's bars into as many candles as there is room for.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "report/price_chart.h"

namespace hullspeed::report {

/// Some of the account's bars, on the chart of one symbol.
struct SymbolSpan {
  std::size_t symbol = 0;
  Range bars;
};

/// A row for each candle, of each symbol in turn. A line or a level has its last value within the candle.
struct MergedCandles {
  std::vector<std::size_t> firsts;    ///< The row at which each symbol begins.
  std::vector<double> bar, last_bar;  ///< As the account numbers them.
  std::vector<double> open, high, low, close, stop, target;
  std::vector<std::vector<double>> lines;  ///< One for each of PriceChart::lines.

  static constexpr auto named_columns =
      std::to_array<std::pair<const char*, std::vector<double> MergedCandles::*>>(
          {{"bar", &MergedCandles::bar},
           {"last_bar", &MergedCandles::last_bar},
           {"open", &MergedCandles::open},
           {"high", &MergedCandles::high},
           {"low", &MergedCandles::low},
           {"close", &MergedCandles::close},
           {"stop", &MergedCandles::stop},
           {"target", &MergedCandles::target}});
};

/// About `most` candles over `shown`, or one for each bar if that takes no more. Otherwise up to two thirds
/// of them go to the surroundings of `trades`, the first ones first.
MergedCandles merge_candles(const PriceChart& chart, std::span<const SymbolSpan> shown,
                            std::span<const SymbolSpan> trades, std::size_t most);

}  // namespace hullspeed::report
