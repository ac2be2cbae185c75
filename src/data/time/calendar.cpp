// Finds each bar's hour, weekday and date, and groups bars into days.
#include "data/time/calendar.h"

#include <algorithm>
#include <numeric>

#include "data/time/period.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

std::int64_t field_of(Time clock, CalendarField field) {
  const std::int64_t day = floor_divide(clock, one_day);
  switch (field) {
    case CalendarField::hour: return (clock - day * one_day) / one_hour;
    case CalendarField::minute: return (clock - day * one_day) / one_minute % 60;
    case CalendarField::weekday: return day + 3 - floor_to(day + 3, 7);
    case CalendarField::day_number: break;
  }
  return day;
}

/// The first bar after `from` that opens at `time` or later. The cost is the logarithm of the distance.
std::size_t next_bar_from(std::span<const Time> times, std::size_t from, Time time) {
  std::size_t step = 1;
  for (; from + step < times.size() && times[from + step] < time; step *= 2) from += step;
  const Time* end = times.data() + std::min(from + step, times.size());
  return std::lower_bound(times.data() + from + 1, end, time) - times.data();
}

}  // namespace

std::vector<double> calendar_field(const Bars& bars, CalendarField field) {
  if (bars.times.size() != bars.count) throw Error("hours and dates need data with a time column");
  Zone zone(bars.timezone);
  std::vector<double> values(bars.count);
  for (std::size_t bar = 0; bar < bars.count; ++bar) {
    values[bar] = static_cast<double>(field_of(zone.clock(bars.times[bar]), field));
  }
  return values;
}

Days days_of(const Bars& bars) {
  Days days;
  if (bars.times.empty()) {
    days.last_bar.resize(bars.count);
    std::iota(days.last_bar.begin(), days.last_bar.end(), 0);
    return days;
  }
  Zone zone(bars.timezone);
  for (std::size_t bar = 0; bar < bars.count;) {
    const Time time = bars.times[bar];
    days.day_number.push_back(static_cast<std::int32_t>(floor_divide(zone.clock(time), one_day)));
    bar = next_bar_from(bars.times, bar, period_at(zone, time, one_day).end);
    days.last_bar.push_back(static_cast<std::int32_t>(bar - 1));
  }
  return days;
}

}  // namespace hullspeed::data
