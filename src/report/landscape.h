// The heat maps and best rows that a Survey gathers from a sweep for its report.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/value.h"
#include "hullspeed/choice.h"
#include "hullspeed/study.h"

namespace hullspeed::report {

/// A swept parameter, with neighbouring values merged into bins if there are many.
struct HeatAxis {
  std::size_t parameter = 0;
  std::vector<double> lows;
  std::vector<double> highs;
};

/// The scores, in one metric, of all the combinations that fall in one cell.
struct HeatCell {
  double best = not_a_number;
  double sum = 0;
  double count = 0;
};

/// The scores over one pair of swept parameters.
struct HeatMap {
  std::array<std::size_t, 2> axes{};  ///< The same twice, if only one parameter is swept.
  std::vector<HeatCell> cells;        ///< By the second axis, then the first, then the metric.
};

/// A summary of a grid's scores, whose size does not grow with the grid.
struct Landscape {
  Strategy strategy;
  ChoiceRule rule;
  Ranking best;
  std::uint64_t combinations = 0;
  std::vector<Metric> metrics;
  std::vector<HeatAxis> axes;
  std::vector<HeatMap> maps;  ///< One for each pair of axes.
};

}  // namespace hullspeed::report
