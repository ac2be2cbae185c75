// TEST_P(EveryEngine, ...) runs on the reference and on one engine of each family.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/engines.h"
#include "support/fixtures.h"

namespace hullspeed::test {

class EveryEngine : public testing::TestWithParam<TestedEngine> {
 protected:
  static Outcome run(const Sweep& sweep) { return GetParam().run(sweep.job()); }
  static std::vector<Trade> trades(std::string_view strategy, const Bars& bars) {
    return run(Sweep(strategy, bars)).trades.front();
  }
  static double score(std::string_view strategy, const Bars& bars, Metric metric);

  /// For each of the last `count` bars, `1` if the engine acts on the condition there, and `0` if not.
  static std::string holds(std::string_view condition, const Bars& bars, std::size_t count);
  /// Expects these last values, with NaN for undefined. Engines show no series, so rules close in on each.
  static void expect_values(std::string_view expression, const Bars& bars, const std::vector<double>& last,
                            double relative_error = 0);
};

}  // namespace hullspeed::test
