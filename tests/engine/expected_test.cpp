// Results that were worked out elsewhere, in exact arithmetic or by another backtester.
#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "engine/every_engine.h"
#include "hullspeed/data.h"
#include "support/paths.h"

namespace hullspeed::test {
namespace {

using Row = std::vector<std::string>;

std::vector<Row> expected_rows(const std::string& name) {
  std::vector<Row> rows;
  std::ifstream file(shared() / "expected" / name);
  for (std::string line; std::getline(file, line);) {
    std::istringstream cells(line);
    Row& row = rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
  }
  return rows;
}

Sweep example(const std::string& name, const Bars& bars) {
  Sweep sweep(Strategy::load(root() / "examples" / (name + ".strategy")), bars);
  sweep.keep_trades = false;
  return sweep;
}

const Bars& paper_bars() {
  static const Bars bars = read_bars({root() / "tests/data/paper-gbm.csv.gz"});
  return bars;
}

const Bars& filecoin_bars() {
  const auto month = [](int number) {
    return shared() / fmt::format("data/FILUSDT-1m-2023-{:02}.csv.gz", number);
  };
  static const Bars bars = read_bars({month(8), month(9), month(10), month(11)});
  return bars;
}

void expect_rows(const TestedEngine& tested, Sweep sweep, const std::string& name) {
  const std::vector<Row> rows = expected_rows(name);
  const Combinations grid = std::exchange(sweep.combinations, {});
  ASSERT_EQ(rows.size(), grid.count + 1);
  // The reference is slow, and tests/cli already runs it on every row.
  const std::size_t stride = tested.name == reference_engine().name ? 16 : 1;
  for (std::size_t i = 0; i < grid.count; i += stride) sweep.combinations.push_back(grid[i]);
  sweep.metrics.clear();
  for (std::size_t i = grid.width; i < rows[0].size(); ++i) sweep.metrics.push_back(metric_named(rows[0][i]));

  const Outcome outcome = tested.run(sweep.job());
  for (std::size_t i = 0; i < grid.count; i += stride) {
    const Row& row = rows[i + 1];
    SCOPED_TRACE(sweep.strategy.describe(grid[i]));
    for (std::size_t cell = 0; cell < grid.width; ++cell) EXPECT_EQ(grid[i][cell], std::stod(row[cell]));
    for (std::size_t cell = grid.width; cell < row.size(); ++cell) {
      EXPECT_NEAR(outcome.scores(i / stride)[cell - grid.width], std::stod(row[cell]), 1e-6) << rows[0][cell];
    }
  }
}

#define SKIP_WITHOUT_SHARED() \
  if (!exists(shared() / "expected")) GTEST_SKIP() << "needs the files in " << shared()

TEST_P(EveryEngine, HullCrossGivesThePapersFingerprint) {
  const Sweep sweep = example("hull_cross", paper_bars()).only(0);
  const Outcome outcome = run(sweep);
  EXPECT_NEAR(sweep.score(outcome, Metric::pnl_pct), -5165.584358, 1e-6);
  EXPECT_EQ(sweep.score(outcome, Metric::trades), 57029);
}

TEST_P(EveryEngine, HullCrossOnThePapersSeries) {
  SKIP_WITHOUT_SHARED();
  expect_rows(GetParam(), example("hull_cross", paper_bars()), "hull_cross.paper-gbm.csv");
}

TEST_P(EveryEngine, HullCrossOnRealTicks) {
  SKIP_WITHOUT_SHARED();
  expect_rows(GetParam(), example("hull_cross", filecoin_bars()), "hull_cross.FILUSDT.csv");
}

TEST_P(EveryEngine, SmaCrossOnRealTicks) {
  SKIP_WITHOUT_SHARED();
  expect_rows(GetParam(), example("sma_cross", filecoin_bars()), "sma_cross.FILUSDT.csv");
}

TEST_P(EveryEngine, StopsOnDailyBars) {
  SKIP_WITHOUT_SHARED();
  Sweep sweep = example("sma_stops", read_bars({shared() / "data/ORCL-daily.csv"}));
  expect_rows(GetParam(), sweep, "sma_stops.ORCL.csv");

  sweep.keep_trades = true;
  const std::vector<Trade> made = run(sweep).trades.front();
  const std::vector<Row> rows = expected_rows("sma_stops.ORCL.first-combination.trades.csv");
  ASSERT_EQ(made.size() + 1, rows.size());
  for (std::size_t i = 0; i < made.size(); ++i) {
    const Row& row = rows[i + 1];
    EXPECT_EQ(fmt::format("{} {} {} {}", made[i].entry_bar, made[i].exit_bar,
                          made[i].side > 0 ? "long" : "short", name_of(made[i].reason)),
              fmt::format("{} {} {} {}", row[0], row[1], row[2], row[6]));
    EXPECT_NEAR(made[i].entry_price, std::stod(row[3]), 1e-9);
    EXPECT_NEAR(made[i].exit_price, std::stod(row[4]), 1e-9);
    EXPECT_NEAR(made[i].pnl_pct, std::stod(row[5]), 1e-9);
  }
}

}  // namespace
}  // namespace hullspeed::test
