// Trading each fold's choice over its test span, and joining the spans into one account.
#pragma once

#include <span>
#include <vector>

#include "engine/reference/trading.h"
#include "hullspeed/walkforward.h"

namespace hullspeed::study {

/// One fold's test span, traded from an equity of 1.
struct TestSpan {
  Tally swept;               ///< As a sweep of the span has it, with a last position left open.
  reference::Record record;  ///< With that position closed, so that `open_trade` is also the last trade.
};

/// One for each fold, from the reference engine's trade loop.
std::vector<TestSpan> trade_test_spans(const Strategy& strategy, const Bars& bars,
                                       std::span<const Fold> folds, const StudyOptions& options);

/// Each span starts with the equity that the one before ended on. `range` is all the spans together.
reference::Record stitch(std::span<const TestSpan> spans, const data::Days& days, Range range);

}  // namespace hullspeed::study
