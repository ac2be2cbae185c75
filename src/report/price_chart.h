// What a chart of candles shows: each symbol's bars, the strategy's own series, and its stops and targets.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hullspeed/walkforward.h"
#include "trading/record.h"

namespace hullspeed::report {

struct ChartLine {
  std::string name;
  std::vector<double> values;  ///< One for each place.
  std::size_t panel = 0;       ///< 0 is among the candles. Lines of a like size share one of those below.
};

/// A place is one bar of one symbol. The places of a portfolio have all the bars of each symbol in turn.
struct PriceChart {
  const Bars& bars;
  Range range;
  std::vector<ChartLine> lines;
  std::vector<ExitLevels> levels;  ///< One for each place.

  std::size_t symbol_count() const { return bars.portfolio ? bars.symbols().size() : 1; }
  const Bars& symbol(std::size_t number) const { return bars.portfolio ? bars.symbols()[number] : bars; }
  /// That symbol's own bars within those of the account.
  Range bars_within(std::size_t number, Range of_account) const;
  std::size_t place_of(std::size_t number, std::size_t bar) const;
  /// What trades and the account call that bar of the symbol.
  std::size_t account_bar(std::size_t number, std::size_t bar) const;
};

/// Each fold's choice draws its own test span. The spans must follow one another.
PriceChart price_chart(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                       const StudyOptions& options);
/// The same as one fold.
inline Fold as_fold(std::vector<double> combination, Range range) {
  return {.test = range, .choice = Choice{std::move(combination)}};
}

}  // namespace hullspeed::report
