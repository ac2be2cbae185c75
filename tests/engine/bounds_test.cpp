// A fast path is exact only if its bounds hold. Engines can agree for a long time on a wrong bound, since few
// bars come near it, so these tests compare each bounded series with its own bound on every bar.
#include <gtest/gtest.h>

#include <cmath>

#include "engine/cpu/series_compiler.h"
#include "engine/gpu/runner.h"
#include "engine/gpu/schedule/bounds.h"
#include "support/engines.h"
#include "support/random_cases.h"

namespace hullspeed::test {
namespace {

struct BoundCheck {
  std::size_t bars = 0;  ///< That had a finite bound.
  std::size_t inexact = 0;
  std::string fault;
};

/// Checks one tile of a series of the CPU engine.
void check_tile(const cpu::Tile& tile, const cpu::Linear& linear, const Value* expected, BoundCheck& check) {
  const cpu::Bounds bounds = linear.bounds();
  if (!(bounds.error < infinity)) return;
  for (std::size_t bar = 0; bar < static_cast<std::size_t>(tile.count); ++bar) {
    const Value right = expected[tile.start + bar];
    const double found =
        bounds.centre + linear.at(tile, bar % tile.stripe * tile.kernels.lanes + bar / tile.stripe);
    if (!right.defined() || (bounds.has_unknown && std::isnan(found))) continue;
    ++check.bars;
    check.inexact += found != right.value;
    const char* broken =
        !(std::abs(found - right.value) <= bounds.error)            ? "error"
        : !(std::abs(right.value - bounds.centre) <= bounds.radius) ? "radius"
        // A size is itself rounded, for which Bounds::margin() leaves a hundredth.
        : !(std::max(right.size, std::abs(right.value)) <= 1.001 * bounds.size + bounds.error) ? "size"
                                                                                               : nullptr;
    if (broken) check.fault = std::string(broken) + " on bar " + std::to_string(tile.start + bar);
  }
}

void check_cpu(const plan::Plan& plan, const std::string& target, BoundCheck& check) {
  const std::vector<cpu::Traits> traits = cpu::traits_of(plan);
  std::vector<plan::NodeId> ids;
  for (plan::NodeId id = 0; id < std::ssize(traits); ++id) {
    if (traits[id].bounded()) ids.push_back(id);
  }
  const auto expected = whole_series(plan, ids);
  cpu::StepList steps(cpu::kernels_for(target), plan.frames.front().count);
  cpu::SeriesCompiler compiler(plan, steps, nullptr);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const cpu::Linear& linear = compiler.bounded.linear(ids[i]);
    compiler.bounded.use(linear);
    steps.add({}, [&, i](cpu::Tile& tile) { check_tile(tile, linear, expected[i].data(), check); });
  }
  compiler.lay_out();
  steps.run(nullptr, 0);
}

/// Calls `check_plan(plan, seed, check)` on random strategies, and on one whose values far exceed their
/// sizes.
template <class F>
void check_plans(std::size_t count, F check_plan) {
  BoundCheck check;
  for (const std::uint64_t seed : seeds(count)) {
    auto [sweep, description] = random_case(seed % 2 == 0 ? Family::linear : Family::general, seed);
    if (seed % 8 == 7) {
      sweep = Sweep(R"(
param n = [5, 40, 129, 300]
rare = stdev(if(bar_number == 50 or bar_number == 2050 + n, extra, 0), n)
long = sma(rare, 7) * sqrt(wma(rare, 3) + rare) > stdev(stdev(rare, n), 9) / sma(close, 3) - 3 * rare[2]
short = zscore(close + n, n) > sqrt(rare) * stdev(close + n, 9)
fill = close)",
                    sweep.bars);
    }
    const plan::Planner planner(sweep.strategy, sweep.bars);
    check_plan(planner.plan(sweep.combinations, 0, std::min<std::size_t>(sweep.combinations.count, 4)), seed,
               check);
    ASSERT_EQ(check.fault, "") << description;
  }
  EXPECT_GT(check.inexact, 0);
  EXPECT_GT(check.bars, 1000);
}

TEST(Bounds, EachSeriesOfTheCpuStaysWithinItsOwn) {
  const std::vector<std::string> targets = simd_targets();
  check_plans(160, [&](const plan::Plan& plan, std::uint64_t seed, BoundCheck& check) {
    check_cpu(plan, targets[seed / 8 % targets.size()], check);
  });
}

TEST(Bounds, EachSeriesOfTheGpuStaysWithinItsOwn) {
  const TestedEngine tested = gpu_engine("fp64");
  if (tested.options.device == "none" || lacks_precision(tested)) GTEST_SKIP() << "no device with fp64";
  static gpu::Runner& runner = *gpu::open_runner(tested.options).release();
  check_plans(40, [](const plan::Plan& plan, std::uint64_t, BoundCheck& check) {
    const std::vector<double> errors = gpu::fp64_errors(plan, {});
    std::vector<plan::NodeId> ids;
    for (plan::NodeId id = 0; id < std::ssize(errors); ++id) {
      if (plan.nodes[id].frame == 0 && !plan.nodes[id].condition) ids.push_back(id);
    }
    const gpu::Schedule work = gpu::schedule(plan, ids, errors, gpu::Precision::fp64);
    gpu::Runner::Lock device(runner, nullptr);
    device.run(work);
    // After any doubt the engine computes the plan again, and claims no bound for this attempt.
    if (std::ranges::max(device.read<std::uint32_t>(work.doubts, plan.nodes.size())) > 0) return;
    const auto expected = whole_series(plan, ids);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const auto found = device.read_operand(work.operand(ids[i]), static_cast<int>(expected[i].size()));
      for (std::size_t bar = 0; bar < found.size(); ++bar) {
        const Value right = expected[i][bar];
        check.bars += right.defined() && errors[ids[i]] > 0;
        check.inexact += right.defined() && found[bar].value != right.value;
        if (right.defined() ? std::abs(found[bar].value - right.value) <= errors[ids[i]] * right.size
                            : !found[bar].defined())
          continue;
        check.fault = "node " + std::to_string(ids[i]) + " on bar " + std::to_string(bar);
      }
    }
  });
}

}  // namespace
}  // namespace hullspeed::test
