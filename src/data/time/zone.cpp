// Looks up time zones in the system's database, through the date library.
#include "data/time/zone.h"

#include <date/tz.h>

#include <chrono>

#include "base/suggest.h"
#include "data/text.h"
#include "data/time/stamp.h"
#include "hullspeed/data.h"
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

/// Zone files in the "slim" format, such as conda-forge's, stop listing changes of the clocks once a rule
/// predicts them. The date library ignores that rule, so New York would stay on summer time from 2007 on.
bool zone_files_are_slim() {
  static const bool slim = [] {
    const auto& zones = date::get_tzdb().zones;
    const auto new_york = std::ranges::find(zones, "America/New_York", &date::time_zone::name);
    return new_york != zones.end() &&
           saturated(new_york->get_info(date::sys_days{date::year{2020} / 1 / 1}).end) > latest_time;
  }();
  return slim;
}

template <class LocalInfo>
Zone::UtcTimes utc_times_from(const LocalInfo& info, Time clock) {
  if (info.result == LocalInfo::nonexistent)
    return {saturated(info.first.end), saturated(info.first.end), true};
  const auto& later = info.result == LocalInfo::ambiguous ? info.second : info.first;
  return {clock - info.first.offset.count() * one_second, clock - later.offset.count() * one_second};
}

template <class SysInfo>
Zone::OffsetPeriod offset_period_from(const SysInfo& info) {
  return {saturated(info.begin), saturated(info.end), info.offset.count() * one_second};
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
#if __cpp_lib_chrono >= 201907L  // The standard library has time zones, and follows their rules.
  if (zone_files_are_slim()) {
    current_ = offset_period_from(std::chrono::locate_zone(rules_->name())->get_info(whole_seconds(time)));
    return;
  }
#endif
  const OffsetPeriod found = offset_period_from(rules_->get_info(whole_seconds(time)));
  // No rule for daylight saving that is still in force began before 1996.
  constexpr Time start_of_1996 = 9'496 * one_day;
  if (found.begin >= start_of_1996 && found.end > latest_time && zone_files_are_slim()) {
    throw Error("this system's zone files do not list the changes of the clocks in " + rules_->name() +
                " after " + format_time(found.begin).substr(0, 10) +
                ". Install zone files in the \"fat\" format, or give --timezone an offset such as +02:00");
  }
  current_ = found;
}

Zone::UtcTimes Zone::utc_times(Time clock) {
  const OffsetPeriod near = offset_period(clock);
  const Time time = clock - near.offset;
  if (rules_ == nullptr || (time - 2 * one_day > near.begin && time + 2 * one_day < near.end)) {
    return {time, time};
  }
  const std::chrono::seconds seconds = whole_seconds(clock).time_since_epoch();
#if __cpp_lib_chrono >= 201907L
  if (zone_files_are_slim()) {
    return utc_times_from(
        std::chrono::locate_zone(rules_->name())->get_info(std::chrono::local_seconds{seconds}), clock);
  }
#endif
  return utc_times_from(rules_->get_info(date::local_seconds{seconds}), clock);
}

}  // namespace hullspeed::data
