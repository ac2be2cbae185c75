#include <set>

#include "study/search/sampler.h"
#include "support/studies.h"

namespace hullspeed::test {
namespace {

using testing::HasSubstr;

class Search : public testing::TestWithParam<const char*> {
 protected:
  static SearchOptions with_budget(std::uint64_t budget, std::uint64_t seed = 1) {
    return {.method = search_method_named(GetParam()), .budget = budget, .seed = seed};
  }
  static std::size_t different(const Combinations& tried) {
    std::set<std::vector<double>> seen;
    for (std::size_t i = 0; i < tried.count; ++i) seen.emplace(tried[i].begin(), tried[i].end());
    return seen.size();
  }
};

TEST_P(Search, ATenthOfTheGridLandsInTheTopPercentForMostSeeds) {
  const Strategy strategy = Strategy::parse(
      "param fast = 2..41\nparam slow = 42..140 step 2\n"
      "long = sma(close, fast) > sma(close, slow)\nshort = not long\nfee = 0.05%");
  const Bars bars = walk_of(1000);
  const ResultTable top = sweep(strategy, bars, {.sort = Metric::sharpe, .top = 20}).rows;
  int hits = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    hits += search(strategy, bars, with_budget(200, seed)).choice->score >= top["sharpe"].back();
  }
  RecordProperty("hits_of_20", hits);
  EXPECT_GE(hits, 15);
}

TEST_P(Search, FollowsTheSeedAndNotTheThreads) {
  Strategy strategy = averages();
  strategy.set("fast", "2..40");
  strategy.set("slow", "2..60");
  const auto run = [&](std::uint64_t seed, int threads) {
    SearchOptions options = with_budget(600, seed);
    options.engine.threads = threads;
    return search(strategy, walk_of(200), options);
  };
  const SearchResult one = run(5, 1);
  const SearchResult three = run(5, 3);
  EXPECT_EQ(different(one.tried), 600);
  EXPECT_EQ(one.tried.values, three.tried.values);
  EXPECT_THAT(one.rows["sharpe"], testing::Pointwise(testing::NanSensitiveDoubleEq(), three.rows["sharpe"]));
  EXPECT_NE(one.tried.values, run(6, 1).tried.values);
  for (std::size_t i = 0; i < one.tried.count; ++i) EXPECT_TRUE(strategy.allows(one.tried[i]));
}

TEST_P(Search, ABudgetBeyondTheGridTriesEachCombinationOnce) {
  SearchOptions options = with_budget(1000);
  options.rule = {Metric::max_drawdown_pct, 20};
  const Bars bars = walk_of(300);
  const SearchResult result = search(averages(), bars, options);
  EXPECT_EQ(result.rows.rows(), 23);
  EXPECT_EQ(different(result.tried), 23);
  const Choice best = *choose(averages(), sweep(averages(), bars).rows, options.rule);
  EXPECT_EQ(result.choice->combination, best.combination);
  EXPECT_EQ(combination_of(averages(), result.rows, 0), best.combination);
  EXPECT_EQ(search(Strategy::parse("long = close > open"), bars, with_budget(10)).rows.rows(), 1);
}

TEST_P(Search, WorksOnAGridTooLargeToCount) {
  std::string text = "long = sma(close, a) * b * c * d > sma(close, e) * f * g * 500\n";
  for (const char name : std::string("abcdefg")) text += std::string("param ") + name + " = 1..1000\n";
  EXPECT_EQ(different(search(Strategy::parse(text), walk_of(1100), with_budget(100)).tried), 100);
}

TEST_P(Search, RefusesWhatCannotWork) {
  Strategy strategy = averages();
  const auto error = [&](const SearchOptions& options) {
    return error_of([&] { search(strategy, walk_of(50), options); });
  };
  EXPECT_THAT(error(with_budget(0)), HasSubstr("budget"));
  EXPECT_THAT(error(with_budget(1'000'000'000)), HasSubstr("budget"));
  EXPECT_THAT(error({.rule = {.pick = Pick::plateau}}), HasSubstr("every grid point"));
  strategy.set("slow", "1..2");
  EXPECT_THAT(error(with_budget(10)), HasSubstr("require"));
}

INSTANTIATE_TEST_SUITE_P(Methods, Search, testing::Values("sobol", "random", "descent"),
                         [](const auto& test) { return std::string(test.param); });

TEST(Sobol, LeavesNoSquareOfTheGridEmpty) {
  study::Sampler sampler = study::sobol_sampler({16, 1, 16}, 9);
  std::set<study::Point> points;
  // The sequence leaves out its first point, so a whole round is the 256 that follow the first 255.
  for (int i = 0; i < 255; ++i) sampler();
  for (int i = 0; i < 256; ++i) points.insert(sampler());
  EXPECT_EQ(points.size(), 256);
}

TEST(Descent, ClimbsASmoothHillOfAMillionPoints) {
  // The fee is a bowl around (30, 70, 55), so the least loss on one trade at a flat price lies there.
  const Strategy strategy = Strategy::parse(
      "param a = 1..100\nparam b = 1..100\nparam c = 1..100\nlong = close > 0\nmax_bars = 1\nfill = close\n"
      "fee = (abs(a - 30) + abs(b - 70) + abs(c - 55)) / 1000");
  const Bars flat = with_column(walk_of(3), "close", {1, 1, 1});
  const SearchResult result =
      search(strategy, flat, {.method = SearchMethod::descent, .budget = 300, .rule = {Metric::pnl_pct}});
  EXPECT_THAT(result.choice->combination, testing::ElementsAre(30, 70, 55));
}

}  // namespace
}  // namespace hullspeed::test
