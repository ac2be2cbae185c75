// A column of times. Every reading that its first cells allow is tried on all of them, and the column is
// accepted only if one result is left.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parse_double.h"
#include "data/bars/storage.h"
#include "data/read/rows.h"
#include "data/time/stamp.h"
#include "data/time/zone.h"
#include "hullspeed/error.h"

namespace hullspeed::data {
namespace {

/// One way to read the column, as far as it got.
struct Attempt {
  std::string format;  ///< As --date-format names it.
  std::vector<Time> times;
  std::vector<bool> local;
  bool order_matters = false;
};

template <class Read>
Attempt attempt_with(std::string format, const Texts& cells, Read read) {
  Attempt attempt{std::move(format)};
  attempt.times.reserve(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::optional<Stamp> stamp = read(cells[row]);
    if (!stamp) break;
    attempt.times.push_back(stamp->time);
    attempt.local.push_back(stamp->local);
    attempt.order_matters |= stamp->order_matters;
  }
  return attempt;
}

double leading_number(std::string_view text) {
  double number = 0;
  parse_double(text, number);
  return number;
}

/// A spreadsheet saves 1690848060000 as 1.69085E+12, and the time is lost.
bool is_rounded_epoch(std::string_view text) { return text.find('E') <= 7 && text.find("E+") != text.npos; }

/// With no `unit`, each cell's size shows its own.
Attempt attempt_epochs(const std::string& format, const Texts& cells, std::int64_t unit) {
  return attempt_with(format, cells, [unit](std::string_view text) -> std::optional<Stamp> {
    const std::int64_t own = unit != 0 ? unit : epoch_unit(leading_number(text));
    const auto time = own == 0 || is_rounded_epoch(text) ? std::nullopt : read_epoch(text, own);
    return time ? std::optional(Stamp{*time, false}) : std::nullopt;
  });
}

/// In nanoseconds, or 0 if the format is not a unit.
std::int64_t unit_named(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 4> units{
      {{"ns", 1}, {"us", 1000}, {"ms", 1'000'000}, {"s", one_second}}};
  for (const auto& [name, unit] : units) {
    if (format == name) return unit;
  }
  return 0;
}

std::optional<DateOrder> order_named(std::string_view format) {
  if (format == "ymd") return DateOrder::ymd;
  if (format == "dmy") return DateOrder::dmy;
  if (format == "mdy") return DateOrder::mdy;
  return {};
}

Attempt attempt_format(const std::string& format, const Texts& cells) {
  if (const std::int64_t unit = unit_named(format); unit != 0) return attempt_epochs(format, cells, unit);
  if (const auto named = order_named(format)) {
    return attempt_with(format, cells,
                        [order = *named](std::string_view text) { return read_stamp(text, order); });
  }
  if (format == "excel") {
    return attempt_with(format, cells, [](std::string_view text) -> std::optional<Stamp> {
      const auto days = read_epoch(text, one_day);
      if (!days || *days < 61 * one_day) return {};
      // Spreadsheets count from 1899-12-30, and keep too few digits for a fraction of a second.
      return Stamp{floor_to(*days - 25'569 * one_day + one_second / 2, one_second)};
    });
  }
  return attempt_with(format, cells, [&](std::string_view text) { return read_stamp(text, format); });
}

bool is_monotonic(const Attempt& attempt) {
  return std::ranges::is_sorted(attempt.times) || std::ranges::is_sorted(attempt.times, std::greater{});
}

/// Epochs before 1973 are too small to show their unit, so the column's largest shows it for them.
Attempt attempt_any_epochs(const Texts& cells) {
  Attempt each = attempt_epochs("epoch", cells, 0);
  if (each.times.size() == cells.size()) return each;
  double largest = 0;
  for (std::size_t row = 0; row < cells.size(); ++row)
    largest = std::max(largest, std::abs(leading_number(cells[row])));
  if (epoch_unit(largest) == 0) return each;
  Attempt all = attempt_epochs("epoch", cells, epoch_unit(largest));
  // A lone small number among late times is a bad cell, not a bar from 1970.
  const auto early =
      std::ranges::count_if(all.times, [](Time time) { return time < 100'000'000 * one_second; });
  return early > 1 && is_monotonic(all) && all.times.size() > each.times.size() ? all : each;
}

/// The rest of a sentence about a cell that `format` could not read, if the limit on years may be the reason.
/// Otherwise empty.
std::string year_limit_met(std::string_view cell, const std::string& format) {
  const std::string outside = fmt::format("is outside {}", supported_years);
  if (format.find('%') != format.npos) return has_unsupported_year(cell, format) ? outside : "";
  double number = 0;
  const bool numeric = parse_double(cell, number).ptr == cell.data() + cell.size() && has_digit(cell);
  if (const std::int64_t unit = unit_named(format); unit != 0) {
    const double time = number * static_cast<double>(unit);
    const bool within = time > static_cast<double>(earliest_time) && time < static_cast<double>(latest_time);
    return numeric && !within ? fmt::format("{} with --date-format {}", outside, format) : "";
  }
  if (format == "excel") {
    const bool within = number >= 61 && number < static_cast<double>(latest_time) / one_day;
    return numeric && !within ? "is outside March 1900 to the end of 2129, the limit of --date-format excel"
                              : "";
  }
  if (has_unsupported_year(cell, order_named(format).value_or(DateOrder::ymd))) return outside;
  if (!numeric || std::abs(number) < 1e9 || epoch_unit(number) != 0) return "";
  return fmt::format(
      "is not an epoch from 1973 to 2199. Times must lie in {}, and an epoch before 1973 needs its unit, as "
      "in --date-format s",
      supported_years);
}

[[noreturn]] void refuse_time(const Rows& rows, const Texts& cells, const Attempt& best,
                              const ReadOptions& options) {
  const std::size_t row = best.times.size();
  const std::string_view cell = cells[row];
  const std::string start = fmt::format("{}, column 'time': {}", rows.place(row), shown(cell));
  if (cell.empty()) throw Error(rows.place(row) + ": the row has prices but no time");
  if (is_rounded_epoch(cell)) {
    throw Error(start +
                " is an epoch that a spreadsheet has rounded. Export the file again with all its digits");
  }
  if (is_clock(cell)) throw Error(start + " is a time with no date. Add the date, or remove that row");
  if (const std::string limit = year_limit_met(cell, best.format); !limit.empty())
    throw Error(start + " " + limit);
  if (!options.date_format.empty()) {
    throw Error(fmt::format("{} does not match --date-format {}", start, shown(options.date_format)));
  }
  if (row > 0) {
    throw Error(fmt::format("{} is not a time like {} before it. Correct it, or give --date-format", start,
                            shown(cells[row - 1])));
  }
  if (read_epoch(cell, one_day)) {
    throw Error(start +
                " is too small for an epoch. Give --date-format excel if it counts a spreadsheet's days, "
                "--date-format s for seconds since 1970, or leave the column out with --columns");
  }
  throw Error(start +
              " is not a known form of time. Give its pattern, as in --date-format \"%d/%m/%Y %H:%M\"");
}

/// 2023080100 is an hour in 2023, and also an epoch in 2034.
void refuse_packed_hours(const Rows& rows, const Texts& cells) {
  const std::string_view first = cells[0];
  if (first.size() != 10 || !all_digits(first) || !(first.starts_with("19") || first.starts_with("20")))
    return;
  if (attempt_format("%Y%m%d%H", cells).times.size() < cells.size()) return;
  throw Error(
      fmt::format("{}: {} is ambiguous. Give --date-format %Y%m%d%H if it is a date and an hour, or "
                  "--date-format s if it is an epoch",
                  rows.place(0), shown(first)));
}

Attempt only_reading(Rows& rows, const Texts& cells, const ReadOptions& options) {
  const auto complete = [&](const Attempt& attempt) { return attempt.times.size() == cells.size(); };
  std::vector<Attempt> attempts;
  attempts.push_back(attempt_format(options.date_format.empty() ? "ymd" : options.date_format, cells));
  if (complete(attempts[0]) && !attempts[0].order_matters) return std::move(attempts[0]);
  if (options.date_format.empty()) {
    attempts.push_back(attempt_format("dmy", cells));
    attempts.push_back(attempt_format("mdy", cells));
  }
  // An order that was given for one file does not stand in the way of another's epochs.
  if (std::ranges::none_of(attempts, complete) &&
      (attempts.size() > 1 || is_one_of(options.date_format, "ymd dmy mdy"))) {
    refuse_packed_hours(rows, cells);
    attempts.push_back(attempt_any_epochs(cells));
  }
  if (std::ranges::none_of(attempts, complete)) {
    refuse_time(rows, cells,
                *std::ranges::max_element(attempts, {}, [](const Attempt& a) { return a.times.size(); }),
                options);
  }
  std::erase_if(attempts, [&](const Attempt& attempt) { return !complete(attempt); });
  // 31-01-08 could be in 2031, but not if that scatters rows which are otherwise in order.
  if (attempts[0].format == "ymd" && !is_monotonic(attempts[0]) &&
      std::ranges::any_of(attempts, is_monotonic)) {
    attempts.erase(attempts.begin());
  }
  for (const Attempt& other : attempts) {
    const std::size_t row =
        std::ranges::mismatch(attempts[0].times, other.times).in1 - attempts[0].times.begin();
    if (row == cells.size()) continue;
    std::vector<std::string> choices;
    choices.reserve(attempts.size());
    for (const Attempt& attempt : attempts) {
      choices.push_back(fmt::format("--date-format {} if it is {}", attempt.format,
                                    format_time(attempt.times[row]).substr(0, 10)));
    }
    throw Error(
        fmt::format("{}: the order of day and month in {} is ambiguous, and no other row settles it. Give {}",
                    rows.place(row), shown(cells[row]), fmt::join(choices, ", or ")));
  }
  return std::move(attempts[0]);
}

/// 0, 1, 2 or 1, 2, 3 and so on, under a heading such as `time`.
bool counts_rows(const Texts& cells) {
  const std::size_t first = cells[0] == "1" ? 1 : 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row] != std::to_string(first + row)) return false;
  }
  return true;
}

}  // namespace

void to_utc(const Rows& rows, std::vector<Time>& times, const std::vector<bool>& local,
            const std::string& timezone) {
  Zone zone(timezone);
  // The hour that comes twice is told apart by the order of the rows, so go from the oldest.
  const bool newest_first = !times.empty() && times.front() > times.back();
  Time previous = no_time;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const std::size_t row = newest_first ? times.size() - 1 - i : i;
    if (times[row] < earliest_time || times[row] >= latest_time) continue;
    if (local[row]) {
      const Zone::Moments moments = zone.moments(times[row]);
      if (moments.skipped && times[row] % one_day != 0) {
        throw Error(
            fmt::format("{}: clocks in {} skipped {}, so the times are in another zone. Check --timezone",
                        rows.place(row), timezone, format_time(times[row]).substr(0, 19)));
      }
      times[row] = moments.first <= previous && previous <= moments.last ? moments.last : moments.first;
    }
    previous = times[row];
  }
}

void read_times(Rows& rows, const Texts& cells, const ReadOptions& options) {
  if (cells.size() == 0) return;
  if (options.date_format.empty() && counts_rows(cells)) {
    rows.note("the time column only counts the rows, so the bars have no times");
    return;
  }
  Attempt reading = only_reading(rows, cells, options);
  to_utc(rows, reading.times, reading.local, options.timezone);
  rows.understood(fmt::format("times such as {} ({}{}) are read as {}", shown(cells[0]), reading.format,
                              reading.local[0] ? ", in " + options.timezone : "",
                              format_time(reading.times[0])));
  rows.bars.times = keep(rows.bars.storage, std::move(reading.times));
}

}  // namespace hullspeed::data
