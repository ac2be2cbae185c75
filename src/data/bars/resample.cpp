// Merges bars into longer ones, and works out when each longer bar becomes known.
#include "data/bars/resample.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/bars/storage.h"
#include "data/bars/sum.h"
#include "data/time/bar_length.h"
#include "hullspeed/data.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

/// The shortest of the first steps, since taking bars for longer than they are would finish periods early.
Span shortest_length(const Bars& bars, Span period, Zone& zone) {
  std::int64_t step = bars.count > 1 ? longest_span : 0;
  for (std::size_t bar = 1; bar < std::min<std::size_t>(bars.count, 100); ++bar) {
    step = std::min(step, step_before(bars.times, bar, zone));
  }
  const Span length = period.months > 0 ? in_months_if_near(step) : Span{step};
  if (length.length <= period.length) return length;
  throw Error(fmt::format("the timeframe {} is shorter than the data's bars of {}{}", text_of(period),
                          text_of(length), step == longest_span ? " or more" : ""));
}

double total(std::span<const double> values) {
  double sum = 0, lost = 0;
  for (const double value : values) add_compensated(sum, lost, value);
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

Grouping group_bars(const Bars& bars, Span period) {
  if (bars.times.empty()) throw Error("timeframe() needs data with a time column");
  Timetable timetable(bars);
  Span length = shortest_length(bars, period, timetable.zone());
  const bool complete = bars.calendar == "data";
  Grouping groups;
  groups.visible.resize(bars.count);
  Time end = no_time;
  for (std::size_t bar = 0; bar < bars.count; ++bar) {
    const Time time = bars.times[bar];
    if (time >= end) {
      const Period next = timetable.period_at(time, period);
      groups.times.push_back(std::max(next.begin, end));
      groups.starts.push_back(bar);
      end = next.end;
    }
    bool finished = timetable.after(time, length) >= end;
    const bool is_last = bar + 1 == bars.count;
    if (!is_last && bars.times[bar + 1] >= end) {
      finished = finished || complete;
      groups.late += finished ? 0 : 1;
    } else if (!is_last && finished) {
      length = {step_before(bars.times, bar + 1, timetable.zone())};
      groups.shortened = true;
      finished = false;
    }
    groups.visible[bar] = static_cast<std::int32_t>(groups.starts.size()) - (finished ? 1 : 2);
  }
  groups.starts.push_back(bars.count);
  return groups;
}

Resampled resample(const Bars& bars, Span period, bool shows_unfinished) {
  Grouping groups = group_bars(bars, period);
  const std::vector<std::size_t>& starts = groups.starts;
  Resampled result{.visible = std::move(groups.visible)};
  for (std::size_t i = 0; shows_unfinished && i < groups.times.size(); ++i)
    std::fill(result.visible.data() + starts[i], result.visible.data() + starts[i + 1],
              static_cast<std::int32_t>(i));
  Bars& longer = result.bars;
  longer.count = groups.times.size();
  longer.symbol = bars.symbol;
  longer.timezone = bars.timezone;
  longer.session = bars.session;
  longer.calendar = bars.calendar;
  longer.times = keep(longer.storage, std::move(groups.times));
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

Resampled align(const Bars& bars, const Bars& other, Span period, bool shows_unfinished) {
  if (bars.times.empty() || other.times.empty())
    throw Error(fmt::format("to read {}, both it and the traded bars need a time column", other.symbol));
  const Resampled longer = period.length > 0 ? resample(other, period, shows_unfinished) : Resampled{other};
  const std::vector<Time> closes = closing_times_in_hindsight(bars),
                          other_closes = closing_times_in_hindsight(other);
  Resampled result{longer.bars, std::vector<std::int32_t>(bars.count)};
  std::size_t seen = 0;
  for (std::size_t bar = 0; bar < bars.count; ++bar) {
    while (seen < other.count &&
           (shows_unfinished ? other.times[seen] < closes[bar] : other_closes[seen] <= closes[bar])) {
      ++seen;
    }
    result.visible[bar] =
        seen == 0 || period.length == 0 ? static_cast<std::int32_t>(seen) - 1 : longer.visible[seen - 1];
  }
  return result;
}

}  // namespace hullspeed::data
