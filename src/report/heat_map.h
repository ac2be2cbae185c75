// The scores of a sweep's rows, gathered in cells along some of its parameters.
#pragma once

#include <span>
#include <vector>

#include "base/value.h"
#include "hullspeed/metrics.h"
#include "hullspeed/table.h"

namespace hullspeed::report {

/// A parameter, with neighbouring values merged into bins if there are many.
struct HeatAxis {
  /// `values` must rise.
  HeatAxis(std::size_t of_parameter, std::span<const double> values, std::size_t most_bins);

  std::size_t parameter;
  std::vector<double> lows, highs;
};

/// The scores, in one metric, of all the combinations that fall in one cell.
struct HeatCell {
  double best = not_a_number;
  double sum = 0;
  double count = 0;

  double mean() const { return sum / count; }
};

struct HeatMap {
  HeatMap(std::vector<HeatAxis> its_axes, std::vector<Metric> its_metrics);
  /// The rows begin with the parameters, and end with the metrics.
  void add(const ResultTable& rows);

  std::vector<HeatAxis> axes;
  std::vector<Metric> metrics;
  std::vector<std::vector<HeatCell>> cells;  ///< For each metric. The first axis runs fastest.
};

/// The score that takes the neutral colour: 0, or for a profit factor 1.
double neutral_score(Metric metric);
bool may_be_negative(Metric metric);

}  // namespace hullspeed::report
