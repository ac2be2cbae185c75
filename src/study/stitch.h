// Trading each fold's choice over its test span, and joining the spans into one account.
#pragma once

#include <span>
#include <vector>

#include "engine/reference/trading.h"
#include "hullspeed/walkforward.h"

namespace hullspeed::study {

/// One record for each fold, from the reference engine, each from an equity of 1.
std::vector<reference::Record> trade_test_spans(const Strategy& strategy, const Bars& bars,
                                                std::span<const Fold> folds, const StudyOptions& options);

/// Each span starts with the equity that the one before ended on. `range` is all the spans together.
reference::Record stitch(std::span<const reference::Record> records, const data::Days& days, Range range);

}  // namespace hullspeed::study
