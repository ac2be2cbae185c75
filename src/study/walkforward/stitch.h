// Trading each fold's choice over its test span, and joining the spans into one account.
#pragma once

#include <span>
#include <vector>

#include "data/time/calendar.h"
#include "hullspeed/walkforward.h"
#include "trading/record.h"

namespace hullspeed::study {

/// One record for each fold, each from an equity of 1.
std::vector<Record> trade_test_spans(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                                     const StudyOptions& options);

/// Each span starts flat, with the equity that the one before ended on. So a position that is open at a
/// span's last close leaves there, and pays for it. `range` is all the spans together.
Record stitch(std::span<const Record> spans, const data::Days& days, Range range);

}  // namespace hullspeed::study
