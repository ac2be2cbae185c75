// The heat maps and best rows that a Survey gathers from a sweep for its report.
#pragma once

#include <cstdint>
#include <vector>

#include "hullspeed/choice.h"
#include "hullspeed/study.h"
#include "report/heat_map.h"

namespace hullspeed::report {

/// A summary of a grid's scores, whose size does not grow with the grid.
struct Landscape {
  Strategy strategy;
  ChoiceRule rule;
  Ranking best;
  std::uint64_t combinations = 0;
  std::vector<Metric> metrics;
  /// One for each pair of swept parameters, or for the only one. Of three or more, the last is over them all.
  std::vector<HeatMap> maps;
};

}  // namespace hullspeed::report
