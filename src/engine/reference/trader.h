// Takes one combination's broker through every bar.
#pragma once

#include <vector>

#include "engine/series_stream.h"
#include "trading/market.h"
#include "trading/record.h"

namespace hullspeed::reference {

/// Which of a Record's lists to fill.
struct Keep {
  bool trades = true;
  bool equity = true;
  bool series = false;
  bool levels = false;
};

/// Every series that is read at a close. Any may be absent.
std::vector<plan::NodeId> series_read(const plan::Plan& plan, std::size_t combination, Keep keep);

/// Trades a plan that was made for the broker over each range. `stream` computes the series that do not read
/// the position.
std::vector<Record> trade(const plan::Plan& plan, const SeriesStream& stream, const Market& market,
                          std::span<const Range> ranges, Keep keep, Monitor* monitor);

}  // namespace hullspeed::reference
