// Grids that are shaped to take the CPU engine's rarer paths, which random strategies seldom reach.
#include <gtest/gtest.h>

#include <cmath>

#include "hullspeed/data.h"
#include "support/agreement.h"
#include "support/engines.h"
#include "support/fixtures.h"

namespace hullspeed::test {
namespace {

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
Outcome expect_as_reference(const Sweep& sweep) {
  Outcome expected = reference_engine().run(sweep.job());
  for (const std::string& target : simd_targets()) {
    const Outcome outcome = make_engine({.engine = "cpu", .threads = 1, .simd = target})->run(sweep.job());
    EXPECT_EQ(difference(sweep, expected, outcome), "") << target;
  }
  EXPECT_GT(std::ranges::max(expected.trades, {}, &std::vector<Trade>::size).size(), 5);
  return expected;
}

void expect_as_reference(const std::string& strategy) {
  SCOPED_TRACE(strategy);
  for (const double scale : {1.0, 1e-9}) {
    expect_as_reference(Sweep(strategy + "\nfill = close", awkward_bars(scale)));
  }
}

TEST(Shortcuts, ASharedOuterWindowGoesFirst) {
  const std::string grid = "param n = [2, 5, 6, 40]\n";
  expect_as_reference(grid +
                      "long = wma(2 * wma(close, n) - wma(close, 2 * n), 4) > close\nshort = not long");
  expect_as_reference(grid + "long = sma(sma(extra, n) - sma(extra, n)[3], 7) >= 0");
  expect_as_reference(grid + "long = sum(wma(close, n) / 2 - 2e-9, 5) > 2.5 * close - 1e-8");
  expect_as_reference(grid + "long = wma(sma(extra, n) + 1e-12, 9) < sma(sma(close, n), 30)");
  expect_as_reference(grid +
                      "long = wma(wma(wma(close, n), 3), 8) > sma(wma(close, n) - sma(close, 3), 8) + close");
  expect_as_reference(grid + "param k = [3, 5]\nx = sma(sma(close, n), k)\nlong = x > sma(x, 9)");
  expect_as_reference(grid + "param k = [3, 5]\nlong = close > wma(sma(wma(wma(extra, n), k), 4), 6)");
  // Too many taps for one pass, so the operand is no longer taps on the close's sums.
  expect_as_reference(grid + R"(
def pair(k) = wma(close, k) - wma(close, k)[k + 5]
long = wma(pair(n) + pair(n + 2) + pair(n + 7), 3) > 0)");
}

TEST(Shortcuts, ASeriesIsComparedWithItsOwnFilter) {
  // On the flat stretch the filter closes in from one side, and then from the other.
  expect_as_reference(
      "param n = 1..5\nparam sign = [1, -1]\nx = sign * close\nlong = x > ema(x, n)\nshort = x < ema(x, n)");
  expect_as_reference("param n = 1..11\nlong = extra > ema(extra, n)\nshort = extra < ema(extra, n)");
  expect_as_reference(R"(
param slow = [9, 30, 2100]
param n = [2, 3, 70]
line = macd(extra, 4, slow)
enter_long = crosses_above(line, ema(line, n))
exit_long = rma(line, n) >= line)");
  expect_as_reference("param n = [2, 9]\nlong = close != ema(close, n) and close > close[3]");
  // The filter's values are needed as well.
  expect_as_reference(R"(
param n = [3, 8, 20]
swing = abs(close / close[1] - 1)
stop_loss = ema(swing, n)
long = swing > ema(swing, n))");
}

TEST(Shortcuts, EntriesAloneReverseAPosition) {
  expect_as_reference("param n = [2, 30]\nenter_long = extra > extra[n]\nenter_short = close < close[7]");
}

TEST(Shortcuts, TiesAreFoundLateInALongTile) {
  expect_as_reference(Sweep(R"(
param fast = [2, 300, 1400, 1450]
param slow = [6, 320, 1490, 1500]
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
  const Outcome expected = expect_as_reference(sweep);
  std::size_t ruined = 0;
  for (std::size_t i = 0; i < sweep.combinations.count; ++i) {
    ruined += sweep.score(expected, Metric::return_pct, i) == -100;
  }
  EXPECT_GT(ruined, 0);
  EXPECT_LT(ruined, sweep.combinations.count);
}

}  // namespace
}  // namespace hullspeed::test
