#pragma once

#include "data/time/zone.h"

namespace hullspeed::data {

struct Period {
  Time begin = 0, end = 0;
};

/// The period of that length which holds `time`, by the zone's clocks. Periods shorter than a day start
/// afresh each midnight, weeks start on Monday, and all others count from 1970-01-01.
Period period_at(Zone& zone, Time time, std::int64_t length);

}  // namespace hullspeed::data
