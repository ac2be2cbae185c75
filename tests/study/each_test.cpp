#include <map>
#include <numeric>

#include "support/studies.h"

namespace hullspeed::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Symbol> three_symbols() {
  return {{"A", [] { return walk_of(300, 1); }},
          {"B", [] { return walk_of(500, 2); }},
          {"C", [] { return walk_of(400, 3, hour); }}};
}

TEST(Each, GivesEachSymbolsOwnSweepAndRanksAcrossThem) {
  EachOptions options;
  options.batch = 4;
  options.min_trades = 20;
  const EachResult result = sweep_each(averages(), three_symbols(), options);
  ASSERT_EQ(result.rows.rows(), 3 * 23);

  std::map<std::vector<double>, std::vector<double>> scores;
  std::size_t at = 0;
  for (const Symbol& symbol : three_symbols()) {
    const ResultTable alone = sweep(averages(), symbol.load()).rows;
    for (std::size_t row = 0; row < alone.rows(); ++row, ++at) {
      EXPECT_EQ(result.rows.fields[0].texts[at], symbol.name);
      EXPECT_EQ(result.rows["sharpe"][at], alone["sharpe"][row]);
      if (alone["trades"][row] >= 20)
        scores[combination_of(averages(), alone, row)].push_back(alone["sharpe"][row]);
    }
  }

  const ResultTable& ranking = result.ranking;
  ASSERT_EQ(ranking.rows(), 23);
  EXPECT_GT(ranking["symbols"].front(), ranking["symbols"].back());
  for (std::size_t row = 0; row < ranking.rows(); ++row) {
    const std::vector<double>& own = scores[combination_of(averages(), ranking, row)];
    ASSERT_EQ(ranking["symbols"][row], own.size());
    if (own.empty()) continue;
    EXPECT_THAT(ranking["mean_sharpe"][row], near(std::accumulate(own.begin(), own.end(), 0.0) / own.size()));
    EXPECT_EQ(ranking["worst_sharpe"][row], std::ranges::min(own));
    EXPECT_EQ(ranking["best_sharpe"][row], std::ranges::max(own));
    const auto standing = [&](std::size_t i) {
      return std::pair(ranking["symbols"][i], ranking["mean_sharpe"][i]);
    };
    EXPECT_GE(standing(row == 0 ? 0 : row - 1), standing(row));
  }
  EXPECT_EQ(result.choice->combination, combination_of(averages(), ranking, 0));
}

TEST(Each, TopAppliesToEachSymbolAndNotToTheRanking) {
  EachOptions options;
  options.top = 2;
  const EachResult result = sweep_each(averages(), three_symbols(), options);
  EXPECT_THAT(result.rows.fields[0].texts, ElementsAre("A", "A", "B", "B", "C", "C"));
  EXPECT_EQ(result.ranking.rows(), 23);
}

TEST(Each, AStrategyWithoutParametersHasOneCombination) {
  for (const Pick pick : {Pick::best, Pick::plateau}) {
    EachOptions options;
    options.pick = pick;
    const EachResult result =
        sweep_each(Strategy::parse("long = close > sma(close, 5)"), three_symbols(), options);
    const auto sharpes = result.rows["sharpe"];
    ASSERT_EQ(sharpes.size(), 3);
    ASSERT_EQ(result.ranking.rows(), 1);
    EXPECT_EQ(result.ranking["symbols"][0], 3);
    EXPECT_TRUE(result.choice->combination.empty());
    EXPECT_THAT(result.choice->score, near((sharpes[0] + sharpes[1] + sharpes[2]) / 3));
  }
}

TEST(Each, AnErrorNamesItsSymbol) {
  EachOptions options;
  options.from = "2024-06-01";
  EXPECT_THAT(error_of([&] { sweep_each(averages(), three_symbols(), options); }),
              testing::StartsWith("C: "));
}

TEST(Each, SymbolsAreNamedAfterTheirFiles) {
  EXPECT_THAT(symbol_names({"data/BRK.B.csv.gz", "BRK.A", "x/ES.csv", "y/ES.csv"}),
              ElementsAre("BRK.B", "BRK.A", "x/ES.csv", "y/ES.csv"));
  EXPECT_THAT(error_of([] { symbol_names({"a.csv", "./a.csv"}); }), HasSubstr("twice"));
}

}  // namespace
}  // namespace hullspeed::test
