// An engine keeps only what the metrics asked for say that they need, so each must say enough.
#include "engine/every_engine.h"
#include "hullspeed/data.h"

namespace hullspeed::test {
namespace {

TEST_P(EveryEngine, AMetricAloneIsWhatItIsAmongAll) {
  const Bars bars = synth({.count = 600, .volatility = 0.01, .bar_length = hour});
  for (const std::string levels : {"", "stop_loss = 0.3%\ntake_profit = 0.3%"}) {
    const Sweep sweep("long = close > sma(close, 9)\nshort = not long\nfee = 0.1%\n" + levels, bars);
    const Outcome all = run(sweep);
    for (const Metric metric : all_metrics()) {
      const double expected = sweep.score(all, metric);
      EXPECT_TRUE(expected != 0 || (metric == Metric::ambiguous_trades && levels.empty())) << name_of(metric);
      EXPECT_EQ(score(sweep.strategy.text(), bars, metric), expected) << name_of(metric);
    }
  }
}

}  // namespace
}  // namespace hullspeed::test
