#include <random>

#include "base/value.h"
#include "support/studies.h"

namespace hullspeed::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strategy grid_of(const std::string& parameters) {
  return Strategy::parse(parameters + "\nlong = close > 0\n");
}

/// The scores are those of the allowed combinations, in grid order.
std::optional<Choice> choose_on(const Strategy& grid, const ChoiceRule& rule,
                                const std::vector<double>& scores, const std::vector<double>& trades = {}) {
  Chooser chooser(grid, rule);
  const Combinations all = grid.combinations(0, grid.grid_size());
  for (std::size_t i = 0; i < all.count; ++i)
    chooser.add(all[i], scores.at(i), trades.empty() ? 100 : trades[i]);
  return chooser.choice();
}

const ChoiceRule plateau{.pick = Pick::plateau};

TEST(Choice, BestTakesTheSpikeAndPlateauTheHill) {
  const Strategy grid = grid_of("param n = 1..8");
  const std::vector<double> scores{0, 9, 0, 0, 5, 4, 6, 1};
  EXPECT_THAT(choose_on(grid, {}, scores)->combination, ElementsAre(2));
  const Choice hill = *choose_on(grid, plateau, scores);
  EXPECT_THAT(hill.combination, ElementsAre(6));
  EXPECT_EQ(hill.score, 4);
  EXPECT_EQ(hill.neighbourhood, 5);
}

TEST(Choice, DrawdownIsBestWhenSmallest) {
  const Strategy grid = grid_of("param n = 1..8");
  const std::vector<double> scores{30, 1, 30, 30, 5, 6, 4, 20};
  EXPECT_THAT(choose_on(grid, {Metric::max_drawdown_pct}, scores)->combination, ElementsAre(2));
  EXPECT_EQ(choose_on(grid, {Metric::max_drawdown_pct, 0, Pick::plateau}, scores)->neighbourhood, 5);
}

TEST(Choice, TiesGoToTheEarlierCombination) {
  for (const ChoiceRule& rule : {ChoiceRule{}, plateau}) {
    EXPECT_THAT(choose_on(grid_of("param n = [3, 2, 1]"), rule, {0.1, 0.1, 0.1})->combination,
                ElementsAre(3));
  }
}

TEST(Choice, NeedsADefinedScoreAndEnoughTrades) {
  const Strategy grid = grid_of("param n = 1..3");
  for (const Pick pick : {Pick::best, Pick::plateau}) {
    EXPECT_THAT(choose_on(grid, {Metric::sharpe, 10, pick}, {not_a_number, 9, -1}, {50, 9, 10})->combination,
                ElementsAre(3));
    EXPECT_FALSE(choose_on(grid, {Metric::sharpe, 11, pick}, {not_a_number, 9, -1}, {50, 9, 10}));
  }
}

TEST(Choice, ASpikeAmongUnscoredPointsIsNoPlateau) {
  const std::vector<double> scores{not_a_number, 9, not_a_number, 0, 5, 5, 5, 0};
  EXPECT_THAT(choose_on(grid_of("param n = 1..8"), plateau, scores)->combination, ElementsAre(6));
}

TEST(Choice, PlateauIsThePeakOfTheMeanOverTouchingPoints) {
  // The values of b are listed out of order, and `require` cuts a corner off.
  const Strategy grid =
      grid_of("param a = 1..5\nparam b = [3, 1, 4, 2]\nparam c = 7\nparam d = 1..6\nrequire a <= d + 1");
  const Combinations all = grid.combinations(0, grid.grid_size());
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<double> scores(all.count);
    for (double& score : scores) score = static_cast<double>(random()) / 1e9 - 3;
    std::vector<double> means;
    for (std::size_t i = 0; i < all.count; ++i) {
      double sum = 0;
      double count = 0;
      for (std::size_t j = 0; j < all.count; ++j) {
        if (!std::ranges::equal(all[i], all[j], [](double x, double y) { return std::abs(x - y) <= 1; }))
          continue;
        sum += scores[j];
        ++count;
      }
      const auto better = std::ranges::count_if(scores, [&](double score) { return score > scores[i]; });
      means.push_back(2 * better < std::ssize(scores) ? sum / count : -infinity);
    }
    const auto peak = std::ranges::max_element(means);
    const Choice choice = *choose_on(grid, plateau, scores);
    EXPECT_THAT(choice.combination, testing::ElementsAreArray(all[peak - means.begin()]));
    EXPECT_THAT(choice.neighbourhood, near(*peak));
  }
}

TEST(Choice, WarnsOfTheEdgeButNotOfFixedValuesOrSwitches) {
  const Strategy grid = grid_of("param fixed = 5\nparam on = [0, 1]\nparam n = [20, 30, 10]");
  const Choice inside = *choose_on(grid, {}, {1, 0, 0, 0, 0, 0});
  EXPECT_THAT(inside.edges, IsEmpty());
  EXPECT_EQ(edge_warning(inside), "");
  EXPECT_THAT(edge_warning(*choose_on(grid, {}, {0, 1, 0, 0, 0, 0})), HasSubstr("edge in n."));
  EXPECT_THAT(choose_on(grid, {}, {0, 0, 0, 0, 0, 1})->edges, ElementsAre("n"));
}

TEST(Choice, RefusesAPlateauOnAHugeGrid) {
  EXPECT_THAT(error_of([] { Chooser(grid_of("param a = 1..9000\nparam b = 1..9000"), plateau); }),
              HasSubstr("coarser"));
}

TEST(Choice, ARankedSweepLeavesOutRowsWithTooFewTrades) {
  const Bars bars = walk_of(400);
  const ResultTable all = sweep(averages(), bars).rows;
  SweepOptions options;
  options.metrics = {Metric::sharpe};
  options.sort = Metric::sharpe;
  options.min_trades = 30;
  const ResultTable ranked = sweep(averages(), bars, options).rows;
  EXPECT_EQ(ranked.rows(), std::ranges::count_if(all["trades"], [](double trades) { return trades >= 30; }));
  EXPECT_LT(ranked.rows(), all.rows());
  EXPECT_EQ(combination_of(averages(), ranked, 0), choose(averages(), all, {.min_trades = 30})->combination);
}

}  // namespace
}  // namespace hullspeed::test
