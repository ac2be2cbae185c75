// The bars as trading sees them.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "data/time/calendar.h"
#include "hullspeed/bars.h"
#include "plan/plan.h"

namespace hullspeed {

/// What stops see of each bar. The high and low take in the open and close, since those prices traded too.
/// Without an open column a bar opens as near the previous close as its range allows, so a bar that has only
/// a close is that close throughout.
struct Candles {
  std::vector<double> open;
  std::vector<double> high;
  std::vector<double> low;
};

/// Works out each part when it is first asked for. Several threads may ask at once.
class Market {
 public:
  explicit Market(const Bars& bars) : bars_(bars), close_(bars.values("close")) {}

  std::span<const double> close() const { return close_; }
  /// The prices at which orders from rules fill.
  std::span<const double> fills(plan::Fill fill) const {
    return fill == plan::Fill::close ? close_ : bars_.values("open");
  }
  const Candles& candles() const;
  const data::Days& days() const;

 private:
  const Bars& bars_;
  std::span<const double> close_;
  mutable std::mutex mutex_;
  mutable Candles candles_;
  mutable data::Days days_;
};

}  // namespace hullspeed
