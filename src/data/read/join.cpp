#include "data/read/join.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "data/bars/storage.h"
#include "data/read/checks.h"
#include "data/read/join_times.h"
#include "data/read/names.h"
#include "data/read/symbols.h"

namespace hullspeed::data {
namespace {

/// A value, when it became known, and where it stands.
struct TimedValue {
  Time time;
  double value;
  const SourceRows* file;
  std::size_t row;
};

struct JoinedSeries {
  Column column;
  std::vector<TimedValue> values;
};

void check_value_times(SourceRows& file, const ReadOptions& options) {
  if (file.bars.count == 0) throw Error(file.source + " has no rows with values");
  if (file.bars.times.empty())
    throw Error(fmt::format("--join needs times, and {} has none. Head their column 'time'", file.source));
  if (const std::string several = several_symbols(file.symbols, options, file.source); !several.empty())
    throw Error(several);
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < file.bars.count; ++row) {
    if (is_good_time(file.bars.times[row])) {
      kept.push_back(row);
    } else if (skips_bad_rows(options)) {
      file.bad.add(file.line(row));
    } else {
      throw bad_row(fmt::format("{}: the row has no time within {}", file.place(row), supported_years));
    }
  }
  if (kept.size() < file.bars.count) file.keep_rows(kept);
  note_skipped_rows(file, {}, kept.size());
}

/// A column that would pass for one of the bars' own, or has no heading, is named after its file.
std::string joined_name(const Column& column, SourceRows& file, const Bars& bars) {
  const std::string& name = column.name;
  const bool alone = name.starts_with("column_") && file.bars.columns.size() == 1;
  if (!alone && !is_price(name) && name != "volume" && bars.find(name) == nullptr &&
      !name.starts_with("column_"))
    return name;
  std::string_view path = std::string_view(file.source).substr(0, file.source.find('!'));
  path.remove_prefix(path.rfind('/') + 1);
  std::string stem = plain_name(path.substr(0, path.find('.')));
  if (stem.empty() || is_digit(stem[0])) stem.insert(0, stem.empty() ? "joined" : "_");
  std::string own = alone && !is_price(stem) && stem != "volume" ? stem : stem + "_" + name;
  if (bars.find(own) != nullptr)
    throw Error(fmt::format("{}: the prices already have a column '{}'. Rename the file or the column",
                            file.source, own));
  return own;
}

void gather_values(SourceRows& file, const Bars& bars, const ReadOptions& options,
                   std::vector<JoinedSeries>& all) {
  const std::vector<Time> known = times_known(file, bars, options);
  std::string renamed;
  for (const Column& column : file.bars.columns) {
    if (may_name_symbols(column.name) && !file.symbols.empty()) continue;
    const std::string name = joined_name(column, file, bars);
    if (name != column.name && column.problem.empty()) renamed += (renamed.empty() ? "" : ", ") + name;
    auto series = std::ranges::find(all, name, [](const JoinedSeries& one) { return one.column.name; });
    if (series == all.end()) series = all.insert(all.end(), JoinedSeries{Column{name}});
    std::string& problem = series->column.problem;
    if (problem.empty()) problem = column.problem;
    for (std::size_t row = 0; row < file.bars.count && problem.empty(); ++row) {
      const double value = column.values[row];
      if (std::isinf(value))
        problem = fmt::format("{}, column '{}': the value is infinite", file.place(row), column.name);
      if (!std::isnan(value)) series->values.push_back({known[row], value, &file, row});
    }
  }
  if (!renamed.empty()) file.note("columns are named after the file: " + renamed);
  if (std::ranges::all_of(file.bars.columns, [](const Column& column) { return !column.problem.empty(); }))
    throw Error(fmt::format("--join found no column of numbers in {}{}", file.source,
                            file.bars.columns.empty() ? "" : ": " + file.bars.columns.back().problem));
}

void place_values(JoinedSeries& series, std::span<const Time> closes, const ReadOptions& options,
                  Bars& bars) {
  Column& column = series.column;
  std::ranges::stable_sort(series.values, {}, &TimedValue::time);
  std::vector<double> values(bars.count, std::nan(""));
  std::size_t bar = 0, placed = 0, replaced = 0;
  const TimedValue* held = nullptr;
  for (const TimedValue& next : series.values) {
    while (bar < bars.count && closes[bar] < next.time) ++bar;
    if (bar == bars.count || !column.problem.empty()) break;
    if (held != nullptr && held->time == next.time) {
      if (held->value == next.value || options.duplicates == "first") continue;
      if (options.duplicates != "last") {
        column.problem = fmt::format(
            "{} and {} have the same time, but differ ({} and {}). Keep one with --duplicates first or "
            "--duplicates last",
            held->file->place(held->row), next.file->place(next.row), held->value, next.value);
      }
    } else if (next.time >= bars.times[0]) {
      ++placed;
      replaced += !std::isnan(values[bar]) && held->time >= bars.times[0] ? 1 : 0;
    }
    values[bar] = next.value;
    held = &next;
  }
  if (column.problem.empty() && placed == 0)
    bars.notes.push_back(fmt::format("no value of '{}' lies within the times of the bars", column.name));
  if (column.problem.empty() && replaced > 0)
    bars.notes.push_back(replaced_values_note(replaced, column.name));
  column.values = keep(bars.storage, std::move(values));
}

}  // namespace

std::string replaced_values_note(std::size_t count, const std::string& column) {
  return fmt::format("dropped {} of '{}' for a later one on the same bar", counted(count, "value"), column);
}

void join_values(Bars& bars, std::span<const Time> row_ends, std::vector<SourceRows> files,
                 const ReadOptions& options) {
  if (bars.times.empty()) throw Error(needs_times("--join", "the data"));
  std::vector<JoinedSeries> all;
  for (SourceRows& file : files) {
    check_value_times(file, options);
    gather_values(file, bars, options, all);
    file.bars.stamped_zone.clear();  // It says nothing of the market's zone.
    add_remarks(bars, file.bars);
  }
  const std::vector<Time> closes = closes_for_joining(bars, row_ends, options);
  std::vector<std::string> names;
  for (JoinedSeries& series : all) {
    place_values(series, closes, options, bars);
    if (series.column.problem.empty()) names.push_back(series.column.name);
    bars.columns.push_back(std::move(series.column));
  }
  std::ranges::sort(names);
  bars.options.emplace_back("--join", fmt::format("{}", fmt::join(names, ",")));
}

}  // namespace hullspeed::data
