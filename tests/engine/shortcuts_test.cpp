// Grids that are shaped to take the CPU engine's rarer paths, which random strategies seldom reach.
#include <gtest/gtest.h>

#include <cmath>

#include "engine/cpu/cpu.h"
#include "engine/cpu/simd/kernels.h"
#include "hullspeed/data.h"
#include "support/agreement.h"
#include "support/engines.h"
#include "support/fixtures.h"

namespace hullspeed::test {
namespace {

using enum cpu::Shortcut;

/// Several tiles of prices on a tick grid, with a long flat stretch. `extra` is the close with a few gaps.
Bars awkward_bars(double scale = 1, std::size_t count = 9000) {
  const Bars ticked = synth({.count = count, .start_price = 4, .volatility = 0.001, .tick = 0.001});
  std::vector<double> close;
  for (const double price : ticked.values("close")) close.push_back(scale * price);
  std::fill(close.begin() + 2900, close.begin() + 4200, close[2900]);
  std::vector<double> extra = close;
  for (const std::size_t gap : {70, 2047, 2048, 5000, 6143}) extra[gap] = NAN;
  return bars_of({{"close", close}, {"extra", extra}}, times_of(count, 10 * minute));
}

/// On one thread, so that the grid is one chunk. Returns the reference's outcome.
Outcome expect_taken(cpu::Shortcut shortcut, const Sweep& sweep) {
  Outcome expected = reference_engine().run(sweep.job());
  for (const std::string& target : simd_targets()) {
    cpu::ShortcutCounts taken;
    const Outcome outcome =
        cpu::make_engine({.threads = 1, .simd = target, .shortcuts = &taken})->run(sweep.job());
    EXPECT_EQ(difference(sweep, expected, outcome), "") << target;
    const bool needs_codes = shortcut == quantized_comparison || shortcut == late_equal_codes;
    const bool can_take = needs_codes ? cpu::kernels_for(target).quantize != nullptr
                                      : shortcut != filter_chain || target.starts_with("AVX");
    EXPECT_EQ(taken[shortcut] > 0, can_take) << target;
  }
  double most_trades = 0;
  for (std::size_t i = 0; i < sweep.combinations.count; ++i) {
    most_trades = std::max(most_trades, sweep.score(expected, Metric::trades, i));
  }
  EXPECT_GT(most_trades, 5);
  return expected;
}

void expect_taken(cpu::Shortcut shortcut, const std::string& strategy) {
  SCOPED_TRACE(strategy);
  for (const double scale : {1.0, 1e-9}) {
    expect_taken(shortcut, Sweep(strategy + "\nfill = close", awkward_bars(scale)));
  }
}

TEST(Shortcuts, ASharedOuterWindowGoesFirst) {
  const std::string grid = "param n = [2, 5, 6, 40]\n";
  expect_taken(outer_window_first,
               grid + "long = wma(2 * wma(close, n) - wma(close, 2 * n), 4) > close\nshort = not long");
  expect_taken(outer_window_first, grid + "long = sma(sma(extra, n) - sma(extra, n)[3], 7) >= 0");
  expect_taken(outer_window_first, grid + "long = sum(wma(close, n) / 2 - 2e-9, 5) > 2.5 * close - 1e-8");
  expect_taken(outer_window_first, grid + "long = wma(sma(extra, n) + 1e-12, 9) < sma(sma(close, n), 30)");
  expect_taken(outer_window_first,
               grid + "long = wma(wma(wma(close, n), 3), 8) > sma(wma(close, n) - sma(close, 3), 8) + close");
  expect_taken(outer_window_first,
               grid + "param k = [3, 5]\nx = sma(sma(close, n), k)\nlong = x > sma(x, 9)");
  expect_taken(outer_window_first,
               grid + "param k = [3, 5]\nlong = close > wma(sma(wma(wma(extra, n), k), 4), 6)");
  // Too many taps for one pass, so the operand is no longer taps on the close's sums.
  expect_taken(sum_stored, grid + R"(
def pair(k) = wma(close, k) - wma(close, k)[k + 5]
long = wma(pair(n) + pair(n + 2) + pair(n + 7) + pair(n + 11), 3) > 0)");
}

TEST(Shortcuts, ASeriesIsComparedWithItsOwnFilter) {
  // On the flat stretch the filter closes in from one side, and then from the other.
  expect_taken(
      filter_not_stored,
      "param n = 1..5\nparam sign = [1, -1]\nx = sign * close\nlong = x > ema(x, n)\nshort = x < ema(x, n)");
  expect_taken(filter_not_stored,
               "param n = 1..11\nlong = extra > ema(extra, n)\nshort = extra < ema(extra, n)");
  expect_taken(filter_not_stored, R"(
param slow = [9, 30, 2100]
param n = [2, 3, 70]
line = macd(extra, 4, slow)
enter_long = crosses_above(line, ema(line, n))
exit_long = rma(line, n) >= line)");
  expect_taken(filter_not_stored, "param n = [2, 9]\nlong = close != ema(close, n) and close > close[3]");
  // The filter's values are needed as well.
  expect_taken(filter_not_stored, R"(
param n = [3, 8, 20]
swing = abs(close / close[1] - 1)
stop_loss = ema(swing, n)
long = swing > ema(swing, n))");
}

TEST(Shortcuts, FiltersAndWhatFollowsThemRunInLanes) {
  expect_taken(filter_chain,
               "param n = 2..14\nenter_long = rsi(extra, n) < 40\nexit_long = rsi(extra, n) > 60");
  // Some start after the first tile, and the gaps start them again.
  expect_taken(filter_chain, R"(
param n = [1, 2, 3, 5, 8, 13, 2100]
param lag = [1, 3]
z = dema(extra - extra[lag], n)
enter_long = crosses_above(z, z[1]) and close > close[5]
exit_long = z < 0 or not defined(z[2]))");
  expect_taken(filter_chain, R"(
param n = 2..15
enter long when ema(extra, n) / close > 1.0002, limit = close
exit long when ema(extra, n) / close < 1 and bars_held > 2)");
}

TEST(Shortcuts, LongWindowsShareAnExactPart) {
  const std::string rules = R"(
param n = [1536, 1537, 1600, 2047]
param k = [1, 9, 30, 200]
long = sma(close, k) > slow
short = close < slow)";
  for (const char* slow : {"slow = sma(close, n)", "slow = wma(close, n)", "slow = hma(close, n)"})
    expect_taken(split_window, slow + rules);
  expect_taken(split_window, "param n = 1100..1102\nlong = extra > sma(max(extra, wma(extra, 5)), n)");
  // The sums overflow, though no value does.
  expect_taken(split_window, Sweep(R"(
param n = 1100..1102
huge = if(bar_number > 1500 and bar_number < 7000, 1e306, close)
long = sum(huge, n) < 1e300 and close > close[2]
fill = close)",
                                   awkward_bars()));
}

TEST(Shortcuts, ADeviationOfEachCombinationsOwnSeriesHasABound) {
  const std::string grid = "param a = [1, 2, 3, 9, 40]\nparam n = [4, 300]\nx = extra - extra[a]\n";
  expect_taken(bounded_deviation, grid + "long = zscore(x, n) > 1\nshort = zscore(x, n) < -1");
  expect_taken(bounded_deviation,
               grid + "long = sqrt(abs(sma(x, 3)) * stdev(x, n)) > min(wma(x, 5), stdev(x, n)[2])");
  expect_taken(bounded_deviation,
               grid + "long = stdev(x, n) > sma(stdev(x, n), 20)\nstop_loss = stdev(x, n) / close");
  expect_taken(whole_tile_in_doubt, grid + "long = zscore(if(bar_number == 1000, 1e5 * close, x), n) > 1");
}

TEST(Shortcuts, ATileOfTiesIsComputedWhole) {
  // Windows of an even length tie on every bar, but for a few around each step.
  std::vector<double> close(9000), extra(9000);
  for (std::size_t bar = 0; bar < close.size(); ++bar)
    close[bar] = extra[bar] = 1 + 0.0001 * static_cast<double>(bar % 2 + bar / 700 % 2);
  extra[2500] = extra[4096] = NAN;
  for (const std::string rule : {"sma(close, a) > sma(close, b)", "sum(extra, a) / a - sma(close, b)[3] >= 0",
                                 "wma(sma(extra, a), 7) < wma(sma(close, b), 131)",
                                 "-sma(close, a) * 2 > -2.0001 + 0 * wma(close, b)"}) {
    SCOPED_TRACE(rule);
    expect_taken(whole_tile_in_doubt,
                 Sweep("param a = [2, 3, 6, 20]\nparam b = [4, 128, 256, 390]\nfill = close\nlong = " + rule,
                       bars_of({{"close", close}, {"extra", extra}})));
  }
}

TEST(Shortcuts, ASizeThatVariesNeedsNoSearchForExits) {
  // The size is undefined at first, and not positive on the flat stretch.
  const std::string size =
      "fill = close\nparam n = [2, 30]\nsize = min(1, 1000 * stdev(close / close[1], n))\n";
  const Bars bars = awkward_bars(1, 13'000);
  expect_taken(mirrored_rule, Sweep(size + "long = close > sma(close, n)\nshort = not long", bars));
  expect_taken(entries_only,
               Sweep(size + "enter_long = close > close[n]\nenter_short = close < close[7]", bars));
}

TEST(Shortcuts, EntriesAloneReverseAPosition) {
  expect_taken(entries_only,
               "param n = [2, 30]\nenter_long = extra > extra[n]\nenter_short = close < close[7]");
}

TEST(Shortcuts, OppositeRulesAreOnePosition) {
  const std::string strategy = "param n = [3, 30]\nlong = close > sma(close, n)\nshort = not long";
  expect_taken(mirrored_rule, strategy);
  Sweep sweep(strategy + "\nfee = 0.1%\nfill = close", awkward_bars());
  sweep.metrics = {Metric::pnl_pct, Metric::trades};
  sweep.keep_trades = false;
  expect_taken(paired_reversals, sweep);
}

TEST(Shortcuts, AGridOfAveragesIsComparedInCodesButForItsDiagonalAndFlatStretches) {
  for (const cpu::Shortcut shortcut : {quantized_comparison, self_comparison, flat_stretch}) {
    expect_taken(shortcut,
                 "param a = [3, 5, 8, 20]\nparam b = [4, 8, 9, 30]\nlong = sma(close, a) > sma(close, b)");
  }
}

TEST(Shortcuts, AGridOfStopsSharesItsSearches) {
  expect_taken(shared_exits,
               "param stop_loss = [0.1%, 1%]\nparam take_profit = [0.2%, 2%]\nenter_long = close > close[5]");
}

TEST(Shortcuts, TiesAreFoundLateInALongTile) {
  expect_taken(late_equal_codes, Sweep(R"(
param fast = [2, 3, 300, 2400]
param slow = [6, 7, 320, 3000]
long = sma(close, fast) > sma(close, slow)
short = sma(close, fast) < sma(close, slow)
fill = close)",
                                       awkward_bars(1, 18'000)));
}

TEST(Shortcuts, AccountsThatShareAVectorFareDifferently) {
  Sweep sweep(R"(
param n = [1, 900]
param fee = [-60%, 0, 0.1%, 60%]
param commission = [0, 0.01%]
param size = [0.5, 40, 400]
long = close > close[n]
short = close < close[n]
fill = close)",
              awkward_bars());
  sweep.ranges = {{0, 9000}, {3071, 3073}, {100, 6144}};
  const Outcome expected = expect_taken(full_account_batch, sweep);
  std::size_t ruined = 0;
  for (std::size_t i = 0; i < sweep.combinations.count; ++i) {
    ruined += sweep.score(expected, Metric::return_pct, i) == -100;
  }
  EXPECT_GT(ruined, 0);
  EXPECT_LT(ruined, sweep.combinations.count);
}

}  // namespace
}  // namespace hullspeed::test
