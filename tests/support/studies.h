#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "hullspeed/hullspeed.h"
#include "support/errors.h"

namespace hullspeed::test {

inline constexpr Time hour = 3'600'000'000'000;
inline constexpr Time day = 24 * hour;

inline Bars walk_of(std::size_t count, std::uint64_t seed = 1, Time bar_length = day) {
  return synth({.count = count, .seed = seed, .volatility = 0.01, .bar_length = bar_length});
}

/// The bars with one column added or replaced.
inline Bars with_column(Bars bars, const std::string& name, std::vector<double> values) {
  auto storage = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<double>>>(
      bars.storage, std::move(values));
  std::erase_if(bars.columns, [&](const Column& column) { return column.name == name; });
  bars.columns.push_back({name, storage->second});
  bars.storage = storage;
  return bars;
}

inline Strategy averages() {
  return Strategy::parse(R"(
param fast = 2..10 step 2
param slow = 8..40 step 8
require fast < slow
long = sma(close, fast) > sma(close, slow)
short = sma(close, fast) < sma(close, slow)
fee = 0.05%
)");
}

inline auto near(double expected) {
  return testing::NanSensitiveDoubleNear(expected,
                                         std::isnan(expected) ? 0 : 1e-9 * (1 + std::abs(expected)));
}

}  // namespace hullspeed::test
