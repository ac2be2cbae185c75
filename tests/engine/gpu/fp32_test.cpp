// The bits that the fp32 kernels are sure of, against the reference's series.
#include <cmath>

#include "engine/gpu/fp32_comparisons.h"
#include "engine/gpu/on_device.h"
#include "engine/reference/series.h"

namespace hullspeed::test {
namespace {

struct Sureness {
  std::size_t comparisons = 0;
  std::size_t wrong = 0;
  std::size_t unsure = 0;  ///< Of the bars that are no tie.
};

Sureness sureness(const Sweep& sweep, gpu::Runner& runner) {
  const plan::Planner planner(sweep.strategy, sweep.bars);
  const plan::Plan plan = planner.plan(sweep.combinations, 0, sweep.combinations.count);
  Sureness result;
  for (const cpu::ProvenComparison& bits : gpu::prove_comparisons(plan, runner, nullptr)) {
    ++result.comparisons;
    const auto operands = whole_series(plan, std::array{plan.nodes[bits.node].a, plan.nodes[bits.node].b});
    const Value *a = operands[0].data(), *b = operands[1].data();
    for (std::size_t bar = 0; bar < sweep.bars.count; ++bar) {
      const bool above = (bits.above[bar / 64] >> bar % 64 & 1) != 0;
      const bool below = (bits.below[bar / 64] >> bar % 64 & 1) != 0;
      const bool truly_above = exceeds(a[bar], b[bar]), truly_below = exceeds(b[bar], a[bar]);
      result.wrong += (above && !truly_above) || (below && !truly_below);
      result.unsure += (truly_above || truly_below) && !above && !below;
    }
  }
  return result;
}

Sureness sureness(const Sweep& sweep) {
  static gpu::Runner& runner = *gpu::open_runner(gpu_engine("fp32").options).release();
  return sureness(sweep, runner);
}

TEST(Fp32, IsSureOfEveryBarThatIsNoTie) {
  const Sureness result = sureness(Sweep(R"(
param fast = [1, 2, 5, 31, 33]
param slow = [20, 127, 128, 700]
long = hma(close, fast + 3) > sma(close, slow) or wma(hl2, fast) > highest(close, slow)[1]
short = sma(close, fast) < timeframe("1h", sma(close, slow))
)",
                                         ticked_bars(3000)));
  EXPECT_EQ(result.comparisons, 60);
  EXPECT_EQ(result.wrong, 0);
  EXPECT_EQ(result.unsure, 0);
}

TEST(Fp32, ReadsBackOnlyWhereTheAnswersChange) {
  const auto runner = gpu::open_runner(gpu_engine("fp32").options);
  const Sweep sweep("param n = [100, 200]\nlong = sma(close, 50) > sma(close, n)", synth({.count = 20'000}));
  const Sureness result = sureness(sweep, *runner);
  EXPECT_EQ(result.wrong + result.unsure, 0);
  const std::size_t two_bits_a_bar = result.comparisons * sweep.bars.count / 4;
  EXPECT_LT(runner->bytes_read(), two_bits_a_bar / 5);
}

TEST(Fp32, TellsApartPricesThatOneFloatCannot) {
  const Bars bars = bars_of({{"close", {200000.01, 200000.02, 200000.01, 200000.01, 200000.011}}});
  const Sureness result = sureness(Sweep("long = close > sma(close, 2)\nfill = close", bars));
  EXPECT_EQ(result.comparisons, 1);
  EXPECT_EQ(result.wrong + result.unsure, 0);
}

TEST(Fp32, IsNeverWrongOnNearTiesAtAnyScale) {
  for (const double scale : {1e-300, 1e-40, 3e-17, 1e-8, 1.0, 3e16, 1e38, 1e300}) {
    std::vector<double> x(1500);
    for (int bar = 0; bar < 1500; ++bar)
      x[bar] = scale * (1.1 + std::sin(bar * bar) * std::pow(10, -(bar / 90)));
    const Sureness result =
        sureness(Sweep("param n = [2, 7, 40, 150]\nlong = wma(x, n) > 3 * sma(x, 3) - 2 * x\nfill = close",
                       bars_of({{"x", x}})));
    EXPECT_EQ(result.comparisons, 4);
    EXPECT_EQ(result.wrong, 0) << scale;
  }
}

TEST(Fp32, CutsBatchesToFitTheMemory) {
  const Sweep sweep("param n = 2..40\nlong = sma(close, n) > close", ticked_bars(3000));
  const Sureness result = sureness(sweep, *gpu::open_runner(gpu_engine("fp32").options, 500'000));
  EXPECT_EQ(result.comparisons, 39);
  EXPECT_EQ(result.wrong + result.unsure, 0);
}

}  // namespace
}  // namespace hullspeed::test
