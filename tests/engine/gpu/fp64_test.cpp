// What only the fp64 mode does: bounds and their doubts, stretches and guesses, and batches.
#include <cmath>
#include <future>
#include <thread>

#include "engine/gpu/gpu.h"
#include "engine/gpu/on_device.h"
#include "hullspeed/sweep.h"

namespace hullspeed::test {
namespace {

class Fp64 : public testing::Test {
  void SetUp() override {
    if (lacks_precision(gpu_engine("fp64"))) GTEST_SKIP() << "the device has no fp64";
  }
};

Engine& fp64() { return gpu_engine("fp64").engine(); }

constexpr const char* cross_with_stops = R"(
param fast = [3, 8, 40]
param slow = [50, 200]
param stop_loss = [0.5%, 40%]
long = sma(close, fast) > wma(close, slow)
short = sma(close, fast) < wma(close, slow)
commission = 0.02%
)";

TEST_F(Fp64, SettlesTiesAndFlatStretchesWithoutDoubt) {
  std::vector<double> close;
  for (const Bars bars = ticked_bars(3000); const double price : bars.values("close")) close.push_back(price);
  std::fill(close.begin() + 1000, close.begin() + 2000, 100.1);
  const Sweep sweep("param n = 4..12\nlong = hma(close, n) > sma(close, 3)\nfill = close",
                    bars_of({{"close", close}}));
  const Outcome outcome = expect_as_reference(fp64(), sweep);
  EXPECT_EQ(outcome.compared_bars, 9 * 3000);
  EXPECT_EQ(outcome.doubtful_bars, 0);
}

TEST_F(Fp64, SettlesGapsAtTheEdgeOfTheTolerance) {
  std::vector<double> x, edge;
  for (int bar = 0; bar < 2000; ++bar) x.push_back(1 + std::sin(bar) / 3);
  const auto average = values_of("wma(x, 9)", bars_of({{"x", x}}));
  for (int bar = 0; bar < 2000; ++bar) edge.push_back(average[bar] * (1 + 2e-14 + (bar % 9 - 4) * 1e-16));
  const Sweep sweep("long = edge > wma(x, 9)\nfill = close", bars_of({{"x", x}, {"edge", edge}}));
  const Outcome outcome = expect_as_reference(fp64(), sweep);
  EXPECT_GT(sweep.score(outcome, Metric::trades), 100);
  EXPECT_EQ(outcome.doubtful_bars, 2000 - 8);
}

TEST_F(Fp64, TurnsToExactArithmeticNearOverflowAndUnderflow) {
  for (const double scale : {1e-322, 1e-300, 1e300, 8e306}) {
    std::vector<double> x(700);
    for (int bar = 0; bar < 700; ++bar) x[bar] = scale * (2 + std::sin(bar / 7.0));
    const Sweep sweep(
        "param n = [5, 11, 150]\nlong = defined(sum(x, n))\nshort = wma(x, 4) / 2 > sma(x, n) / 2\nfill = "
        "close",
        bars_of({{"x", x}}));
    expect_as_reference(fp64(), sweep);
  }
}

TEST_F(Fp64, GivesTheSameBytesWithAndWithoutGuesses) {
  Sweep few(cross_with_stops, ticked_bars(3500));
  few.ranges = {{0, 3500}, {700, 2749}};
  const Outcome guessed = expect_as_reference(fp64(), few);

  Sweep many = few;  // Too many traders to guess for.
  many.ranges.resize(700, {5, 6});
  many.keep_trades = false;
  const Outcome plain = fp64().run(many.job());
  for (std::size_t combination = 0; combination < few.combinations.count; ++combination) {
    for (std::size_t range = 0; range < 2; ++range) {
      EXPECT_EQ(
          byte_difference(few.metrics, guessed.scores(combination, range), plain.scores(combination, range)),
          "");
    }
  }
}

TEST_F(Fp64, CarriesTradesAndDaysAcrossManyStretches) {
  const Bars seconds = synth({.count = 9000, .bar_length = minute / 2});  // A day is 2,880 bars.
  expect_as_reference(fp64(),
                      Sweep("param max_bars = [1023, 1024, 2500, 8000]\nenter_long = close > 0", seconds));
  expect_as_reference(fp64(), Sweep("param trailing_stop = [1%, 4%]\nlong = sum(1, 3000) > 0", seconds));
}

TEST_F(Fp64, FollowsEquityIntoRuinUnderflowAndOverflow) {
  expect_as_reference(fp64(), Sweep(R"(
param fee = [-60%, 0, 30%, 60%]
param size = [1, 400]
long = close > close[1]
short = not long
)",
                                    ticked_bars(6000)));
}

TEST_F(Fp64, CarriesTradersFromOneLaunchToTheNext) {
  // The larger size is ruined late, and so starts again.
  expect_as_reference(
      fp64(), Sweep("param size = [1, 3]\nlong = close > close[300]\nshort = not long\ntrailing_stop = 9%",
                    synth({.count = 300'000, .volatility = 0.002})));
}

TEST_F(Fp64, IsGivenSeveralBatchesToPlanAtOnce) {
  const Strategy strategy = Strategy::parse("param fee = 0..1% count 140000\nlong = close > close[1]");
  const Bars bars = ticked_bars(8);
  SweepOptions options;
  options.metrics = {Metric::trades};
  options.engine = gpu_engine("fp64").options;
  options.engine.threads = 2;
  std::size_t jobs = 0;
  const ResultTable rows = sweep(strategy, bars, options, [&](const ResultTable&) { ++jobs; }).rows;
  EXPECT_EQ(jobs, 1);
  options.engine = {.engine = "cpu"};
  EXPECT_TRUE(std::ranges::equal(rows["trades"], sweep(strategy, bars, options).rows["trades"]));
}

TEST_F(Fp64, CutsBatchesToFitTheMemory) {
  const Sweep sweep(cross_with_stops, ticked_bars(3500));
  const Outcome whole = fp64().run(sweep.job());
  const Outcome cut = expect_as_reference(*gpu::make_engine(gpu_engine("fp64").options, 1'000'000), sweep);
  EXPECT_GT(cut.compared_bars, whole.compared_bars);  // Combinations that shared a signal no longer do.
  EXPECT_EQ(byte_difference(sweep.metrics, whole.values, cut.values), "");

  const auto cramped = gpu::make_engine(gpu_engine("fp64").options, 100'000);
  EXPECT_THAT([&] { cramped->run(sweep.job()); }, throws_error_saying("which can give 0.1 MB"));
}

TEST_F(Fp64, CountsItsWorkAndCanBeCancelled) {
  const Sweep sweep(cross_with_stops, ticked_bars(500));
  Monitor monitor;
  Job job = sweep.job();
  job.monitor = &monitor;
  fp64().run(job);
  EXPECT_EQ(monitor.done, 12 * 500);

  // Exact windows this long would take PoCL many minutes.
  const Sweep endless("param n = 100000..100200\nlong = stdev(close, n) > 1", ticked_bars(200'000));
  Job long_job = endless.job();
  long_job.monitor = &monitor;
  const auto interrupter = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    monitor.cancelled = true;
  });
  EXPECT_THROW(fp64().run(long_job), Cancelled);
  interrupter.wait();
  expect_as_reference(fp64(), sweep);
}

}  // namespace
}  // namespace hullspeed::test
