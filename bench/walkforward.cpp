// A walk-forward of 10,000 combinations over 12 rolling folds, against one sweep of the same bars.
// Exits with 1 if it costs more than three sweeps.
#include "hullspeed/walkforward.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "hullspeed/data.h"

namespace {

template <typename Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() try {
  using namespace hullspeed;
  constexpr double most_sweeps = 3;
  const Strategy strategy = Strategy::load(HULLSPEED_ROOT "/examples/sma_wide.strategy");
  // Two spans to train on, and then twelve to test.
  const std::size_t span = 10'715;
  const Bars bars = synth({.count = 14 * span});

  struct Case {
    const char* name;
    std::vector<Metric> metrics;
    ChoiceRule rule;
  };
  bool passed = true;
  for (const auto& [name, metrics, rule] :
       {Case{"pnl_pct, trades", {Metric::pnl_pct, Metric::trades}, {Metric::pnl_pct}},
        Case{"sharpe, trades; plateau", {Metric::sharpe, Metric::trades}, {.pick = Pick::plateau}},
        Case{"default metrics", default_metrics(), {}}}) {
    const SweepOptions sweeping{.metrics = metrics};
    const WalkForwardOptions walking{
        .train = std::to_string(2 * span), .test = std::to_string(span), .rule = rule, .metrics = metrics};
    WalkForward walk;
    double swept = 1e9;
    double walked = 1e9;
    for (int round = 0; round < 3; ++round) {
      swept = std::min(swept, seconds_for([&] { sweep(strategy, bars, sweeping); }));
      walked = std::min(walked, seconds_for([&] { walk = walkforward(strategy, bars, walking); }));
    }
    fmt::print(
        "{:<24} {} combinations, {} bars, {}: sweep {:.3f} s, {} folds {:.3f} s, {:.2f} sweeps (at most "
        "{})\n",
        name, walk.combinations, bars.count, walk.engine, swept, walk.folds.size(), walked, walked / swept,
        most_sweeps);
    passed = passed && walked <= most_sweeps * swept;
  }
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
