// Choosing a device, a precision, and with `auto` an engine.
#include "engine/gpu/automatic.h"
#include "engine/gpu/gpu.h"
#include "engine/gpu/on_device.h"
#include "engine/gpu/runner.h"

namespace hullspeed::test {
namespace {

using gpu::DeviceInfo;

DeviceInfo pocl() { return {.id = "opencl:0", .name = "PoCL", .fp64 = true}; }
DeviceInfo apple() { return {.id = "opencl:1", .name = "Apple M2", .is_gpu = true}; }

TEST(ChooseDevice, TakesTheFirstGpuUnlessOneIsNamed) {
  EXPECT_EQ(gpu::choose_device({{pocl(), apple()}}, "").id, "opencl:1");
  EXPECT_EQ(gpu::choose_device({{pocl(), apple()}}, "opencl:0").id, "opencl:0");
}

TEST(ChooseDevice, SaysWhatThereIsInstead) {
  const gpu::Inventory inventory{{pocl()}, {"No CUDA device: no driver."}};
  const auto choosing = [&](const char* id) {
    return [&inventory, id] { gpu::choose_device(inventory, id); };
  };
  EXPECT_THAT(choosing(""), throws_error_saying("No GPU was found"));
  EXPECT_THAT(choosing(""), throws_error_saying("opencl:0: PoCL (not a GPU)"));
  EXPECT_THAT(choosing("cuda:0"), throws_error_saying("There is no device 'cuda:0'"));
  EXPECT_THAT(choosing("cuda:0"), throws_error_saying("no driver"));
}

TEST(ChoosePrecision, IsFp64WhereThatIsFast) {
  const DeviceInfo consumer{.fp64 = true, .slow_fp64 = true};
  EXPECT_EQ(gpu::choose_precision(pocl(), "auto"), gpu::Precision::fp64);
  EXPECT_EQ(gpu::choose_precision(apple(), "auto"), gpu::Precision::fp32);
  EXPECT_EQ(gpu::choose_precision(consumer, "auto"), gpu::Precision::fp32);
  EXPECT_EQ(gpu::choose_precision(consumer, "fp64"), gpu::Precision::fp64);
  EXPECT_THAT([] { gpu::choose_precision(apple(), "fp64"); }, throws_error_saying("has no fp64"));
  EXPECT_THAT([] { gpu::choose_precision(apple(), "fp16"); }, throws_error_saying("no precision 'fp16'"));
}

TEST(OpenClCards, HaveFastFp64OnlyIfTheirNameSaysSo) {
  for (const char* name : {"NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-40GB", "Tesla V100S-PCIE-32GB",
                           "gfx90a:sramecc+:xnack-", "Intel(R) Data Center GPU Max 1100"})
    EXPECT_TRUE(gpu::is_known_for_fast_fp64(name)) << name;
  for (const char* name : {"NVIDIA GeForce RTX 4090", "NVIDIA RTX A1000", "NVIDIA RTX A3000", "Quadro P1000",
                           "NVIDIA L4", "gfx1100", "gfx90c", "Intel(R) UHD Graphics 630"})
    EXPECT_FALSE(gpu::is_known_for_fast_fp64(name)) << name;
}

TEST(Launches, AreShortOnACardThatMayDriveADisplay) {
  const gpu::LaunchSize consumer = gpu::launch_size({.is_gpu = true, .fp64 = true, .slow_fp64 = true});
  for (const std::uint64_t steps : {32, 8192, 320'000})
    EXPECT_LE(consumer.threads_of(steps) * steps, 1U << 29);
  EXPECT_EQ(gpu::launch_size(apple()).steps, consumer.steps);
  EXPECT_GE(gpu::launch_size({.is_gpu = true, .fp64 = true}).threads_of(600'000), 65536);
}

TEST(Auto, FindsAGpuOnlyIfThereIsARealOne) {
  const bool has_gpu = std::ranges::any_of(gpu::find_devices().devices, &DeviceInfo::is_gpu);
  EXPECT_EQ(gpu::first_gpu({}) != nullptr, has_gpu);
}

TEST(GpuEngine, RefusesWhatMustBeSteppedAndNamesIt) {
  const auto running = [](const char* text) {
    return [text] {
      gpu_engine("fp32").run(Sweep(Strategy::parse(text, "my.strategy"), ticked_bars(20)).job());
    };
  };
  EXPECT_THAT(
      running("long = bars_held < 5 else true"),
      throws_error_saying("my.strategy: the GPU engine cannot run 'bars_held'. Use --engine cpu, or auto."));
  EXPECT_THAT(running("long = close > supertrend(5, 2)"), throws_error_saying("cannot run 'state'"));
  EXPECT_THAT(running("enter long, limit = close"), throws_error_saying("cannot run orders"));
  EXPECT_THAT(running("long = true\nmarket.lot = 1"), throws_error_saying("cannot run 'market.lot'"));
}

/// The reference under another name, with a fault of the test's choosing.
struct Pretender : Engine {
  explicit Pretender(std::function<void(const Job&, Outcome&)> how) : fault(std::move(how)) {}
  std::string describe() const override { return "pretender"; }
  Outcome run(const Job& job) override {
    Outcome outcome = reference_engine().run(job);
    fault(job, outcome);
    return outcome;
  }
  std::function<void(const Job&, Outcome&)> fault;
};

class AutoRule : public testing::Test {
 protected:
  /// What the engine calls itself after a sweep that came out right.
  std::string choice(double least_work, const std::function<void(const Job&, Outcome&)>& fault) {
    const auto open = [&]() -> std::unique_ptr<Engine> {
      ++opened;
      return std::make_unique<Pretender>(fault);
    };
    const auto engine = gpu::make_automatic(reference::make_engine(1), open, least_work);
    expect_as_reference(*engine, sweep);
    Job job = sweep.job();
    job.monitor = &monitor;
    engine->run(job);
    return engine->describe();
  }
  static void no_fault(const Job&, Outcome&) {}

  Sweep sweep{"param fee = 0..0.1% count 1000\nlong = close > close[1]", ticked_bars(20)};
  Monitor monitor;
  int opened = 0;
};

TEST_F(AutoRule, LeavesTheGpuAloneForANarrowSweep) {
  EXPECT_EQ(choice(20'001, no_fault), "reference");
  sweep = sweep.only(0);
  EXPECT_EQ(choice(1, no_fault), "reference");
  EXPECT_EQ(opened, 0);
}

TEST_F(AutoRule, TakesAGpuThatAgreesOnAWideSweep) {
  EXPECT_EQ(choice(20'000, no_fault), "pretender");
  EXPECT_EQ(opened, 1);
}

TEST_F(AutoRule, CountsTheWholeStudy) {
  monitor.total = 1'000'000;
  EXPECT_EQ(choice(1'000'000, no_fault), "pretender");
}

TEST_F(AutoRule, StaysOnTheCpuForAStrategyThatMustBeStepped) {
  for (const char* line : {"exit long, stop = close - 1", "state x = x[1] else 50%\nsize = x"}) {
    sweep.strategy = Strategy::parse(std::string("param fee = 0\nlong = close > close[1]\n") + line);
    EXPECT_EQ(choice(1, no_fault), "reference") << line;
  }
  EXPECT_EQ(opened, 0);
}

TEST_F(AutoRule, RefusesAGpuThatDisagrees) {
  const std::string refusal = "reference, since pretender disagreed with it";
  EXPECT_EQ(choice(1, [](const Job&, Outcome& outcome) { outcome.trades.back().at(0).exit_bar += 1; }),
            refusal);
  EXPECT_EQ(choice(1, [](const Job&, Outcome& outcome) { outcome.values[0] += 1e-5; }), refusal);
  EXPECT_EQ(opened, 2);
}

TEST_F(AutoRule, SaysWhenTheGpuFailsLater) {
  const auto fault = [](const Job& job, Outcome&) {
    if (job.combinations.count > 10) throw Error("out of memory");
  };
  EXPECT_EQ(choice(1, fault), "reference, since the GPU failed: out of memory");
}

}  // namespace
}  // namespace hullspeed::test
