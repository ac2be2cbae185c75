// The verdict on a walk-forward study.
#pragma once

#include "hullspeed/walkforward.h"
#include "study/overfit/sharpe.h"

namespace hullspeed::study {

/// What a walk-forward's folds and its stitched daily returns say, in plain words.
Verdict verdict_on(const WalkForward& walk, Metric chosen_by, const DailyReturns& stitched);

}  // namespace hullspeed::study
