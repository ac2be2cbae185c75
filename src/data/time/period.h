// Divides time into periods, such as hours or days, by the clocks of a time zone.
#pragma once

#include "data/time/zone.h"

namespace hullspeed::data {

/// The times from `begin` up to, but not including, `end`.
struct Period {
  Time begin = 0, end = 0;
};

/// The period of that length which holds `time`, by the zone's clocks. Periods shorter than a day start
/// afresh each midnight, weeks start on Monday, and all others count from 1970-01-01.
Period period_at(Zone& zone, Time time, std::int64_t length);

}  // namespace hullspeed::data
