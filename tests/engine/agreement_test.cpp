// The test by which `--engine auto` decides whether to trust a GPU.
#include "engine/agreement.h"

#include <gtest/gtest.h>

#include <cmath>

#include "support/engines.h"
#include "support/fixtures.h"

namespace hullspeed::test {
namespace {

TEST(Agreement, OutcomesMustHaveTheSameTradesToTheLastBit) {
  const Sweep sweep("long = close > close[1]\nfill = close", bars_of({{"close", {1, 2, 3, 2.5}}}));
  const Outcome expected = reference_engine().run(sweep.job());
  Outcome actual = expected;
  EXPECT_TRUE(outcomes_agree(sweep.job(), expected, actual));
  actual.trades.front().at(0).exit_price = std::nextafter(2.5, 3.0);
  EXPECT_FALSE(outcomes_agree(sweep.job(), expected, actual));
}

}  // namespace
}  // namespace hullspeed::test
