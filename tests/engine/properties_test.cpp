// The promise, on random strategies and prices. support/random_cases.h says how to try more, or one again.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/cpu/stream.h"
#include "engine/families.h"
#include "engine/reference/series.h"
#include "hullspeed/data.h"
#include "support/agreement.h"
#include "support/engines.h"
#include "support/random_cases.h"

namespace hullspeed::test {
namespace {

TEST(Properties, EnginesAgreeOnTheWholeLanguage) {
  const Activity activity = check_family(Family::general, 250);
  if (activity.cases >= 100) {
    EXPECT_EQ(activity.reasons.size(), 5) << "some kind of exit never happened";
  }
}

TEST(Properties, EnginesAgreeOnNestedSums) { check_family(Family::linear, 80); }
TEST(Properties, EnginesAgreeOnWideGrids) { check_family(Family::wide, 12); }
TEST(Properties, EnginesAgreeOnGridsOfStopsAndCosts) { check_family(Family::exits, 24); }

TEST(Properties, CpuAgreesOnStates) {
  const Activity activity = check_family(Family::states, 100, cpu_engines());
  if (activity.cases < 100) return;
  EXPECT_GE(activity.trading, activity.cases * 0.75);
  EXPECT_EQ(activity.reasons.size(), 5) << "some kind of exit never happened";
  EXPECT_GE(activity.varied, activity.cases / 2);
}

TEST(Properties, CpuAgreesOnOrders) {
  const Activity activity = check_family(Family::orders, 200, cpu_engines());
  if (activity.cases < 200) return;
  EXPECT_GE(activity.trading, activity.cases * 0.75);
  EXPECT_EQ(activity.reasons.size(), 6) << "some kind of exit never happened";
  EXPECT_GE(activity.varied, activity.cases / 2);
  for (const int cases : {activity.adding, activity.reducing, activity.labelled, activity.ambiguous}) {
    EXPECT_GE(cases, activity.cases / 10);
  }
}

/// Of the first combination.
void expect_the_references_series(const Sweep& sweep, const std::string& description) {
  const plan::Planner planner(sweep.strategy, sweep.bars);
  const plan::Plan plan = planner.plan_with_names(sweep.combinations[0]);
  std::vector<plan::NodeId> ids(plan.named.size());
  std::ranges::transform(plan.named, ids.begin(), &plan::NamedSeries::node);
  const auto found = whole_series(plan, ids, cpu::stream_series), expected = whole_series(plan, ids);
  const auto same = [](Value a, Value b) {
    return a.defined() ? a.value == b.value && a.size == b.size : !b.defined();
  };
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ASSERT_TRUE(std::ranges::equal(expected[i], found[i], same))
        << plan.named[i].name << " in " << description;
  }
}

TEST(Properties, WholeSeriesAreTheReferences) {
  for (const std::uint64_t seed : seeds(45)) {
    constexpr std::array families{Family::linear, Family::general, Family::states, Family::general};
    const auto [sweep, description] = random_case(families[seed % families.size()], seed);
    expect_the_references_series(sweep, description);
  }
}

// The lengths lie around those at which a window gains a part, or an array keeps its history in another way.
TEST(Properties, WindowsAndLagsOfEveryLengthAreTheReferences) {
  const Bars bars = synth({.count = 15'000});
  for (const int n : {1, 2, 3, 127, 128, 129, 384, 511, 513, 1025, 2049, 4500}) {
    const std::string strategy = "n = " + std::to_string(n) + R"(
x = if(bar_number == 6000, 0 / 0, close - 30000)
total = sum(x, n)
shared = sum(open, n) + sum(open, n + 1) + sum(open, 3) + wma(open, n) + wma(open, n + 1) + wma(open, 3)
shared_spread = stdev(open, n) + stdev(open, n + 1) + stdev(open, 3)
weighted = wma(x, n)
spread = stdev(x, n)
top = highest(x, n) - total[n]
longer = timeframe("2m", wma(close, n)[n] - stdev(open, 3))
others = alma(x, min(n, 600), 0.85, 6) + mean_deviation(x, min(n, 600)) + rank(x, min(n, 600))
peak = bars_since_highest(round(x / 20) * 0.1 + open - open, min(n, 600))
state held = max(held[1] * 0.999, x[n]) else x
long = close > open)";
    expect_the_references_series(Sweep(strategy, bars), strategy);
  }
}

TEST(Properties, TheReferenceGivesTheSameBytesOnAnyThreads) {
  for (const std::uint64_t seed : seeds(4)) {
    const auto [sweep, description] = random_case(Family::general, seed);
    const Outcome one = make_engine({.engine = "reference", .threads = 1})->run(sweep.job());
    const Outcome seven = make_engine({.engine = "reference", .threads = 7})->run(sweep.job());
    EXPECT_EQ(byte_difference(sweep.metrics, one.values, seven.values), "") << description;
  }
}

/// The same bars up to `last`. After it come other prices at other times, or nothing.
Bars with_another_future(const Bars& bars, std::size_t last, Dice& dice) {
  const std::size_t count = last + 1 + dice.pick({0, 1, 300});
  const double jump = dice.pick({1e-6, 0.9, 1.1, 1e6});
  Columns columns;
  for (const Column& column : bars.columns) {
    std::vector<double>& values = columns[column.name];
    values.assign(column.values.begin(), column.values.begin() + static_cast<std::ptrdiff_t>(last) + 1);
    while (values.size() < count) values.push_back(jump * column.values[values.size() % 97]);
  }
  std::vector<Time> times(bars.times.begin(), bars.times.end());
  if (!times.empty()) times.resize(last + 1);
  while (!times.empty() && times.size() < count) times.push_back(times.back() + dice.pick({hour, day}));
  Bars other = bars_of(std::move(columns), std::move(times));
  other.timezone = bars.timezone;
  return other;
}

template <class Trades>
std::vector<Trade> closed_by(const Trades& trades, std::size_t last) {
  return {trades.begin(), std::ranges::upper_bound(trades, last, {}, &Trade::exit_bar)};
}

void expect_no_look_ahead(Family family, std::size_t count, const std::vector<TestedEngine>& engines) {
  Activity activity;
  for (const std::uint64_t seed : seeds(count)) {
    const auto [whole, description] = random_case(family, seed);
    if (whole.bars.count <= 101) continue;  // The first hundred bars settle the length of a bar.
    Dice dice(seed);
    const std::size_t last = dice.between(100, whole.bars.count - 1);
    SCOPED_TRACE(testing::Message() << "changed after bar " << last << ", " << description);
    Sweep before = whole.only(dice.below(whole.combinations.count));
    before.ranges = {{0, before.bars.count}};
    Sweep after = before;
    after.bars = with_another_future(before.bars, last, dice);
    after.ranges = {{0, after.bars.count}};

    const reference::Detail old = reference::detail(before.job()), fresh = reference::detail(after.job());
    const auto expect_same_past = [&](const std::string& name, const std::vector<double>& a,
                                      const std::vector<double>& b) {
      std::size_t bar = 0;
      while (bar <= last && (a[bar] == b[bar] || (std::isnan(a[bar]) && std::isnan(b[bar])))) ++bar;
      EXPECT_GT(bar, last) << name << " changed";
    };
    for (std::size_t i = 0; i < old.series.size(); ++i) {
      expect_same_past(old.series_names[i], old.series[i], fresh.series[i]);
    }
    expect_same_past("equity", old.equity, fresh.equity);
    for (const TestedEngine& tested : distinct_engines(engines)) {
      if (seed % tested.case_stride != 0) continue;
      const Outcome outcome = tested.run(after.job());
      ASSERT_EQ(trade_difference(closed_by(old.trades, last), closed_by(outcome.trades.front(), last)), "")
          << tested.name;
      if (tested.name == reference_engine().name) activity.add(outcome);
    }
  }
  activity.expect_trading();
}

TEST(Properties, NothingLooksAhead) {
  expect_no_look_ahead(Family::general, 38, fast_engines());
  expect_no_look_ahead(Family::linear, 12, fast_engines());
}
TEST(Properties, NoStateLooksAhead) { expect_no_look_ahead(Family::states, 40, cpu_engines()); }
TEST(Properties, NoOrderLooksAhead) { expect_no_look_ahead(Family::orders, 100, cpu_engines()); }

}  // namespace
}  // namespace hullspeed::test
