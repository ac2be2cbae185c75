// Works out from a file's first rows which columns hold the time and the prices.
#include "data/read/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "data/read/names.h"
#include "data/read/number.h"
#include "data/read/symbols.h"
#include "data/time/stamp.h"
#include "data/time/zone.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

bool is_written_date(std::string_view cell) { return is_date(cell) && !is_number(cell); }
bool is_bare_clock(std::string_view cell) { return is_clock(cell) || (all_digits(cell) && cell.size() <= 6); }
bool is_date_alone(std::string_view cell) {
  return is_date(cell) && cell.find(':') == cell.npos && (!is_number(cell) || cell.size() <= 8) &&
         cell.size() < 20 && !read_stamp(cell, DateOrder::ymd).value_or(ParsedTime{}).has_clock;
}

/// The columns that --columns or the header call a time, or else the first that looks like one.
std::vector<std::size_t> time_candidates(const FileLayout& layout, const ReadOptions& options) {
  const FileSample& sample = layout.sample;
  std::vector<std::size_t> given, headed;
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    if (names_time(layout.names[i])) given.push_back(i);
    if (layout.names[i].empty() && names_time(sample.headings[i])) headed.push_back(i);
  }
  if (!given.empty()) return given;
  // Short headings such as `t` and `day` may as well be something else.
  std::erase_if(headed, [&](std::size_t i) {
    return !mostly(sample, i, has_digit) ||
           (sample.headings[i].size() <= 3 && !mostly(sample, i, is_date) && !mostly(sample, i, is_epoch));
  });
  if (std::ranges::any_of(headed, [&](std::size_t i) { return !mostly(sample, i, is_clock); })) return headed;
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    if (!layout.names[i].empty() || is_known_heading(sample.headings[i])) continue;
    const bool leads = layout.names.size() > 1 &&
                       (i == 0 || (i == 1 && !sample.has_header && !mostly(sample, 0, is_number)));
    const auto is_time_number = [](std::string_view cell) {
      return (cell.size() == 8 && all_digits(cell) && is_date(cell)) || is_epoch(cell);
    };
    if (mostly(sample, i, is_written_date) ||
        (leads && (mostly(sample, i, is_time_number) || !options.date_format.empty()))) {
      headed.insert(headed.begin(), i);
      break;
    }
  }
  return headed;
}

void find_time(FileLayout& layout, const ReadOptions& options) {
  const FileSample& sample = layout.sample;
  const std::vector<std::size_t> candidates = time_candidates(layout, options);
  if (candidates.empty()) return;
  const auto first_that = [&](auto test) {
    const auto found = std::ranges::find_if(
        candidates, [&](std::size_t i) { return i != layout.date && mostly(sample, i, test); });
    return found == candidates.end() ? no_column : *found;
  };
  // A column that holds the whole time is better than one with the date alone.
  layout.date = first_that(
      [](std::string_view cell) { return (is_date(cell) || is_epoch(cell)) && !is_date_alone(cell); });
  if (layout.date == no_column) {
    layout.date = first_that(is_date);
    if (layout.date == no_column)
      layout.date = first_that([](std::string_view cell) { return !is_clock(cell); });
    if (layout.date == no_column) layout.date = candidates[0];
    layout.clock = first_that(is_bare_clock);
    const std::size_t next = layout.date + 1;
    const auto is_six_digits = [&](std::string_view cell) {
      return !sample.has_header && cell.size() == 6 && all_digits(cell) && cell.ends_with("00");
    };
    if (layout.clock == no_column && next < layout.names.size() && layout.names[next].empty() &&
        (mostly(sample, next, is_clock) || mostly(sample, next, is_six_digits))) {
      layout.clock = next;
    }
  }
  layout.names[layout.date] = "-";
  if (layout.clock != no_column) layout.names[layout.clock] = "-";
}

/// Dates in unsupported years are not recognised as times, so under an unusual heading they would pass for
/// words.
void note_unsupported_years(const FileLayout& layout, SourceRows& rows) {
  for (std::size_t i = 0; i < layout.names.size() && layout.date == no_column; ++i) {
    const auto is_unsupported = [](std::string_view cell) {
      return !is_number(cell) && has_unsupported_year(cell);
    };
    if (layout.names[i] == "-" || !mostly(layout.sample, i, is_unsupported)) continue;
    rows.note(fmt::format("the dates in column {} are outside {}, so the bars have no times", i + 1,
                          supported_years));
  }
}

void describe(const FileLayout& layout, SourceRows& rows) {
  std::vector<std::string> roles;
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const std::string& heading = layout.sample.headings[i];
    const std::string role = i == layout.date ? "time" : i == layout.clock ? "time of day" : layout.names[i];
    if (role == "-" || role.starts_with("column_") || role.starts_with(masked_column_prefix)) continue;
    roles.push_back(plain_name(heading) == role ? role
                    : heading.empty()           ? fmt::format("{} (column {})", role, i + 1)
                                                : fmt::format("{} ({})", role, shown(heading)));
  }
  rows.understood(layout.sample.json_decimal != 0
                      ? "JSON"
                      : fmt::format("delimiter {:?}, decimal mark '{}', data from line {}",
                                    layout.sample.delimiter, layout.decimal, layout.sample.first_line));
  rows.understood(fmt::format("columns {}", fmt::join(roles, ", ")));
}

}  // namespace

bool mostly(const FileSample& sample, std::size_t column, const std::function<bool(std::string_view)>& test) {
  std::ptrdiff_t lead = 0;
  for (const auto& cells : sample.rows) {
    if (column < cells.size() && !is_missing(cells[column])) lead += test(cells[column]) ? 1 : -1;
  }
  return lead > 0;
}

bool is_epoch(std::string_view cell) { return epoch_unit(read_number(cell, '.').value_or(0)) != 0; }

FileLayout find_layout(FileSample first_rows, std::string_view text, bool is_whole,
                       const ReadOptions& options, Content content, SourceRows& rows) {
  FileLayout layout{std::move(first_rows)};
  const FileSample& sample = layout.sample;
  SourceColumns columns{sample.headings, [&](std::size_t i) { return mostly(sample, i, is_number); },
                        [&](std::size_t i) {
                          return mostly(sample, i, is_date) || mostly(sample, i, is_epoch) ||
                                 mostly(sample, i, is_clock);
                        }};
  begin_names(columns, sample.symbols, options, content, rows);
  layout.names = std::move(columns.names);
  const bool by_order = content == Content::prices && !sample.has_header;
  if (by_order && options.columns.empty() && !options.resample.empty()) name_headerless_trades(layout);
  find_time(layout, options);
  note_unsupported_years(layout, rows);
  if (by_order) name_headerless(layout, options, rows);
  layout.symbol = symbol_column(layout.names, columns.headings, options);
  columns.names = std::move(layout.names);
  complete_names(columns, layout.date != no_column, options, content, rows);
  layout.names = std::move(columns.names);
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const auto is_blank = [i](const auto& cells) { return cells[i].empty(); };
    if (sample.headings[i].empty() && layout.names[i].starts_with("column_") &&
        std::ranges::all_of(sample.rows, is_blank))
      layout.names[i] = "-";
  }
  layout.decimal = sample.json_decimal != 0  ? sample.json_decimal
                   : options.decimal.empty() ? find_decimal(text, is_whole, layout, rows)
                                             : options.decimal[0];
  describe(layout, rows);
  if (sample.skipped > 0)
    rows.note(fmt::format("skipped {} of titles above the data", counted(sample.skipped, "row")));
  return layout;
}

}  // namespace hullspeed::data
