// Makes bars from rows that come in any order, and keeps only the bars.
#pragma once

#include <cmath>
#include <deque>
#include <map>

#include "data/read/rows.h"
#include "data/time/timetable.h"

namespace hullspeed::data {

/// How the times of a source's rows have moved so far.
struct TimeSteps {
  Time earliest = latest_time, latest = earliest_time, last = no_time;
  std::int64_t shortest = longest_span;  ///< Between two rows that follow each other. 0 if a time repeats.
  bool rose = false, fell = false;

  void add(Time time);
};

/// The bars of --resample, from one source or, after merge(), several.
class BarMaker {
 public:
  BarMaker(const ReadOptions& options, std::string source);

  /// The rows have been checked, and each has a close. Every batch has the same columns.
  void add(const Bars& rows, bool dates_only);
  /// Call it after a source's last rows. Unless they are `ticks`, each lasts as long as the shortest step.
  void end_rows(bool ticks);
  /// For rows of one time, those of `other` count as the later.
  void merge(const BarMaker& other);
  /// Marks the column as one that cannot be used.
  void set_problem(const std::string& name, const std::string& problem);

  const TimeSteps& steps() const { return steps_; }
  /// Throws Error if the rows, taken as bars, are longer than the period. Notes if they straddle periods.
  void check_bar_length(Bars& remarks) const;

  /// Sets the times and columns of `bars`. Throws Error if the session left none.
  void finish(Bars& bars);
  /// When each bar's last row ends.
  std::vector<Time> row_ends() const;

 private:
  /// How a bar's value follows from those of its rows. Empty cells do not count.
  enum class Rule : std::uint8_t { first, highest, lowest, last, sum };
  struct Cell {
    double value = std::nan("");
    double lost = 0;  ///< What rounding has taken from a sum.
    Time time = 0;    ///< Of the row that gave a first or last value.
  };
  struct Series {
    std::string name, from, problem;  ///< `from` is the column of the rows that it is made of.
    Rule rule;
    std::deque<Cell> cells;             ///< One for each bar, in the order in which the bars were begun.
    std::size_t filled = 0, empty = 0;  ///< Of the rows' cells, if the last one counts.
  };

  static Rule rule_for(std::string_view name);
  static void put(Cell& cell, Rule rule, double value, Time time, bool wins_tie);
  void begin_series(const Bars& rows);
  std::size_t bar_at(Time begin);
  void enter_period(Time time);
  static void note_lost_values(const Series& series, Bars& bars);

  std::string source_, timezone_, session_;
  Span span_;
  Timetable timetable_;
  const ReadOptions* options_;
  bool by_closes_ = false, whole_days_ = true, newest_first_ = false;
  std::map<Time, std::size_t> bars_;  ///< Each period's start, and its place in Series::cells.
  std::vector<Series> series_;
  std::deque<Time>
      last_rows_;  ///< For each bar, the time of its last row, and after end_rows() that row's end.
  Period period_;  ///< That of the last row, whose bar is `bar_`.
  std::size_t bar_ = 0, outside_ = 0;
  bool period_adjoins_ = false;  ///< Whether the session goes on beyond the end that a row could cross.
  std::int64_t least_room_ = longest_span;  ///< From a row's time to that end of its period.
  TimeSteps steps_;
};

}  // namespace hullspeed::data
