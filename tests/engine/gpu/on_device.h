// Sweeps on the device under test, checked against the reference.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "hullspeed/data.h"
#include "support/agreement.h"
#include "support/engines.h"

namespace hullspeed::test {

/// Prices on a coarse tick, so that averages tie, and with a day to every 96 bars.
inline Bars ticked_bars(std::size_t count) {
  return synth(
      {.count = count, .start_price = 100, .volatility = 0.003, .tick = 0.1, .bar_length = 15 * minute});
}

inline Outcome expect_as_reference(Engine& engine, const Sweep& sweep) {
  Outcome outcome = engine.run(sweep.job());
  EXPECT_EQ(difference(sweep, reference_engine().run(sweep.job()), outcome), "") << sweep.strategy.text();
  return outcome;
}

inline auto throws_error_saying(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace hullspeed::test
