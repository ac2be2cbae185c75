// What a browser makes of the page is tested in tests/report.
#include <cmath>
#include <random>

#include "hullspeed/portfolio.h"
#include "report/downsample.h"
#include "report/landscape.h"
#include "support/studies.h"

namespace hullspeed::test {
namespace {

constexpr std::size_t five_megabytes = 5'000'000;

/// Shows the survey every grid point, with the scores that take most room as text.
Survey survey_of_noise(const Strategy& grid) {
  Survey survey(grid, {});
  std::mt19937 random(1);
  const Bars unused;
  for (std::uint64_t begin = 0; begin < grid.grid_size(); begin += 50'000) {
    const Combinations batch = grid.combinations(begin, std::min(grid.grid_size(), begin + 50'000));
    const Job job{unused, grid, batch, {{0, 1}}, default_metrics()};
    Outcome outcome;
    outcome.ranges = 1;
    outcome.metrics = job.metrics.size();
    outcome.values.resize(batch.count * outcome.metrics);
    for (double& score : outcome.values)
      score = std::ldexp(static_cast<double>(random()) - 0x1p31, static_cast<int>(random() % 200) - 100);
    survey.add(table_of(job, outcome));
  }
  return survey;
}

TEST(Report, StaysUnderFiveMegabytesForAMillionCombinationsAndAMillionBars) {
  const Strategy grid = Strategy::parse(
      "param a = 1..100\nparam b = 1..100\nparam c = 1..100\n"
      "long = close > close[a + b + c]\nshort = not long");
  const Survey survey = survey_of_noise(grid);
  ASSERT_EQ(survey.landscape().combinations, 1'000'000);
  const std::string page = sweep_report(grid, synth({.count = 1'000'000}), survey, Choice{{50, 50, 50}}, {});
  RecordProperty("bytes", static_cast<int>(page.size()));
  EXPECT_LT(page.size(), five_megabytes);
}

TEST(Report, StaysUnderFiveMegabytesWithAFullGridOfScoresBesideManySymbolsAndSeries) {
  const Strategy grid = Strategy::parse(
      "param a = 2..61\nparam b = 2..61\nparam c = 2..61\n"
      "long = close > sma(close, a) and ema(open, 2) > wma(close, b) and close[c] < high[2] and rsi(close, "
      "3) < rsi(low, 9)\n"
      "trailing_stop = 2%\ntake_profit = atr(3) / close");
  SynthOptions walks = stock_like_options();
  walks.count = 150;
  const Bars bars = make_portfolio(synth_symbols(1200, walks));
  const std::string page = sweep_report(grid, bars, survey_of_noise(grid), Choice{{2, 2, 2}}, {});
  RecordProperty("bytes", static_cast<int>(page.size()));
  EXPECT_LT(page.size(), five_megabytes);
  EXPECT_GT(page.size(), five_megabytes * 3 / 4) << "The candles should take the room that is left.";
}

TEST(Report, ManyParametersShareTheSameRoom) {
  std::string text = "long = close > open\n";
  for (const char name : std::string("abcdefghijk")) text += std::string("param ") + name + " = 1..20\n";
  const Strategy grid = Strategy::parse(text);
  const Bars bars = walk_of(20);
  Survey survey(grid, {});
  survey.add(search(grid, bars, {.budget = 5000, .metrics = all_metrics()}).rows);
  EXPECT_EQ(survey.landscape().maps.size(), 28 + 1);
  EXPECT_LT(sweep_report(grid, bars, survey, {}, {}).size(), five_megabytes);
}

TEST(Report, ThinningKeepsTheEndsAndEverySpike) {
  std::vector<double> curve(100'000, 1);
  curve[31'337] = 9;
  curve[77'777] = -9;
  const auto kept = report::turning_points(std::vector<std::span<const double>>{curve}, 100);
  EXPECT_LE(kept.size(), 202);
  EXPECT_THAT(kept, testing::IsSupersetOf({0, 31'337, 77'777, 99'999}));
}

}  // namespace
}  // namespace hullspeed::test
