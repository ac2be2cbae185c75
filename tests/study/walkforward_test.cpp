#include "study/walkforward/folds.h"
#include "support/studies.h"

namespace hullspeed::test {
namespace {

using testing::HasSubstr;
using Bounds = std::vector<std::array<std::size_t, 4>>;

Bounds bounds_of(const Bars& bars, const WalkForwardOptions& options) {
  Bounds bounds;
  for (const Fold& fold : study::lay_folds(bars, bar_range(bars, options.from, options.to), options)) {
    bounds.push_back({fold.train.begin, fold.train.end, fold.test.begin, fold.test.end});
  }
  return bounds;
}

Bars on_days(const std::vector<Time>& days) {
  auto times = std::make_shared<std::vector<Time>>();
  for (const Time number : days) times->push_back(number * day);
  static const std::vector<double> close(100, 1);
  return make_bars(
      {.columns = {{"close", std::span(close).first(days.size())}}, .times = *times, .storage = times});
}

TEST(Folds, RollOrStayAnchoredAndReachTheEnd) {
  const Bars bars = walk_of(11);
  const Bounds rolling{{0, 4, 4, 7}, {3, 7, 7, 10}, {6, 10, 10, 11}};
  for (const char* train : {"4", "4d"}) {
    for (const char* test : {"3", "72h"}) EXPECT_EQ(bounds_of(bars, {.train = train, .test = test}), rolling);
  }
  EXPECT_EQ(bounds_of(bars, {.train = "4", .test = "4d", .anchored = true}),
            (Bounds{{0, 4, 4, 8}, {0, 8, 8, 11}}));
  EXPECT_EQ(bounds_of(bars, {{"2024-01-03", "2024-01-10"}, "4d", "2"}), (Bounds{{2, 6, 6, 8}, {4, 8, 8, 9}}));
  EXPECT_EQ(bounds_of(bars, {.train = "4", .test = "18446744073709551615"}), (Bounds{{0, 4, 4, 11}}));
}

TEST(Folds, CenturiesOfBarsNeedSpansInBars) {
  const Bars bars = on_days({-80'000, -79'999, 0, 84'000});
  for (const WalkForwardOptions& options :
       {WalkForwardOptions{.train = "1d", .test = "1"}, {.train = "2", .test = "9d"}})
    EXPECT_THAT(error_of([&] { bounds_of(bars, options); }), HasSubstr("more than 292 years"));
  EXPECT_EQ(bounds_of(bars, {.train = "3", .test = "1"}), (Bounds{{0, 3, 3, 4}}));
  EXPECT_EQ(bounds_of(bars, {{"", "2000"}, "2d", "1"}), (Bounds{{2, 2, 2, 3}}));
}

TEST(Folds, KeepTheirTimetableAcrossGaps) {
  // Test spans begin on days 3, 5, 7 and so on. Those of days 7 and 9 are empty, as is the training for
  // day 11.
  const Bars bars = on_days({0, 1, 2, 4, 5, 12, 13, 14});
  const WalkForwardOptions options{.train = "3d", .test = "2d"};
  EXPECT_EQ(bounds_of(bars, options), (Bounds{{0, 3, 3, 4}, {2, 4, 4, 5}, {5, 5, 5, 6}, {5, 6, 6, 8}}));
  const Strategy holding = Strategy::parse("long = close > 0\nfill = close");
  const WalkForward walk =
      walkforward(holding, bars, {.train = "3d", .test = "2d", .rule = {Metric::return_pct}});
  EXPECT_THAT(walk.rows["test_exposure_pct"], testing::ElementsAre(100, 100, 0, 100));
}

TEST(Folds, BadSpansGetAdvice) {
  Bars bars = walk_of(6000);
  const auto error = [&](const char* train, const char* test) {
    return error_of([&] { bounds_of(bars, {.train = train, .test = test}); });
  };
  for (const char* span : {"", "0", "-5", "1.5", "soon", "99999999999999999999"}) {
    EXPECT_THAT(error(span, "10"), HasSubstr("such as 90d")) << span;
  }
  EXPECT_THAT(error("6m", "1m"), HasSubstr("m is minutes"));
  EXPECT_THAT(error("6000", "10"), HasSubstr("leaves none"));
  EXPECT_THAT(error("7000d", "10"), HasSubstr("leaves none"));
  EXPECT_THAT(error("10", "1"), HasSubstr("more than 5000 folds"));
  bars.times = {};
  EXPECT_THAT(error("90d", "10"), HasSubstr("no times"));
}

TEST(WalkForward, LaterBarsDoNotMoveAFoldsChoice) {
  const Bars bars = walk_of(900);
  const Bars other = walk_of(900, 2);
  for (const Pick pick : {Pick::best, Pick::plateau}) {
    const WalkForwardOptions options{.train = "200", .test = "100", .rule = {Metric::sharpe, 3, pick}};
    const WalkForward walk = walkforward(averages(), bars, options);
    int moved = 0;
    for (std::size_t i = 0; i < walk.folds.size(); ++i) {
      Bars changed = bars;
      for (const char* name : {"open", "high", "low", "close"}) {
        std::vector<double> prices(other.values(name).begin(), other.values(name).end());
        std::copy_n(bars.values(name).begin(), walk.folds[i].train.end, prices.begin());
        changed = with_column(changed, name, prices);
      }
      const WalkForward again = walkforward(averages(), changed, options);
      EXPECT_EQ(again.folds[i].choice->combination, walk.folds[i].choice->combination);
      EXPECT_EQ(again.folds[i].choice->score, walk.folds[i].choice->score);
      EXPECT_NE(again.rows["test_return_pct"][i], walk.rows["test_return_pct"][i]);
      moved += again.folds.back().choice->combination != walk.folds.back().choice->combination;
    }
    EXPECT_GT(moved, 0) << "The change must be one that moves later choices.";
  }
}

void expect_folds_equal_sweeps(const Strategy& strategy, const Bars& bars,
                               const WalkForwardOptions& options) {
  const WalkForward walk = walkforward(strategy, bars, options);
  const auto bound = [&](const std::string& name, std::size_t fold) {
    const Field& field = *walk.rows.find(name);
    return field.numeric() ? std::to_string(std::lround(field.numbers[fold]))
                           : format_time(field.times[fold]);
  };
  ASSERT_GT(walk.folds.size(), 3);
  ResultTable trades;
  for (std::size_t i = 0; i < walk.folds.size(); ++i) {
    const auto trained =
        sweep(strategy, bars, {{bound("train_from", i), bound("train_to", i)}, all_metrics()});
    const Choice choice = choose(strategy, trained.rows, options.rule).value();
    EXPECT_EQ(combination_of(strategy, walk.rows, i), choice.combination);
    EXPECT_EQ(walk.rows["train_" + std::string(name_of(options.rule.metric))][i], choice.score);
    EXPECT_EQ(walk.rows["train_trades"][i], choice.trades);

    const StudyOptions span{bound("test_from", i), bound("test_to", i)};
    Combinations chosen;
    chosen.push_back(choice.combination);
    const ResultTable tested = evaluate(strategy, bars, chosen, {span, options.metrics});
    for (const Metric metric : options.metrics) {
      const std::string name(name_of(metric));
      EXPECT_THAT(walk.rows["test_" + name][i], near(tested[name][0])) << name << " of fold " << i;
    }
    trades.append(backtest(strategy, bars, choice.combination, {span}).trades);
  }
  std::vector<std::size_t> by_rules;
  for (std::size_t row = 0; row < walk.stitched.trades.rows(); ++row) {
    if (walk.stitched.trades.find("reason")->texts[row] != "span_end") by_rules.push_back(row);
  }
  const ResultTable stitched = walk.stitched.trades.select(by_rules);
  for (const char* name : {"entry_bar", "exit_bar", "pnl_pct"}) {
    EXPECT_THAT(stitched[name], testing::ElementsAreArray(trades[name]));
  }
}

TEST(WalkForward, FoldScoresEqualThoseOfSeparateSweeps) {
  Bars bars = walk_of(1500, 3, hour);
  // Windows of windows, memory of every earlier bar, stops that are series, and a longer timeframe.
  for (const std::string rules :
       {"long = sma(wma(close, n), n)[3] < close\nshort = close < lowest(low, n)[1]",
        "enter_long = crosses_above(close, ema(close, n))\nstop_loss = 2 * atr(14) / close\ntake_profit = 2%",
        "long = close > sma(close, n)\ntrailing_stop = stdev(close, 60) / close\nsize = 50%\ncommission = "
        "0.1%",
        "long = close > timeframe(\"4h\", sma(close, n))"}) {
    SCOPED_TRACE(rules);
    const Strategy strategy = Strategy::parse("param n = 4..24 step 4\n" + rules);
    expect_folds_equal_sweeps(strategy, bars, {.train = "15d", .test = "170", .metrics = all_metrics()});
    expect_folds_equal_sweeps(
        strategy, bars,
        {.train = "400", .test = "9d", .anchored = true, .rule = {Metric::pnl_pct, 2, Pick::plateau}});
  }
  bars.times = {};
  expect_folds_equal_sweeps(averages(), bars, {.train = "400", .test = "250"});
}

TEST(WalkForward, StitchedMetricsAreThoseOfTheStitchedEquity) {
  // Folds of 100 hours end in the middle of days.
  const Bars bars = walk_of(1200, 4, hour);
  const WalkForward walk =
      walkforward(averages(), bars, {.train = "240", .test = "100", .metrics = all_metrics()});
  const ResultTable& summary = walk.stitched.summary;
  double growth = 1;
  for (const double gain : walk.stitched.trades["pnl_pct"]) growth *= 1 + gain / 100;
  EXPECT_THAT(summary["return_pct"][0], near(100 * (growth - 1)));
  EXPECT_EQ(summary["trades"][0], walk.stitched.trades.rows());
  const auto wins =
      std::ranges::count_if(walk.stitched.trades["pnl_pct"], [](double pnl) { return pnl > 0; });
  EXPECT_THAT(summary["win_rate_pct"][0], near(100.0 * wins / summary["trades"][0]));

  // Holding something whose price is that equity must score the same. No order can fill on a span's first
  // bar.
  ASSERT_EQ(walk.stitched.equity["equity"].front(), 1);
  std::vector<double> price(240, 1);
  std::ranges::copy(walk.stitched.equity["equity"], std::back_inserter(price));
  const ResultTable held = buy_and_hold(with_column(bars, "close", price), all_metrics(), {"2024-01-11"});
  for (const char* name :
       {"max_drawdown_pct", "sharpe", "sortino", "calmar", "days", "daily_sum3", "daily_sum4"}) {
    EXPECT_THAT(summary[name][0], near(held[name][0])) << name;
  }
}

TEST(WalkForward, AFoldWithoutAChoiceStaysFlatAndSaysSo) {
  const WalkForward walk =
      walkforward(averages(), walk_of(500), {.train = "200", .test = "100", .rule = {.min_trades = 500}});
  EXPECT_THAT(walk.rows["fast"], testing::Each(testing::IsNan()));
  EXPECT_THAT(walk.stitched.equity["equity"], testing::Each(1));
  EXPECT_THAT(walk.notes, testing::ElementsAre(HasSubstr("In 3 of 3 folds no combination")));
}

TEST(WalkForward, TheSinkGetsMeansOverTheTrainingSpans) {
  const Bars bars = walk_of(400);
  ResultTable means;
  const WalkForward walk = walkforward(averages(), bars, {.train = "200", .test = "100"},
                                       [&](const ResultTable& rows) { means.append(rows); });
  const ResultTable first = sweep(averages(), bars, {narrowed_to(walk.folds[0].train, bars, {})}).rows;
  const ResultTable second = sweep(averages(), bars, {narrowed_to(walk.folds[1].train, bars, {})}).rows;
  ASSERT_EQ(means.rows(), first.rows());
  for (std::size_t row = 0; row < means.rows(); ++row) {
    EXPECT_THAT(means["pnl_pct"][row], near((first["pnl_pct"][row] + second["pnl_pct"][row]) / 2));
  }
}

TEST(WalkForward, APlateauTooLargeForOnePassChoosesTheSame) {
  const std::string rules = "\nrequire n <= 12\nlong = close > sma(close, n)";
  const WalkForwardOptions options{.train = "100", .test = "4", .rule = {.pick = Pick::plateau}};
  const Bars bars = walk_of(700);
  const WalkForward large = walkforward(Strategy::parse("param n = 2..90000" + rules), bars, options);
  const WalkForward small = walkforward(Strategy::parse("param n = 2..12" + rules), bars, options);
  EXPECT_THAT(large.rows["n"], testing::ElementsAreArray(small.rows["n"]));
}

}  // namespace
}  // namespace hullspeed::test
