#pragma once

#include <optional>
#include <vector>

#include "trading/tally.h"

namespace hullspeed {

/// What one combination did over one range.
struct Record {
  /// How the range would end if its open position left at the last close, and paid the costs of leaving.
  struct ClosedOut {
    Trade trade;
    Tally tally;  ///< Only its sums over trades differ.
    double equity;
  };

  Tally tally;
  std::vector<Trade> trades;
  std::vector<double> equity;           ///< At each close, from a start of 1.
  std::optional<Trade> open_trade;      ///< Valued at the last close, before the costs of leaving.
  std::optional<ClosedOut> closed_out;  ///< There is one whenever there is an open trade.
};

}  // namespace hullspeed
