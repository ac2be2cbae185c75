// Looks up time zones in the system's database, through the date library.
#include "data/time/zone.h"

#include <date/tz.h>

#include "base/suggest.h"
#include "data/text.h"
#include "data/time/stamp.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

Time saturated(date::sys_seconds moment) {
  constexpr std::int64_t most = std::numeric_limits<Time>::max() / one_second;
  return std::clamp<std::int64_t>(moment.time_since_epoch().count(), -most, most) * one_second;
}

date::sys_seconds whole_seconds(Time time) {
  return date::sys_seconds{std::chrono::seconds{floor_divide(time, one_second)}};
}

}  // namespace

Zone::Zone(const std::string& name) {
  if (name.empty()) return;
  if (const auto offset = read_offset(name)) {
    current_.offset = *offset;
    return;
  }
  for (const date::time_zone& zone : date::get_tzdb().zones) {
    if (same_word(zone.name(), name)) {
      rules_ = &zone;
      look_up(0);
      return;
    }
  }
  std::vector<std::string> names(date::get_tzdb().zones.size());
  std::ranges::transform(date::get_tzdb().zones, names.begin(), &date::time_zone::name);
  throw Error("--timezone " + shown(name) +
              " is not known. Give UTC, a name such as America/New_York, or an offset such as +02:00." +
              suggestion(name, names));
}

void Zone::look_up(Time time) {
  if (rules_ == nullptr) return;
  const date::sys_info info = rules_->get_info(whole_seconds(time));
  current_ = {saturated(info.begin), saturated(info.end), info.offset.count() * one_second};
}

Zone::UtcTimes Zone::utc_times(Time clock) {
  const OffsetPeriod near = offset_period(clock);
  const Time time = clock - near.offset;
  if (rules_ == nullptr || (time - 2 * one_day > near.begin && time + 2 * one_day < near.end)) {
    return {time, time};
  }
  const auto info = rules_->get_info(date::local_seconds{whole_seconds(clock).time_since_epoch()});
  if (info.result == date::local_info::nonexistent) {
    return {saturated(info.first.end), saturated(info.first.end), true};
  }
  const auto& later = info.result == date::local_info::ambiguous ? info.second : info.first;
  return {clock - info.first.offset.count() * one_second, clock - later.offset.count() * one_second};
}

}  // namespace hullspeed::data
