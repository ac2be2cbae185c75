#include "data/read/bar_maker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/bars/market_hours.h"
#include "data/bars/storage.h"
#include "data/bars/sum.h"
#include "data/read/join.h"
#include "data/read/ticks.h"
#include "data/read/times.h"
#include "data/time/bar_length.h"

namespace hullspeed::data {

void TimeSteps::add(Time time) {
  if (last != no_time) {
    if (time - longest_span < last && last - longest_span < time)
      shortest = std::min(shortest, std::abs(time - last));
    rose |= time > last;
    fell |= time < last;
  }
  earliest = std::min(earliest, time);
  latest = std::max(latest, time);
  last = time;
}

BarMaker::BarMaker(const ReadOptions& options, std::string source)
    : source_(std::move(source)),
      timezone_(options.timezone),
      session_(options.session.empty() ? "" : text_of(parse_session(options.session))),
      span_(parse_span(options.resample)),
      timetable_(options.timezone, options.session),
      options_(&options) {}

BarMaker::Rule BarMaker::rule_for(std::string_view name) {
  if (name == "open") return Rule::first;
  if (name == "high") return Rule::highest;
  if (name == "low") return Rule::lowest;
  // `volume_24h` and `volume_ma` are not amounts traded in one row.
  const bool volume = name.find("volume") != name.npos && !has_digit(name) && !name.ends_with("_ma");
  const bool amount = is_one_of(name,
                                "vol tickvol qty quote_qty quoteqty amount turnover count trades "
                                "tradecount trade_count number_of_trades");
  return volume || amount ? Rule::sum : Rule::last;
}

inline void BarMaker::put(Cell& cell, Rule rule, double value, Time time, bool wins_tie) {
  if (std::isnan(value)) return;
  const bool tie = time == cell.time;
  if (std::isnan(cell.value) || (rule == Rule::first && (tie ? !wins_tie : time < cell.time)) ||
      (rule == Rule::last && (tie ? wins_tie : time > cell.time)) ||
      (rule == Rule::highest && value > cell.value) || (rule == Rule::lowest && value < cell.value)) {
    cell = {value, 0, time};
  } else if (rule == Rule::sum) {
    add_compensated(cell.value, cell.lost, value);
  }
}

void BarMaker::begin_series(const Bars& rows) {
  if (are_ticks(rows)) {
    for (const char* name : {"open", "high", "low", "close"})
      series_.push_back({name, "close", "", rule_for(name)});
  }
  for (const Column& column : rows.columns) {
    if (std::ranges::count(series_, column.name, &Series::name) == 0)
      series_.push_back({column.name, column.name, "", rule_for(column.name)});
  }
}

std::size_t BarMaker::bar_at(Time begin) {
  const std::size_t count = bars_.size(), bar = bars_.try_emplace(bars_.end(), begin, count)->second;
  for (Series& series : series_) series.cells.resize(bars_.size());
  last_rows_.resize(bars_.size(), no_time);
  return bar;
}

void BarMaker::enter_period(Time time) {
  // Where the clocks go back, periods overlap. Going forward from the period before gives each time the same
  // one, in whatever order the rows come.
  const Time before = std::max(timetable_.period_at(time, span_).begin, earliest_time) - 1;
  period_ = timetable_.period_at(timetable_.period_at(before, span_).begin, span_);
  while (period_.end <= time) period_ = {period_.end, timetable_.period_at(period_.end, span_).end};
  if (period_.begin < earliest_time)
    throw Error(fmt::format("the first bar opens outside {}", supported_years));
  period_adjoins_ = timetable_.in_session(by_closes_ ? period_.begin - 1 : period_.end);
  bar_ = bar_at(period_.begin);
}

void BarMaker::add(const Bars& rows, bool dates_only) {
  if (series_.empty()) begin_series(rows);
  if (!steps_.rose && !steps_.fell) newest_first_ = is_newest_first(rows.times);
  by_closes_ = stamped_at_close(*options_, dates_only);
  whole_days_ = whole_days_ && (dates_only || (!session_.empty() && has_only_dates(rows, timetable_.zone())));

  struct Run {
    std::size_t begin, end, bar;
    Time latest = no_time;
  };
  std::vector<Run> runs;  // Of rows that follow each other within one bar.
  for (std::size_t row = 0; row < rows.count; ++row) {
    steps_.add(rows.times[row]);
    Time time = rows.times[row] - (by_closes_ ? 1 : 0);
    if (whole_days_) time = timetable_.day_start(floor_divide(timetable_.zone().clock(time), one_day));
    if (!session_.empty() && !timetable_.in_session(time)) {
      ++outside_;
      continue;
    }
    if (time < period_.begin || time >= period_.end) enter_period(time);
    if (period_adjoins_ && (!whole_days_ || session_.empty()))
      least_room_ = std::min(least_room_, by_closes_ ? time + 1 - period_.begin : period_.end - time);
    if (runs.empty() || runs.back().end != row || runs.back().bar != bar_) runs.push_back({row, row, bar_});
    ++runs.back().end;
    runs.back().latest = std::max(runs.back().latest, time);
  }
  for (const Run& run : runs) last_rows_[run.bar] = std::max(last_rows_[run.bar], run.latest);
  for (Series& series : series_) {
    const Column& column = *rows.find(series.from);
    if (series.problem.empty()) series.problem = column.problem;
    if (!series.problem.empty()) continue;
    for (const Run& run : runs) {
      Cell cell = series.cells[run.bar];
      for (std::size_t row = run.begin; row < run.end; ++row)
        put(cell, series.rule, column.values[row], rows.times[row], !newest_first_);
      series.cells[run.bar] = cell;
      if (series.rule != Rule::last || series.from == "close") continue;
      const auto cells = column.values.subspan(run.begin, run.end - run.begin);
      const std::size_t empty = std::ranges::count_if(cells, [](double value) { return std::isnan(value); });
      series.empty += empty;
      series.filled += cells.size() - empty;
    }
  }
}

void BarMaker::end_rows(bool ticks) {
  const std::int64_t length = ticks || steps_.shortest == longest_span ? 0 : steps_.shortest;
  for (Time& time : last_rows_) {
    const Time day_end = timetable_.period_at(time, {one_day}).end;
    if (whole_days_) {
      time = day_end;
    } else if (by_closes_) {
      ++time;  // add() stepped back into the row.
    } else {
      time = length > one_day ? time + length : std::min(time + length, day_end);
    }
  }
}

std::vector<Time> BarMaker::row_ends() const {
  std::vector<Time> ends(bars_.size());
  std::ranges::transform(bars_, ends.begin(), [&](const auto& entry) { return last_rows_[entry.second]; });
  return ends;
}

void BarMaker::set_problem(const std::string& name, const std::string& problem) {
  const auto series = std::ranges::find(series_, name, &Series::name);
  if (series != series_.end() && series->problem.empty()) series->problem = problem;
}

void BarMaker::merge(const BarMaker& other) {
  outside_ += other.outside_;
  for (const Series& theirs : other.series_) {
    if (std::ranges::count(series_, theirs.name, &Series::name) == 0)
      series_.push_back({theirs.name, theirs.from, source_ + " has no such column", theirs.rule});
  }
  std::vector<std::size_t> places(other.bars_.size());
  for (const auto& [begin, bar] : other.bars_) {
    places[bar] = bar_at(begin);
    last_rows_[places[bar]] = std::max(last_rows_[places[bar]], other.last_rows_[bar]);
  }
  for (Series& series : series_) {
    const auto theirs = std::ranges::find(other.series_, series.name, &Series::name);
    if (series.problem.empty())
      series.problem =
          theirs == other.series_.end() ? other.source_ + " has no such column" : theirs->problem;
    if (!series.problem.empty()) continue;
    series.filled += theirs->filled;
    series.empty += theirs->empty;
    for (std::size_t bar = 0; bar < places.size(); ++bar) {
      const Cell& cell = theirs->cells[bar];
      put(series.cells[places[bar]], series.rule, cell.value, cell.time, true);
      series.cells[places[bar]].lost += cell.lost;
    }
  }
}

void BarMaker::check_bar_length(Bars& remarks) const {
  if (!steps_.rose && !steps_.fell) return;
  // A day is an hour longer when the clocks go back.
  const std::int64_t step = steps_.shortest % one_day == one_hour && steps_.shortest > one_day
                                ? steps_.shortest - one_hour
                                : steps_.shortest;
  const Span length = in_months_if_near(step);
  if ((span_.months > 0 ? length.length : step) > span_.length) {
    throw Error(fmt::format("--resample {} is shorter than the bars of {}, which are {} apart",
                            text_of(span_), source_, text_of(length)));
  }
  if (least_room_ >= step) return;
  remarks.notes.push_back(
      fmt::format("{}: some bars of {} lie across two periods of {}, and each counts wholly in one. Check "
                  "--resample, --session and --stamps",
                  source_, text_of(length), text_of(span_)));
}

/// A column that is mostly empty holds events, such as payments of funding, and each of those matters.
void BarMaker::note_lost_values(const Series& series, Bars& bars) {
  if (!series.problem.empty() || series.filled == 0 || 3 * series.filled > series.empty ||
      is_one_of(series.name, "bid ask"))
    return;
  const std::size_t kept =
      std::ranges::count_if(series.cells, [](const Cell& cell) { return !std::isnan(cell.value); });
  if (kept < series.filled) bars.notes.push_back(replaced_values_note(series.filled - kept, series.name));
}

void BarMaker::finish(Bars& bars) {
  if (bars_.empty()) throw nothing_in_session(session_, timezone_);
  if (outside_ > 0) bars.notes.push_back(outside_session_note(outside_, "row", session_, timezone_));
  bars.count = bars_.size();
  std::vector<Time> times(bars.count);
  std::ranges::transform(bars_, times.begin(), [](const auto& entry) { return entry.first; });
  bars.times = keep(bars.storage, std::move(times));
  std::vector<std::string> summed;
  for (Series& series : series_) {
    std::vector<double> values(bars.count, std::nan(""));
    if (series.problem.empty()) {
      std::ranges::transform(bars_, values.begin(), [&](const auto& entry) {
        const Cell& cell = series.cells[entry.second];
        if (std::isinf(cell.value) || std::isnan(cell.lost)) series.problem = "its sum is infinite";
        return cell.value + cell.lost;
      });
    }
    note_lost_values(series, bars);
    series.cells = {};
    if (series.rule == Rule::sum && series.problem.empty()) summed.push_back(series.name);
    bars.columns.push_back({series.name, keep(bars.storage, std::move(values)), series.problem});
  }
  if (!summed.empty())
    bars.reading.push_back(fmt::format("each bar has the sum of {}", fmt::join(summed, ", ")));
}

}  // namespace hullspeed::data
