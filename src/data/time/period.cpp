// Finds where a period begins and ends, allowing for changes of the clocks.
#include "data/time/period.h"

#include <algorithm>

namespace hullspeed::data {
namespace {

Period clock_period(Time clock, std::int64_t length) {
  if (length < one_day) {
    const Time midnight = floor_to(clock, one_day);
    const Time begin = midnight + floor_to(clock - midnight, length);
    return {begin, std::min(begin + length, midnight + one_day)};
  }
  const Time origin = length % one_week == 0 ? -3 * one_day : 0;  // 1970-01-01 was a Thursday.
  const Time begin = origin + floor_to(clock - origin, length);
  return {begin, begin + length};
}

}  // namespace

Period period_at(Zone& zone, Time time, std::int64_t length) {
  Zone::OffsetPeriod current = zone.offset_period(time);
  const Period clock = clock_period(time + current.offset, length);
  Time begin = clock.begin - current.offset;
  if (begin < current.begin) begin = zone.utc_times(clock.begin).first;

  // A change of the clocks stretches or shrinks the period. It ends the period only if it jumps past the
  // end, or repeats the whole period: the hour that comes twice is two hourly bars, but part of one day.
  while (clock.end - current.offset >= current.end) {
    const Zone::OffsetPeriod next = zone.offset_period(current.end);
    const bool repeats = current.offset - next.offset >= length;
    if (repeats || current.end + next.offset >= clock.end) return {begin, current.end};
    current = next;
  }
  return {begin, clock.end - current.offset};
}

}  // namespace hullspeed::data
