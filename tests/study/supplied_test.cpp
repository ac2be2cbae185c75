// tests/python/test_functions.py holds the trades that supplied functions give to those of built-in ones.
#include "lang/supplied.h"

#include <gmock/gmock.h>

#include "hullspeed/data.h"
#include "hullspeed/sweep.h"

namespace hullspeed::test {
namespace {

TEST(Supplied, IsCalledOnceForEachSetOfArgumentsOnAnyNumberOfThreads) {
  std::map<double, int> calls;
  const auto scaled_open = [&](const Bars& bars, std::span<const double> arguments) {
    ++calls[arguments[0]];
    std::vector<double> values;
    for (const double open : bars.values("open")) values.push_back(open * (1 + arguments[0] / 1e5));
    return values;
  };
  const Strategy strategy = Strategy::parse_with(
      {{"f", scaled_open}}, "param n = 1..40\nparam lag = 0..99\nlong = close > f(n)[lag]");
  const Bars bars = synth({.count = 300});
  SweepOptions options;
  options.engine.threads = 4;
  EXPECT_EQ(sweep(strategy, bars, options).rows.rows(), 4000);
  sweep(strategy, bars, options);
  EXPECT_EQ(calls.size(), 40);
  EXPECT_THAT(calls, testing::Each(testing::Pair(testing::_, 1)));
}

TEST(Supplied, KeepsValuesOnlyWhileTheirBarsExist) {
  int calls = 0;
  const auto closes = [&](const Bars& bars, std::span<const double>) {
    ++calls;
    return std::vector(bars.values("close").begin(), bars.values("close").end());
  };
  lang::SuppliedValues values({{"f", closes}});
  const std::array<lang::SuppliedCall, 1> call{};
  for (const int seed : {1, 1, 2}) {
    const Bars bars = synth({.count = 9, .seed = static_cast<std::uint64_t>(seed)});
    for (int again = 0; again < 2; ++again)
      EXPECT_EQ(values.values(call, {bars, bars})[0][8], bars.values("close")[8]);
  }
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace hullspeed::test
