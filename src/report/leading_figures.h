// The figures that a report shows first. They come from equity, so they follow the size of each trade.
#pragma once

#include <span>

#include "hullspeed/study.h"

namespace hullspeed::report {

/// One row, with every metric of one combination.
ResultTable all_scores(const Strategy& strategy, const Bars& bars, std::span<const double> combination,
                       const StudyOptions& options);

/// The leading figures out of `known`, and then the other fields of `scores`. Both hold one row of metrics.
ResultTable with_leading_figures(const ResultTable& scores, const ResultTable& known);

/// The rows, with the leading figures that they have moved up to follow the parameters.
ResultTable leading_figures_first(ResultTable rows, std::size_t parameters);

}  // namespace hullspeed::report
