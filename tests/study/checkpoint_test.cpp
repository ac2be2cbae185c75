#include <functional>
#include <numeric>

#include "study/sweep/batch_sizer.h"
#include "support/files.h"

namespace hullspeed::test {
namespace {

/// The seconds of each batch of a sweep on two threads, given the seconds of a batch of any size and place.
std::vector<double> batch_times(std::uint64_t combinations,
                                const std::function<double(double size, double first)>& cost) {
  study::BatchSizer sizer(2, 65536);
  std::vector<double> times;
  for (std::uint64_t done = 0; done < combinations;) {
    const std::uint64_t size = std::min(sizer.size(), combinations - done);
    sizer.record(size, times.emplace_back(cost(static_cast<double>(size), static_cast<double>(done))));
    done += size;
  }
  return times;
}

TEST(BatchSizer, CostlyCombinationsAreSavedEveryFewSeconds) {
  const std::vector<double> times = batch_times(200, [](double size, double) { return 0.25 * size; });
  EXPECT_EQ(times.front(), 0.5);
  EXPECT_EQ(std::ranges::max(times), 4);
}

TEST(BatchSizer, CheapCombinationsSoonFillTheLargestBatch) {
  EXPECT_EQ(batch_times(10 * 65536, [](double size, double) { return 0.005 + 2e-5 * size; }).size(), 13);
  EXPECT_EQ(batch_times(10 * 65536, [](double, double) { return 0; }).size(), 13);
}

TEST(BatchSizer, ACostThatEveryBatchPaysDoesNotKeepThemSmall) {
  const std::vector<double> times = batch_times(100'000, [](double size, double) { return 5 + 0.01 * size; });
  EXPECT_LT(std::accumulate(times.begin(), times.end(), 0.0), 1.4 * 1005);
  EXPECT_LE(std::ranges::max(times), 21);
}

TEST(BatchSizer, BatchesShrinkWhenCombinationsGrowCostly) {
  const std::vector<double> times =
      batch_times(5000, [](double size, double first) { return size * (first < 1000 ? 0.01 : 0.1); });
  EXPECT_EQ(std::ranges::count_if(times, [](double seconds) { return seconds > 4.01; }), 1);
}

/// Is interrupted during the batch that would take it past ten combinations.
class InterruptedEngine : public Engine {
 public:
  std::string describe() const override { return engine_->describe(); }
  Outcome run(const Job& job) override {
    combinations_ += job.combinations.count;
    if (combinations_ > 10) throw Cancelled();
    return engine_->run(job);
  }

 private:
  std::unique_ptr<Engine> engine_ = make_engine({.engine = "cpu"});
  std::size_t combinations_ = 0;
};

TEST(Checkpoint, TheFirstBatchIsOneCombinationForEachThreadWhateverRequireLeavesOut) {
  const Bars bars = hourly_bars();
  for (const std::string require : {"", "require n > 900\n"}) {
    const Strategy strategy =
        Strategy::parse("param n = 1..1000\nlong = close > sma(close, 1 + n)\n" + require);
    const Scratch folder;
    SweepOptions options;
    options.checkpoint = folder.path / "saved.db";
    options.engine = {.engine = "cpu", .threads = 3};
    SweepOptions interrupted = options;
    interrupted.engine.factory = [] { return std::make_unique<InterruptedEngine>(); };
    EXPECT_THROW(sweep(strategy, bars, interrupted), Cancelled);

    const SweepResult resumed = sweep(strategy, bars, options);
    EXPECT_EQ(resumed.resumed, 3);
    EXPECT_EQ(written_as(resumed.rows), written_as(sweep(strategy, bars).rows));
  }
}

}  // namespace
}  // namespace hullspeed::test
