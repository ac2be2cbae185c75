// Doubtful bars are slow, so ordinary strategies must leave the CPU engine few of them.
#include <gtest/gtest.h>

#include "hullspeed/data.h"
#include "support/agreement.h"
#include "support/engines.h"
#include "support/fixtures.h"

namespace hullspeed::test {
namespace {

/// Of the comparisons that had a bound, on prices that often stand still for a few bars.
double doubtful_share(std::string_view strategy) {
  const Sweep sweep(strategy, synth({.count = 9000, .start_price = 4, .volatility = 0.0002, .tick = 0.001}));
  const Outcome outcome = make_engine({.engine = "cpu", .threads = 1})->run(sweep.job());
  EXPECT_EQ(difference(sweep, reference_engine().run(sweep.job()), outcome), "");
  EXPECT_GT(outcome.compared_bars, 0);
  return static_cast<double>(outcome.doubtful_bars) / static_cast<double>(outcome.compared_bars);
}

TEST(Doubts, ASeriesComparedWithItselfLeavesNone) {
  EXPECT_EQ(doubtful_share("param n = [5, 30]\nlong = sma(close, n) >= sma(close, n)"), 0);
}

TEST(Doubts, FlatBarsDoNotSpoilAWindowOverADeviation) {
  EXPECT_LT(doubtful_share("long = stdev(close, 4) > sma(stdev(close, 4), 100)"), 0.01);
}

TEST(Doubts, UndefinedQuotientsDoNotSpoilAWindowOverThem) {
  EXPECT_LT(doubtful_share("long = sma((close - sma(close, 5)) / stdev(close, 5), 20) > 0.1"), 0.01);
}

}  // namespace
}  // namespace hullspeed::test
