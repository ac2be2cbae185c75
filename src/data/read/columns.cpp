#include "data/read/columns.h"

#include <fmt/format.h>

#include "data/read/encoding.h"
#include "data/read/names.h"
#include "data/read/symbols.h"
#include "data/read/ticks.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

/// Files of trades and of rates head their times in many ways: `transact_time`, `fundingTime`, `Exec Date`.
void name_time_by_ending(SourceColumns& columns) {
  if (std::ranges::any_of(columns.names, names_time) || std::ranges::any_of(columns.headings, names_time))
    return;
  for (std::size_t i = 0; i < columns.names.size(); ++i) {
    const std::string heading = plain_name(columns.headings[i]);
    const char* name = heading.ends_with("date") ? "date" : "time";
    const bool fits = heading.ends_with(name) || heading.ends_with("timestamp") || heading.ends_with("_at");
    if (fits && columns.names[i].empty() && !columns.has(name) && columns.holds_times(i))
      columns.names[i] = name;
  }
}

/// Takes for the close the column that --symbol heads, or the only numbers beside the times.
void name_close_by_position(SourceColumns& columns, bool timed, const ReadOptions& options,
                            SourceRows& rows) {
  std::vector<std::size_t> numeric;
  for (std::size_t i = 0; i < columns.names.size(); ++i) {
    const std::string& heading = columns.headings[i];
    // pandas writes its row numbers under no heading, and reads them back as `Unnamed: 0`.
    if (columns.names[i] == "-" || heading.empty() || heading.starts_with("Unnamed: ")) continue;
    if (heading == options.symbol && columns.names[i].empty()) {
      columns.names[i] = "close";
      rows.symbols.insert(heading);
      return;
    }
    if (columns.holds_numbers(i) && !may_name_symbols(heading)) numeric.push_back(i);
  }
  if (!timed || numeric.size() != 1) return;
  const std::string& heading = columns.headings[numeric[0]];
  if (!columns.names[numeric[0]].empty() || is_known_heading(heading)) return;
  columns.names[numeric[0]] = "close";
  rows.note(fmt::format("the one column of numbers, {}, is taken as the close", shown(heading)));
  if (!is_utf8(heading)) rows.note(fmt::format("the header {}", encoding_advice));
}

[[noreturn]] void refuse_without_close(SourceColumns columns, const ReadOptions& options,
                                       const std::string& source) {
  name_tick_columns(columns);
  const bool ticks = options.resample.empty() && (has_quotes(columns.names) || columns.has("close") ||
                                                  std::ranges::count(columns.headings, "p") > 0);
  const bool may_be_symbols =
      columns.headings.size() > 2 &&
      std::ranges::all_of(std::span(columns.headings).subspan(1), [](const std::string& heading) {
        return heading.size() <= 12 &&
               std::ranges::none_of(heading, [](unsigned char c) { return std::islower(c) != 0 || c > 127; });
      });
  const std::string_view more = ticks            ? resample_advice
                                : may_be_symbols ? "If these are symbols, give --portfolio or --each"
                                                 : "";
  throw Error(
      fmt::format("{}: no column is known to be the close, among {}. Name it, as in --columns close=HEADING, "
                  "or name all in order, as in --columns time,open,high,low,close,volume{}",
                  source, all_shown(columns.headings), more.empty() ? "" : fmt::format("\n{}", more)));
}

void name_prices(SourceColumns& columns, bool timed, const ReadOptions& options, SourceRows& rows) {
  name_standard_columns(columns.names, columns.headings, rows.source);
  const bool resampled = !options.resample.empty();
  if (resampled) name_tick_columns(columns);
  if (resampled && has_quotes(columns.names) && are_ticks(columns.names)) return;
  if (!columns.has("close")) name_close_by_position(columns, timed, options, rows);
  if (!columns.has("close")) refuse_without_close(columns, options, rows.source);
  const auto has_heading = [&](std::string_view name, bool adjusted) {
    const auto found = std::ranges::find(columns.names, name);
    return found != columns.names.end() &&
           plain_name(columns.headings[found - columns.names.begin()]).starts_with("adj") == adjusted;
  };
  if (has_heading("close", true) && has_heading("open", false))
    rows.note("the close is adjusted and the open is not, so fills at the open may be at the wrong level");
}

/// Among other values a heading such as `price` or `max` keeps its name, unless the rows are whole bars.
void name_bars_among_values(SourceColumns& columns, const std::string& source) {
  std::vector<std::string> names = columns.names;
  name_standard_columns(names, columns.headings, source);
  if (std::ranges::count_if(names, is_price) == 4) columns.names = std::move(names);
}

}  // namespace

void begin_names(SourceColumns& columns, std::vector<std::string> symbols, const ReadOptions& options,
                 Content content, SourceRows& rows) {
  const std::vector<bool> left_out =
      columns_of_other_symbols(columns.headings, std::move(symbols), options, rows);
  columns.names = given_names(columns.headings, options.columns, rows.source);
  for (std::size_t i = 0; i < left_out.size(); ++i) {
    if (left_out[i]) columns.names[i] = "-";
  }
  const bool resampled = content == Content::prices && !options.resample.empty();
  if (resampled) name_lettered_trades(columns);
  if (resampled || content == Content::values) name_time_by_ending(columns);
}

void complete_names(SourceColumns& columns, bool timed, const ReadOptions& options, Content content,
                    SourceRows& rows) {
  content == Content::prices ? name_prices(columns, timed, options, rows)
                             : name_bars_among_values(columns, rows.source);
  std::vector<std::string>& names = columns.names;
  std::set<std::string> taken(names.begin(), names.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) continue;
    std::string name = plain_name(columns.headings[i]);
    if (name.empty()) name = fmt::format("column_{}", i + 1);
    if (is_digit(name[0])) name.insert(0, "_");
    names[i] = name;
    for (int copy = 2; !taken.insert(names[i]).second; ++copy) names[i] = fmt::format("{}_{}", name, copy);
  }
}

}  // namespace hullspeed::data
