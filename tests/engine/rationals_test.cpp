// The reference against exact arithmetic.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <optional>

#include "support/random_cases.h"

namespace hullspeed::test {
namespace {

using Exact =
    boost::multiprecision::number<boost::multiprecision::cpp_rational_backend, boost::multiprecision::et_off>;

/// Defined from bar `first` on.
struct ExactSeries {
  std::vector<Exact> values;
  std::size_t first = 0;
};

ExactSeries average(const ExactSeries& x, int n, bool weighted) {
  ExactSeries result{std::vector<Exact>(x.values.size()), x.first + n - 1};
  for (std::size_t bar = result.first; bar < x.values.size(); ++bar) {
    Exact total;
    for (int age = 0; age < n; ++age)
      total += weighted ? x.values[bar - age] * (n - age) : x.values[bar - age];
    result.values[bar] = total / (weighted ? n * (n + 1) / 2 : n);
  }
  return result;
}
ExactSeries sma(const ExactSeries& x, int n) { return average(x, n, false); }
ExactSeries wma(const ExactSeries& x, int n) { return average(x, n, true); }

template <class Formula>
ExactSeries combine(const ExactSeries& a, const ExactSeries& b, Formula formula) {
  ExactSeries result{a.values, std::max(a.first, b.first)};
  for (std::size_t bar = result.first; bar < a.values.size(); ++bar)
    result.values[bar] = formula(a.values[bar], b.values[bar]);
  return result;
}
ExactSeries operator-(const ExactSeries& a, const ExactSeries& b) {
  return combine(a, b, std::minus<Exact>());
}
ExactSeries operator*(const ExactSeries& a, const ExactSeries& b) {
  return combine(a, b, std::multiplies<Exact>());
}
ExactSeries variance(const ExactSeries& x, int n) { return sma(x * x, n) - sma(x, n) * sma(x, n); }

ExactSeries ema(const ExactSeries& x, int n) {
  ExactSeries result = sma(x, n);
  for (std::size_t bar = result.first + 1; bar < x.values.size(); ++bar) {
    result.values[bar] = (result.values[bar - 1] * (n - 1) + x.values[bar] * 2) / (n + 1);
  }
  return result;
}

/// A walk of one tick at a time, as decimals and as the doubles nearest to them.
struct Ticks {
  Ticks(std::uint64_t seed, std::size_t count) {
    Dice dice(seed);
    const std::int64_t per_unit = dice.pick<std::int64_t>({10, 100, 1000, 100'000'000});
    std::int64_t tick = dice.pick({317, 4127, 3'000'017});
    std::vector<double> closes;
    for (std::size_t bar = 0; bar < count; ++bar) {
      tick += dice.pick({-1, 0, 0, 1});
      close.values.push_back(Exact(tick) / per_unit);
      closes.push_back(static_cast<double>(tick) / static_cast<double>(per_unit));
    }
    bars = bars_of({{"close", closes}});
  }

  ExactSeries close;
  Bars bars;
};

TEST(Rationals, ComparisonsOfDecimalPricesAreExact) {
  int ties = 0, noisy_ties = 0;
  for (const std::uint64_t seed : seeds(6)) {
    const Ticks ticks(seed, 150);
    const ExactSeries& x = ticks.close;
    const auto expect_signs = [&](const std::string& left, const std::string& right, const ExactSeries& gap) {
      SCOPED_TRACE(fmt::format("HULLSPEED_SEED={}: {} against {}", seed, left, right));
      const auto signs = values_of(fmt::format("({0} > {1}) - ({0} < {1})", left, right), ticks.bars);
      const auto gaps = values_of(fmt::format("{} - ({})", left, right), ticks.bars);
      EXPECT_TRUE(std::isnan(signs[gap.first - 1]));
      for (std::size_t bar = gap.first; bar < signs.size(); ++bar) {
        ASSERT_EQ(signs[bar], gap.values[bar].sign()) << "at bar " << bar;
        ties += signs[bar] == 0;
        noisy_ties += signs[bar] == 0 && gaps[bar] != 0;
      }
    };
    expect_signs("sma(close, 3)", "sma(close, 6)", sma(x, 3) - sma(x, 6));
    expect_signs("wma(close, 3)", "sma(close, 2)", wma(x, 3) - sma(x, 2));
    const ExactSeries raw_hull =
        combine(wma(x, 2), wma(x, 4), [](const Exact& half, const Exact& full) { return 2 * half - full; });
    expect_signs("hma(close, 4)", "close", wma(raw_hull, 2) - x);
    // Squares keep the sign, and are rational where the deviation is not.
    const ExactSeries distance = x - sma(x, 4);
    expect_signs("abs(close - sma(close, 4))", "stdev(close, 4)", distance * distance - variance(x, 4));
  }
  EXPECT_GT(ties, 0);
  EXPECT_GT(noisy_ties, 0) << "plain doubles would have passed";
}

TEST(Rationals, ValuesAreWithinAFewRoundings) {
  for (const std::uint64_t seed : seeds(3)) {
    const Ticks ticks(seed, 60);
    ExactSeries x;
    for (const double close : ticks.bars.values("close")) x.values.emplace_back(close);
    const auto expect_near = [&](const char* expression, const ExactSeries& exact) {
      const std::vector<double> values = values_of(expression, ticks.bars);
      for (std::size_t bar = exact.first; bar < values.size(); ++bar) {
        const auto expected = static_cast<double>(exact.values[bar]);
        ASSERT_NEAR(values[bar], expected, 1e-15 * expected)
            << expression << " at bar " << bar << ", HULLSPEED_SEED=" << seed;
      }
    };
    expect_near("sma(close, 40)", sma(x, 40));
    expect_near("wma(close, 40)", wma(x, 40));
    expect_near("variance(close, 10)", variance(x, 10));
    expect_near("ema(close, 5)", ema(x, 5));
  }
}

TEST(Rationals, TradesAndTheirSumAreExact) {
  const Ticks ticks(1, 200);
  const ExactSeries gap = sma(ticks.close, 2) - sma(ticks.close, 4);
  std::vector<std::size_t> exits;
  Exact total, entry;
  int side = 0;
  for (std::size_t bar = gap.first; bar < gap.values.size(); ++bar) {
    if (gap.values[bar].sign() == side) continue;
    if (side != 0) {
      total += side * (ticks.close.values[bar] / entry - 1) - Exact(9) / 10'000;
      exits.push_back(bar);
    }
    side = gap.values[bar].sign();
    entry = ticks.close.values[bar];
  }

  const Sweep sweep(
      "gap = sma(close, 2) - sma(close, 4)\nlong = gap > 0\nshort = gap < 0\nfee = 0.09%\nfill = close",
      ticks.bars);
  const reference::Detail detail = reference::detail(sweep.job());
  ASSERT_GT(exits.size(), 20);
  ASSERT_EQ(detail.trades.size(), exits.size());
  for (std::size_t i = 0; i < exits.size(); ++i) EXPECT_EQ(detail.trades[i].exit_bar, exits[i]);
  EXPECT_NEAR(detail.scores.front(), static_cast<double>(100 * total), 1e-11);
}

}  // namespace
}  // namespace hullspeed::test
