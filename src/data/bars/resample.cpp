// Merges bars into longer ones, and works out when each longer bar becomes known.
#include "data/bars/resample.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/bars/storage.h"
#include "data/time/period.h"
#include "hullspeed/data.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

/// The step from the bar before. Days are measured by the clock, so that the short one in spring is a day.
std::int64_t step_before(std::span<const Time> times, std::size_t bar, Zone& zone) {
  if (times[bar] - longest_span > times[bar - 1]) return longest_span;
  const std::int64_t step = times[bar] - times[bar - 1];
  if (step < 23 * one_hour) return step;
  const std::int64_t by_clock = zone.clock(times[bar]) - zone.clock(times[bar - 1]);
  return by_clock > 0 && by_clock % one_day == 0 ? by_clock : step;
}

Time closing_time(Time open, std::int64_t length, Zone& zone) {
  const bool whole_days = length > 0 && length % one_day == 0;
  return whole_days ? zone.utc_times(zone.clock(open) + length).first : open + length;
}

/// A compensated sum, so that totals of decimal volumes compare as equal when the exact totals are.
double total(std::span<const double> values) {
  double sum = 0, lost = 0;
  for (const double value : values) {
    const double next = sum + value;
    lost += std::abs(sum) >= std::abs(value) ? (sum - next) + value : (value - next) + sum;
    sum = next;
  }
  return sum + lost;
}

/// Gives a longer bar's value from the values of the bars within it.
using MergeFunction = double (*)(std::span<const double>);

MergeFunction merge_for(std::string_view name) {
  using Values = std::span<const double>;
  if (name == "open") return [](Values values) { return values.front(); };
  if (name == "high") return [](Values values) { return std::ranges::max(values); };
  if (name == "low") return [](Values values) { return std::ranges::min(values); };
  if (name == "volume") return total;
  return [](Values values) { return values.back(); };
}

}  // namespace

Resampled resample(const Bars& bars, std::int64_t period) {
  if (bars.times.empty()) throw Error("timeframe() needs data with a time column");
  Zone zone(bars.timezone);
  std::int64_t length = bars.count > 1 ? longest_span : 0;
  for (std::size_t bar = 1; bar < std::min<std::size_t>(bars.count, 100); ++bar) {
    length = std::min(length, step_before(bars.times, bar, zone));
  }
  if (length > period) {
    throw Error(fmt::format("the timeframe {} is shorter than the data's bars of {}{}", format_span(period),
                            format_span(length), length == longest_span ? " or more" : ""));
  }

  Resampled result;
  result.visible.resize(bars.count);
  std::vector<Time> times;
  std::vector<std::size_t> starts;
  Time end = no_time;
  bool finished = true;
  for (std::size_t bar = 0; bar < bars.count; ++bar) {
    const Time time = bars.times[bar];
    if (finished || time >= end) {
      // Bars that turn out shorter than the first ones can arrive after their period's value was shown.
      // Changing that value would be a look ahead, so they go to the next period.
      if (time < end) length = std::min(length, step_before(bars.times, bar, zone));
      const Period next = period_at(zone, std::max(time, end), period);
      times.push_back(std::max(next.begin, end));
      starts.push_back(bar);
      end = next.end;
    }
    finished = closing_time(time, length, zone) >= end;
    result.visible[bar] = static_cast<std::int32_t>(starts.size()) - (finished ? 1 : 2);
  }
  starts.push_back(bars.count);

  Bars& longer = result.bars;
  longer.count = times.size();
  longer.timezone = bars.timezone;
  longer.times = keep(longer.storage, std::move(times));
  for (const Column& column : bars.columns) {
    const MergeFunction merge = merge_for(column.name);
    std::vector<double> values(longer.count, std::nan(""));
    for (std::size_t i = 0; i < longer.count && column.problem.empty(); ++i) {
      values[i] = merge(column.values.subspan(starts[i], starts[i + 1] - starts[i]));
    }
    longer.columns.push_back({column.name, keep(longer.storage, std::move(values)), column.problem});
  }
  return result;
}

}  // namespace hullspeed::data
