#include "report/candles.h"

#include <algorithm>
#include <cmath>

#include "trading/market.h"

namespace hullspeed::report {
namespace {

constexpr std::size_t bars_around_trade = 30, most_candles_of_trade = 200;

/// For each place of the chart, whether a candle begins there.
std::vector<bool> candle_starts(const PriceChart& chart, std::span<const SymbolSpan> shown,
                                std::span<const SymbolSpan> trades, std::size_t most) {
  std::vector<bool> starts(chart.levels.size());
  std::size_t count = 0;
  const auto cut = [&](std::size_t symbol, Range bars, std::size_t width) {
    for (std::size_t bar = bars.begin; bar < bars.end; bar += width) {
      count += starts[chart.place_of(symbol, bar)] ? 0 : 1;
      starts[chart.place_of(symbol, bar)] = true;
    }
  };
  std::size_t all = 0;
  for (const auto& [symbol, bars] : shown) {
    const Range own = chart.bars_within(symbol, bars);
    all += own.end - own.begin;
  }
  if (all > most) {
    for (const auto& [symbol, bars] : trades) {
      if (3 * count >= 2 * most) break;
      const Range whole = chart.bars_within(symbol, chart.range), held = chart.bars_within(symbol, bars);
      const Range around{std::max(held.begin, whole.begin + bars_around_trade) - bars_around_trade,
                         std::min(held.end + bars_around_trade + 1, whole.end)};
      cut(symbol, around, (around.end - around.begin) / most_candles_of_trade + 1);
    }
  }
  const std::size_t candles_left = std::max(most - std::min(count, most), most / 3 + 1);
  for (const auto& [symbol, bars] : shown)
    cut(symbol, chart.bars_within(symbol, bars), (all + candles_left - 1) / candles_left);
  return starts;
}

}  // namespace

MergedCandles merge_candles(const PriceChart& chart, std::span<const SymbolSpan> shown,
                            std::span<const SymbolSpan> trades, std::size_t most) {
  const std::vector<bool> starts = candle_starts(chart, shown, trades, most);
  MergedCandles made{.lines = std::vector<std::vector<double>>(chart.lines.size())};
  for (const auto& [symbol, bars] : shown) {
    made.firsts.push_back(made.bar.size());
    const Market market(chart.symbol(symbol));
    const Range own = chart.bars_within(symbol, bars);
    for (std::size_t bar = own.begin; bar < own.end; ++bar) {
      const std::size_t place = chart.place_of(symbol, bar);
      const auto number = static_cast<double>(chart.account_bar(symbol, bar));
      const auto merge = [&](std::vector<double>& column, double value, auto joined) {
        if (starts[place]) return column.push_back(value);
        column.back() = joined(column.back(), value);
      };
      const auto first = [](double earlier, double) { return earlier; };
      const auto last = [](double earlier, double later) { return std::isnan(later) ? earlier : later; };
      const Candle candle = market.candle(bar);
      merge(made.bar, number, first);
      merge(made.last_bar, number, last);
      merge(made.open, candle.open, first);
      merge(made.high, candle.high, std::ranges::max);
      merge(made.low, candle.low, std::ranges::min);
      merge(made.close, candle.close, last);
      merge(made.stop, chart.levels[place].stop, last);
      merge(made.target, chart.levels[place].target, last);
      for (std::size_t i = 0; i < chart.lines.size(); ++i)
        merge(made.lines[i], chart.lines[i].values[place], last);
    }
  }
  return made;
}

}  // namespace hullspeed::report
