// What a combination costs before any engine sees it: counting through the grid, and planning.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "hullspeed/data.h"
#include "plan/plan.h"

namespace {

template <class Work>
double best_nanoseconds(Work work) {
  double best = hullspeed::infinity;
  for (int round = 0; round < 7; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

int main() {
  using namespace hullspeed;
  const Bars bars = synth({.count = 100});
  Strategy strategy = Strategy::load(HULLSPEED_ROOT "/examples/sma_wide.strategy");
  for (const int side : {100, 1000}) {
    strategy.set("fast", fmt::format("1..{}", side));
    strategy.set("slow", fmt::format("{}..{}", side + 1, 2 * side));
    Combinations all;
    const double grid = best_nanoseconds([&] { all = strategy.combinations(0, strategy.grid_size()); });
    const double plan = best_nanoseconds([&] { plan::Planner(strategy, bars).plan(all, 0, all.count); });
    fmt::print("sma_wide, {:>7} combinations: {:.0f} ns each to list, {:.0f} ns to plan\n", all.count,
               grid / all.count, plan / all.count);
  }
}
