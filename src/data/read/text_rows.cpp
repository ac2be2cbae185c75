// Reads all the rows of a text file in one pass, once its layout is known.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/bars/storage.h"
#include "data/read/layout.h"
#include "data/read/names.h"
#include "data/read/number.h"
#include "data/read/records.h"
#include "data/time/stamp.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

/// Clock times stored as numbers lose their leading zeros; the longest shows whether they have seconds.
PackedStrings joined_times(const PackedStrings& dates, const PackedStrings& clocks) {
  std::size_t digits = 4;
  for (std::size_t row = 0; row < clocks.size(); ++row) {
    if (clocks[row].size() > 4 && all_digits(clocks[row])) digits = 6;
  }
  PackedStrings times;
  times.reserve(dates.size(), 24 * dates.size());
  std::string text;
  for (std::size_t row = 0; row < dates.size(); ++row) {
    const std::string_view clock = clocks[row];
    text = dates[row];
    if (!clock.empty()) text += ' ';
    if (all_digits(clock) && clock.size() < digits) text.append(digits - clock.size(), '0');
    times.push_back(text += clock);
  }
  return times;
}

/// Reads a file's rows into columns of numbers and times, and notes the rows that it skips.
class RowReader {
 public:
  RowReader(std::string_view text, const FileLayout& layout, SourceRows& rows)
      : layout_(layout), rows_(rows), records_(text, layout.sample.delimiter, rows.source) {
    for (std::size_t i = 0; i < layout.names.size(); ++i) {
      if (layout.names[i] == "close") close_ = i;
      if (layout.names[i] != "-") fields_.push_back({i, is_price(layout.names[i])});
    }
    // Short rows cost a number for each column, so a small file could otherwise fill the memory.
    most_rows_ = (4 * text.size() + 1'000'000) / fields_.size();
    const std::string_view head = text.substr(0, 1 << 16);
    const std::size_t expected = (std::ranges::count(head, '\n') + 1) * (text.size() * 9 / 8 / head.size());
    for (NumberColumn& field : fields_) field.values.reserve(std::min(expected, most_rows_));
    rows.lines.reserve(expected);
    if (layout.date != no_column) dates_.reserve(expected, text.size());
    if (layout.clock != no_column) clocks_.reserve(expected, text.size());
  }

  void read(const ReadOptions& options) {
    while (records_.next()) {
      if (records_.line() >= layout_.sample.first_line && is_data()) add_row();
    }
    finish();
    if (layout_.date == no_column) return;
    layout_.clock == no_column ? read_times(rows_, dates_, options)
                               : read_times(rows_, joined_times(dates_, clocks_), options);
  }

 private:
  /// The numbers read so far from one column, and the first reason why it cannot be used.
  struct NumberColumn {
    std::size_t column;
    bool price;
    std::vector<double> values;
    std::string problem;
  };

  std::string here() const { return fmt::format("{}, line {}", rows_.source, records_.line()); }

  std::string_view cell(std::size_t column) const {
    const std::string_view text = records_[column];
    return text.empty() || (is_digit(text.front()) && is_digit(text.back())) ? text : trimmed(text);
  }

  /// Whether the current row is a bar. A row of words is a footer if no bar follows it, and an error if one
  /// does.
  bool is_data() {
    const std::string_view time = cell(layout_.date), close = cell(close_);
    const bool timed = layout_.date != no_column;
    if (has_digit(close) && (timed ? !time.empty() && is_digit(time[0]) : !starts_comment(cell(0))))
      return true;
    if (starts_comment(cell(0))) return skip(other_rows_);
    if (!close.empty() && close == layout_.sample.headings[close_]) {  // Files joined end to end.
      words_.clear();
      return skip(other_rows_);
    }
    const bool no_prices = std::ranges::all_of(
        fields_, [&](const NumberColumn& field) { return !field.price || is_missing(cell(field.column)); });
    const std::string_view lead = timed && !time.empty() ? time : cell(0);
    const auto is_value = [&] {
      return is_number(lead) || is_date(lead) ||
             (lead.size() < 40 && lead.find_first_of(",;\t|") == lead.npos && is_digit(lead[0]) &&
              !is_letter(lead.back()));
    };
    if (no_prices && (is_missing(lead) || is_value())) {
      if (empty_rows_ == 0) first_empty_line_ = records_.line();
      return skip(empty_rows_);
    }
    const bool is_words =
        no_prices ? !is_digit(lead[0]) : timed && !time.empty() && !has_digit(time) && !is_missing(time);
    if (!is_words) return true;
    if (words_.empty()) words_ = fmt::format("{}: {}", here(), shown(lead));
    return false;
  }

  static bool skip(std::size_t& counter) {
    ++counter;
    return false;
  }

  void add_row() {
    if (!words_.empty())
      throw Error(words_ + " stands among the bars but is not one. Correct or remove that row");
    if (rows_.lines.size() == most_rows_)
      throw Error(here() + ": the rows have far fewer cells than there are columns");
    const std::size_t width = layout_.names.size();
    for (std::size_t i = width; i < records_.size(); ++i) {
      if (cell(i).empty()) continue;
      throw Error(
          fmt::format("{}: the row has {} cells, but there are {}. A number with a comma in it needs quotes",
                      here(), records_.size(), counted(width, "column")));
    }
    if (records_.size() <= close_)
      throw Error(fmt::format("{}, column 'close': the row ends before it, after {}", here(),
                              counted(records_.size(), "cell")));
    if (records_.size() <= fields_.back().column && short_rows_++ == 0) first_short_line_ = records_.line();
    for (NumberColumn& field : fields_) {
      // A column of words is given up at its first cell.
      const bool given_up = !field.price && !field.problem.empty();
      if (given_up) {
        field.values.push_back(std::nan(""));
        continue;
      }
      const auto value = read_number(records_[field.column], layout_.decimal);
      if (!value && field.problem.empty()) field.problem = not_a_number_message(field.column);
      field.values.push_back(value.value_or(std::nan("")));
    }
    if (layout_.date != no_column) dates_.push_back(cell(layout_.date));
    if (layout_.clock != no_column) clocks_.push_back(cell(layout_.clock));
    rows_.lines.push_back(records_.line());
  }

  std::string not_a_number_message(std::size_t column) const {
    std::string message = fmt::format("{}, column '{}': {} is not a number", here(), layout_.names[column],
                                      shown(cell(column)));
    if (is_number(cell(column)))
      message +=
          fmt::format(" when the decimal mark is '{}'. Correct it, or give --decimal", layout_.decimal);
    return message;
  }

  void finish() {
    Bars& bars = rows_.bars;
    bars.count = rows_.lines.size();
    for (NumberColumn& field : fields_) {
      const std::string& name = layout_.names[field.column];
      const auto has_prices = [&] {
        return std::ranges::any_of(field.values, [](double value) { return value > 0; });
      };
      if (field.price && !field.problem.empty() && (name == "close" || has_prices()))
        throw Error(field.problem);
      const bool blank = std::ranges::all_of(field.values, [](double value) { return std::isnan(value); });
      if (blank && !field.price && field.problem.empty()) field.problem = "it is empty in " + rows_.source;
      bars.columns.push_back({name, keep(bars.storage, std::move(field.values)), field.problem});
    }
    if (empty_rows_ > 0)
      rows_.note(fmt::format("skipped {} without prices, the first on line {}", counted(empty_rows_, "row"),
                             first_empty_line_));
    if (short_rows_ > 0)
      rows_.note(fmt::format("the last cells are missing from {}, the first on line {}",
                             counted(short_rows_, "row"), first_short_line_));
    if (other_rows_ > 0)
      rows_.note(fmt::format("skipped {} of comments or repeated headers", counted(other_rows_, "row")));
    if (!words_.empty()) bars.notes.push_back(words_ + " starts a footer, which is skipped");
  }

  const FileLayout& layout_;
  SourceRows& rows_;
  Records records_;
  std::vector<NumberColumn> fields_;
  PackedStrings dates_, clocks_;
  std::string words_;  ///< Where the rows of words since the last bar began.
  std::size_t close_ = 0, most_rows_ = 0, empty_rows_ = 0, short_rows_ = 0, other_rows_ = 0;
  std::uint32_t first_empty_line_ = 0, first_short_line_ = 0;
};

}  // namespace

SourceRows text_rows(std::string_view text, const ReadOptions& options, const std::string& source) {
  SourceRows rows{source};
  try {
    const FileLayout layout = find_layout(text, options, rows);
    RowReader(text, layout, rows).read(options);
  } catch (const Error&) {
    // Titles that fill the sample are taken for a header or for data, and fail in many misleading ways.
    check_rows_above_data(text, source);
    throw;
  }
  return rows;
}

}  // namespace hullspeed::data
