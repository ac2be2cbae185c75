#pragma once

#include <algorithm>

#include "trading/market.h"
#include "trading/tally.h"

namespace hullspeed::trading {

/// Keeps the part of a Tally that follows from the equity at each close of a range.
class EquityTally {
 public:
  EquityTally(const data::Days& days, Range range)
      : day_end_(std::ranges::lower_bound(days.last_bar, static_cast<std::int32_t>(range.begin))),
        last_bar_(range.end - 1) {}

  /// Call for each bar of the range in turn. The range's last bar ends a day too.
  void add(std::size_t bar, double equity, Tally& tally) {
    peak_ = std::max(peak_, equity);
    tally.trough = std::min(tally.trough, equity / peak_);
    tally.equity = equity;
    if (bar != static_cast<std::size_t>(*day_end_) && bar != last_bar_) return;
    ++day_end_;
    double terms[day_sum_count];
    day_terms(equity, yesterday_, terms);
    for (int i = 0; i < day_sum_count; ++i) tally.day_sums[i] += terms[i];
    yesterday_ = equity;
  }

 private:
  std::vector<std::int32_t>::const_iterator day_end_;
  std::size_t last_bar_;
  double peak_ = 1;
  double yesterday_ = 1;
};

}  // namespace hullspeed::trading
