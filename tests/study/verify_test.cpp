#include "hullspeed/verify.h"

#include <cmath>
#include <functional>
#include <utility>

#include "study/verify/verify_sample.h"
#include "support/files.h"

namespace hullspeed::test {
namespace {

/// The default engine, with a fault in every combination whose `fast` is 5 or more.
class FaultyEngine : public Engine {
 public:
  using Fault = std::function<void(const Job&, Outcome&, std::size_t combination)>;
  explicit FaultyEngine(Fault fault) : fault_(std::move(fault)) {}

  std::string describe() const override { return "faulty"; }
  Outcome run(const Job& job) override {
    Outcome outcome = make_engine()->run(job);
    for (std::size_t index = 0; index < job.combinations.count; ++index) {
      if (job.combinations[index][0] >= 5) fault_(job, outcome, index);
    }
    return outcome;
  }

 private:
  Fault fault_;
};

Verification verify_with(FaultyEngine::Fault fault, const VerifyOptions& options = {}) {
  FaultyEngine engine(std::move(fault));
  return verify(engine, crossing(), hourly_bars(), options);
}

Verification verify_with_trades(const std::function<void(std::vector<Trade>&)>& fault) {
  return verify_with([&](const Job& job, Outcome& outcome, std::size_t index) {
    if (job.keep_trades) fault(outcome.trades[index]);
  });
}

TEST(Verify, PassesTheDefaultEngineAndCountsWhatItChecked) {
  const Verification result = verify(crossing(), hourly_bars());
  EXPECT_TRUE(result.passed());
  EXPECT_FALSE(result.sampled);
  EXPECT_EQ(result.combinations, 66);
  const SweepResult swept = sweep(crossing(), hourly_bars());
  double trades = 0;
  for (const double count : swept.rows["trades"]) trades += count;
  EXPECT_EQ(result.trades, trades);
}

TEST(Verify, NamesTheFirstCombinationAndBarOfAShiftedTrade) {
  std::optional<std::size_t> right_exit;
  const Verification result = verify_with_trades([&](std::vector<Trade>& trades) {
    right_exit = right_exit.value_or(trades.at(2).exit_bar);
    ++trades[2].exit_bar;
  });
  ASSERT_FALSE(result.passed());
  EXPECT_THAT(result.difference->combination, testing::ElementsAre(5, 6));
  EXPECT_EQ(result.difference->bar, right_exit);
  EXPECT_THAT(result.difference->message,
              testing::StartsWith("fast=5, slow=6: the trades differ at bar " + std::to_string(*right_exit)));
}

TEST(Verify, NoticesEveryPartOfATrade) {
  using Trades = std::vector<Trade>;
  EXPECT_FALSE(verify_with_trades([](Trades& all) { --all[1].entry_bar; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].side *= -1; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].entry_price *= 1 + 1e-9; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].exit_price = NAN; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].pnl_pct += 1e-5; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].reason = Reason::max_bars; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all[1].ambiguous = true; }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all.pop_back(); }).passed());
  EXPECT_FALSE(verify_with_trades([](Trades& all) { all.push_back(all.back()); }).passed());
}

TEST(Verify, NoticesAMetricThatIsWrongOnlyWhenNoTradesAreKept) {
  for (const bool all : {false, true}) {
    VerifyOptions options;
    options.metrics = {Metric::pnl_pct};
    options.all = all;
    const auto off_by = [&](double error) {
      return verify_with(
          [&](const Job& job, Outcome& outcome, std::size_t index) {
            if (!job.keep_trades) outcome.scores(index).back() += error;
          },
          options);
    };
    EXPECT_TRUE(off_by(1e-7).passed());
    EXPECT_FALSE(off_by(NAN).passed());
    EXPECT_THAT(off_by(1e-5).difference.value().message, testing::HasSubstr("pnl_pct differs"));
  }
}

TEST(Verify, SamplesAVastGridInRunsAndScattered) {
  const Strategy vast = Strategy::parse(
      "param a = 1..1000\nparam b = 1..1000\nparam c = 1..1000\nparam d = 1..1000\nrequire a < b\nlong = "
      "close > a");
  const Combinations sample = study::sample_of(vast, 100, 1).combinations;
  ASSERT_EQ(sample.count, 100);
  int neighbours = 0;
  for (std::size_t index = 1; index < sample.count; ++index) {
    EXPECT_TRUE(vast.allows(sample[index]));
    neighbours += sample[index][3] == sample[index - 1][3] + 1;
  }
  EXPECT_GE(neighbours, 40);
  EXPECT_LE(neighbours, 50);
}

ResultTable results(std::vector<double> lengths, std::vector<double> pnl, std::vector<double> trades) {
  ResultTable table;
  table.add_numbers("length", std::move(lengths));
  table.add_numbers("pnl_pct", std::move(pnl));
  table.add_wholes("trades", std::move(trades));
  return table;
}

TEST(Compare, HoldsEachCombinationToTheGateOrToParity) {
  const ResultTable right = results({0.3, 7}, {-50, 20}, {1000, 300});
  const auto verdicts = [&](double pnl, double trades) {
    const ResultTable other = results({7, 0.1 + 0.2}, {20, pnl}, {300, trades});
    return std::pair(compare(right, other).passed(), compare(right, other, Standard::parity).passed());
  };
  EXPECT_EQ(verdicts(-50 + 9e-7, 1000), std::pair(true, true));
  EXPECT_EQ(verdicts(-50 + 2e-6, 1000), std::pair(false, true));
  EXPECT_EQ(verdicts(-50, 1001), std::pair(false, true));
  EXPECT_EQ(verdicts(-55, 990), std::pair(false, true));
  EXPECT_EQ(verdicts(-55.01, 1000), std::pair(false, false));
  EXPECT_EQ(verdicts(-50, 989), std::pair(false, false));
  EXPECT_EQ(verdicts(NAN, 1000), std::pair(false, false));
}

TEST(Compare, ReportsTheSizeOfTheDifferences) {
  const Comparison found = compare(results({1, 2, 3}, {1, 2, 3}, {400, 500, 600}),
                                   results({1, 2, 3}, {1, 3.5, 2}, {400, 504, 598}), Standard::parity);
  EXPECT_EQ(found.differing, 2);
  EXPECT_EQ(found.max_pnl_difference, 1.5);
  EXPECT_EQ(found.max_trade_difference, 4);
  EXPECT_EQ(found.total_trade_difference, 6);
  EXPECT_EQ(found.total_trades, 1500);
}

TEST(Compare, FailsOnAMissingOrExtraRowAndRefusesNoRows) {
  const ResultTable two = results({1, 2}, {5, 5}, {9, 9});
  EXPECT_EQ(compare(two, two.head(1)).first_failure, "length=2: only in the first table");
  EXPECT_EQ(compare(two.head(1), two).first_failure, "length=2: only in the second table");
  EXPECT_THAT([&] { compare(two.head(0), two.head(0)); }, refuses("no rows"));
}

}  // namespace
}  // namespace hullspeed::test
