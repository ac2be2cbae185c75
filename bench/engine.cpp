// Races the CPU engine against hand-written loops, on 150,000 synthetic minute bars. Exits with 1 if their
// results differ or a target is missed. `bench_engine STRATEGY [ROUNDS [all]]` times the engine alone, for
// profiling.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>

#include "hullspeed/data.h"
#include "hullspeed/sweep.h"
#include "loops.h"

namespace hullspeed {
namespace {

using Contender = std::function<loops::Totals()>;

struct Timing {
  double seconds = INFINITY;
  loops::Totals totals;

  /// Returns the seconds of this run.
  double run(const Contender& contender) {
    const auto start = std::chrono::steady_clock::now();
    totals = contender();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    seconds = std::min(seconds, taken.count());
    return taken.count();
  }
};

/// A whole sweep, planning included.
Contender sweep_of(const Strategy& strategy, const Bars& bars, bool all_metrics, int threads = 1) {
  SweepOptions options;
  options.engine = {.engine = "cpu", .threads = threads};
  if (!all_metrics) options.metrics = {Metric::pnl_pct, Metric::trades};
  return [=] {
    const ResultTable rows = sweep(strategy, bars, options).rows;
    const auto total = [&](std::string_view name) {
      const auto values = rows[name];
      return std::accumulate(values.begin(), values.end(), 0.0);
    };
    return loops::Totals{total("pnl_pct"), total("trades"),
                         all_metrics ? total("return_pct") + total("max_drawdown_pct") + total("sharpe") : 0};
  };
}

/// The close stands still for the last 1,500 of every 5,000 bars.
Bars with_flat_stretches(const Bars& bars) {
  const auto moving = bars.values("close");
  const auto close = std::make_shared<std::vector<double>>(bars.count, moving[0]);
  for (std::size_t t = 1; t < bars.count; ++t) {
    (*close)[t] = t % 5000 >= 3500 ? (*close)[t - 1] : (*close)[t - 1] * moving[t] / moving[t - 1];
  }
  return make_bars({.columns = {{"close", *close}}, .times = bars.times, .storage = close});
}

class Races {
 public:
  Races() {
    fmt::print(
        "| Sweep | Against | Theirs | Ours | Best times | Median round | Target "
        "|\n|---|---|--:|--:|--:|--:|--:|\n");
  }

  /// The two take turns. `target` is the least ratio of theirs to ours, as the median of neighbouring runs.
  void race(std::string_view sweep, const Contender& ours, std::string_view rival, const Contender& theirs,
            double target, bool same_results = true, double seconds = 3) {
    Timing mine, other;
    std::vector<double> rounds;
    // An odd number of rounds: three, or as many as fill the time.
    for (double spent = 0; rounds.size() < 3 || spent < seconds || rounds.size() % 2 == 0;) {
      const double rival_seconds = other.run(theirs), own_seconds = mine.run(ours);
      rounds.push_back(rival_seconds / own_seconds);
      spent += rival_seconds + own_seconds;
    }
    std::ranges::sort(rounds);
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-8 * std::abs(a); };
    const bool agree = mine.totals.trades == other.totals.trades &&
                       close(mine.totals.pnl_pct, other.totals.pnl_pct) &&
                       close(mine.totals.others, other.totals.others);
    const double ratio = rounds[rounds.size() / 2];
    const char* verdict = same_results && !agree ? " RESULTS DIFFER" : ratio < target ? " MISSED" : "";
    fmt::print("| {} | {} | {:.1f} ms | {:.1f} ms | {:.2f}x | {:.2f}x | {:.3g}x{} |\n", sweep, rival,
               1e3 * other.seconds, 1e3 * mine.seconds, other.seconds / mine.seconds, ratio, target, verdict);
    failed_ |= *verdict != '\0';
  }

  bool failed() const { return failed_; }

 private:
  bool failed_ = false;
};

int race_all(const Bars& bars) {
  const std::filesystem::path root = HULLSPEED_ROOT;
  const Strategy hull = Strategy::load(root / "examples/hull_cross.strategy");
  const Strategy wide = Strategy::load(root / "examples/sma_wide.strategy");
  const Strategy stops = Strategy::load(root / "bench/strategies/stops_grid.strategy");
  const Bars flat = with_flat_stretches(bars);
  const auto loop = [&](auto function, const Strategy& strategy) -> Contender {
    return [&bars, function, grid = strategy.combinations(0, strategy.grid_size())] {
      return function(bars, grid);
    };
  };

  Races races;
  races.race("`hull_cross`", sweep_of(hull, bars, false), "direct window sums", loop(loops::hull_cross, hull),
             70);
  races.race("`sma_wide`", sweep_of(wide, bars, false), "one pass a combination", loop(loops::sma_wide, wide),
             4);
  races.race("`sma_wide`, default metrics", sweep_of(wide, bars, true), "one pass a combination",
             loop(loops::sma_wide_metrics, wide), 4);
  races.race("`stops_grid`", sweep_of(stops, bars, false), "one pass a combination",
             loop(loops::stops_grid, stops), 4);
  for (const auto& [name, strategy] : {std::pair{"`hull_cross`", &hull}, std::pair{"`sma_wide`", &wide}}) {
    const Contender usual = sweep_of(*strategy, bars, false);
    // Either core may be slowed by a neighbour on the host for seconds, so this race has to outlast that.
    races.race(fmt::format("{}, 2 threads", name), sweep_of(*strategy, bars, false, 2), "1 thread", usual,
               1.7, true, 20);
    races.race(fmt::format("{}, 30% flat", name), sweep_of(*strategy, flat, false), "moving prices", usual,
               1.0 / 3, false);
  }
  return races.failed() ? 1 : 0;
}

}  // namespace
}  // namespace hullspeed

int main(int argc, char** argv) try {
  const hullspeed::Bars bars = hullspeed::synth();
  if (argc == 1) return hullspeed::race_all(bars);
  const auto contender = hullspeed::sweep_of(hullspeed::Strategy::load(argv[1]), bars, argc > 3);
  hullspeed::Timing timing;
  for (int round = argc > 2 ? std::stoi(argv[2]) : 5; round > 0; --round) timing.run(contender);
  fmt::print("{}: {:.2f} ms, {} trades\n", argv[1], 1e3 * timing.seconds, timing.totals.trades);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
