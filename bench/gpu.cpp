// The CPU engine against the GPU engine, warm, with planning and transfers included. Writes CSV.
// Usage: bench_gpu [DEVICE [MOST_COMBINATIONS [BARS]]]
#include "engine/gpu/gpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "base/value.h"
#include "engine/agreement.h"
#include "hullspeed/data.h"

namespace {

using namespace hullspeed;

struct Timing {
  Outcome outcome;
  double seconds = infinity;
};

/// The best of three runs, after one that warms the engine up.
Timing timed(Engine& engine, const Job& job) {
  Timing timing{engine.run(job)};
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    timing.outcome = engine.run(job);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    timing.seconds = std::min(timing.seconds, took.count());
  }
  return timing;
}

/// The first engine is the CPU's, which sets the gate. A failed gate means no benchmark.
void race(const std::vector<std::unique_ptr<Engine>>& engines, const char* name, const Strategy& strategy,
          const Bars& bars) {
  const Combinations all = strategy.combinations(0, strategy.grid_size());
  const Job job{bars, strategy, all, {{0, bars.count}}, {Metric::pnl_pct, Metric::trades}};
  Outcome expected;
  for (const auto& engine : engines) {
    const auto [outcome, seconds] = timed(*engine, job);
    if (engine == engines.front()) expected = outcome;
    if (!outcomes_agree(job, expected, outcome)) {
      throw Error(fmt::format("{} disagrees with the CPU engine on {}", engine->describe(), name));
    }
    fmt::print("{},{},{},\"{}\",{:.6g},{},{}\n", name, all.count, bars.count, engine->describe(), seconds,
               outcome.compared_bars, outcome.doubtful_bars);
    std::fflush(stdout);
  }
}

void run(const std::vector<std::string>& arguments) {
  const auto argument = [&](std::size_t index, const char* otherwise) {
    return index < arguments.size() ? arguments[index] : otherwise;
  };
  const gpu::DeviceInfo device = gpu::choose_device(gpu::find_devices(), argument(0, ""));
  const double most_combinations = std::stod(argument(1, "1e6"));
  Bars bars = read_bars({HULLSPEED_ROOT "/tests/data/paper-gbm.csv.gz"});
  bars.count = std::min<std::size_t>(bars.count, std::stoull(argument(2, "150000")));
  if (!bars.times.empty()) bars.times = bars.times.first(bars.count);
  for (Column& column : bars.columns) column.values = column.values.first(bars.count);

  std::vector<std::unique_ptr<Engine>> engines;
  engines.push_back(make_engine({.engine = "cpu"}));
  if (device.fp64)
    engines.push_back(make_engine({.engine = "gpu", .device = device.id, .precision = "fp64"}));
  engines.push_back(make_engine({.engine = "gpu", .device = device.id, .precision = "fp32"}));

  fmt::print("strategy,combinations,bars,engine,seconds,compared_bars,doubtful_bars\n");
  race(engines, "hull_cross", Strategy::load(HULLSPEED_ROOT "/examples/hull_cross.strategy"), bars);
  Strategy wide = Strategy::load(HULLSPEED_ROOT "/examples/sma_wide.strategy");
  for (const auto& [fast, slow] : {std::pair{8, 10}, {25, 40}, {100, 100}, {250, 400}, {1000, 1000}}) {
    if (fast * slow > most_combinations) break;
    wide.set("fast", fmt::format("5..{}", 4 + fast));
    wide.set("slow", fmt::format("{}..{}", 10 + fast, 9 + fast + slow));
    race(engines, "sma_wide", wide, bars);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  run({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_gpu: %s\n", error.what());
  return 1;
}
