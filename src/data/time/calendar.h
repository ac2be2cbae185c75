// The dates and clock times of bars, in the bars' time zone.
#pragma once

#include <cstdint>
#include <vector>

#include "hullspeed/bars.h"

namespace hullspeed::data {

/// `weekday` is 0 on Monday. `day_number` counts dates from 1970-01-01.
enum class CalendarField : std::uint8_t { hour, minute, weekday, day_number };

/// The field for each bar's opening time. The bars must have times.
std::vector<double> calendar_field(const Bars& bars, CalendarField field);

/// The dates that hold a bar, in order. Without times, each bar is a day.
struct Days {
  std::vector<std::int32_t> last_bar;
  std::vector<std::int32_t> day_number;  ///< Empty without times.
};
Days days_of(const Bars& bars);

}  // namespace hullspeed::data
