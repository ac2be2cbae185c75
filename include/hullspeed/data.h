// Getting bars: from files, from memory, or made up. docs/data.md describes what is understood.
// Every function here throws Error on bad input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hullspeed/bars.h"

namespace hullspeed {

/// Numbers that are already in memory, in any order. NaN is an empty cell.
struct Table {
  /// Under any spelling, such as `Adj Close`. Without `times`, a column named like `timestamp` holds epochs.
  std::vector<Column> columns;
  std::span<const Time> times;  ///< Empty, or one for each row.
  bool local_times = false;     ///< The times carry no zone: they are clock times in ReadOptions::timezone.
  std::vector<std::string> time_text;   ///< In place of `times`: dates as text, read as a file's are.
  std::shared_ptr<const void> storage;  ///< Keeps the spans alive. If null, the caller does.
  std::string zone;  ///< The zone that `times` were in before they were put in UTC, if any.
  /// Columns of words under their headings, among which the reader looks for one of symbols.
  std::vector<std::pair<std::string, std::vector<std::string>>> texts;
};

/// Each text is that of the command-line option of the same name. Empty means "as the data shows".
struct ReadOptions {
  std::string date_format;  ///< `dmy`, `mdy`, `ymd`, or a strptime pattern such as `%d/%m/%Y %H:%M`.
  std::string decimal;      ///< `.` or `,`.
  /// Every column's name in order (`time,open,-,close`; `-` skips one), or some by header (`close=Ultimo`).
  std::string columns;
  std::string timezone = "UTC";  ///< Where days begin, and the zone of times that carry no offset.
  std::string duplicates;  ///< Which of two different rows with one time stays: `first`, `last` or `error`.
  std::size_t max_bytes = std::size_t{8} << 30;              ///< The most text that one file may unpack to.
  std::function<Table(const std::string& path)> read_table;  ///< Reads .parquet, .feather and .arrow files.
  std::string session;        ///< The market's hours in `timezone`, such as `09:30-16:00` or `18:00-17:00`.
  std::string calendar;       ///< `data` says that the files hold every bar that the market had.
  std::string stamps;         ///< Which end of a bar its time marks: `open` or `close`.
  std::string file_timezone;  ///< The zone of times that carry no offset, if it is not `timezone`.
  bool adjust = false;        ///< Scales all prices by the ratio of the adjusted close to the close.
  std::string bad_rows;       ///< What becomes of a row with a bad price: `skip` or `error`.
  std::string resample;       ///< Makes bars of this span, such as `1m`, from ticks, quotes or finer bars.
  std::string symbol;         ///< Takes only the rows of this symbol.
  std::vector<std::string> join;  ///< Files whose columns are added to the bars, by time.
  std::string encoding;           ///< Of the text, as iconv names it, such as `GBK`.
  bool timezone_chosen = false;   ///< A `timezone` of UTC is meant, so times in another zone get no note.
};

/// One series from the files, joined in time order. The path `-` is standard input.
Bars read_bars(const std::vector<std::string>& paths, const ReadOptions& options = {});

/// The same from the bytes of one file. Messages call it `name`.
Bars parse_bars(std::string_view bytes, const ReadOptions& options = {}, const std::string& name = "data");

/// The same from memory. Nothing is copied if the rows are in order and none has to be dropped.
Bars make_bars(Table table, const ReadOptions& options = {});

/// Lets strategies read another symbol's bars by that name.
void add_other_symbol(Bars& bars, const std::string& name, Bars other);
/// The options by which to read it: those that describe the clock and the files, but not one symbol's rows.
ReadOptions for_other_symbol(ReadOptions options);

struct SynthOptions {
  std::size_t count = 150'000;
  std::uint64_t seed = 1;
  double start_price = 30'000;
  double volatility = 0.001;                    ///< Deviation of one bar's return.
  double tick = 0;                              ///< Prices are multiples of this, unless it is 0.
  std::int64_t bar_length = 60'000'000'000;     ///< In nanoseconds.
  Time start_time = 1'704'067'200'000'000'000;  ///< 2024-01-01T00:00:00Z.
  /// Plants trends: a drift of this share of the volatility on each bar, which turns about every 100 bars.
  double edge = 0;
};

/// A random walk with open, high, low, close and volume. The same options give the same bits on any platform.
Bars synth(const SynthOptions& options = {});

/// Reads `2024`, `2024-01`, `2024-01-31`, `2024-01-31 09:30`, `2024-01-31T09:30:00+01:00`, an epoch and the
/// like. A time with no offset is a clock time in `timezone`.
Time parse_time(std::string_view text, const std::string& timezone = "UTC");

/// `2024-01-31T09:30:00Z`, with a fraction of a second only if there is one.
std::string format_time(Time time);

/// A span in nanoseconds, in the largest unit that divides it: `90s`, `15m`, `1d`.
std::string format_span(std::int64_t span);

/// The bars from the time `from` up to, but not including, `to`. Either may be empty. If the bars have no
/// times, these are bar numbers. A date alone is the start of that trading day.
/// A range that holds no bar is an error.
Range bar_range(const Bars& bars, std::string_view from, std::string_view to);

/// Bars that deserve a look, all of one kind.
struct Finding {
  std::size_t count = 0;
  std::vector<std::string> examples;  ///< The worst few, each a line for the user.
};

struct Inspection {
  std::size_t bars = 0;
  std::optional<Time> first_time, last_time;
  double first_close = 0, last_close = 0;
  std::int64_t bar_length = 0;  ///< The commonest step in nanoseconds; 0 if there is none.
  std::string timezone;
  std::vector<std::string> columns;   ///< Those that a strategy can use.
  std::vector<std::string> problems;  ///< Why each of the others cannot be used.
  std::vector<std::string> reading;   ///< What was understood of each file's layout.
  std::vector<std::string> notes;     ///< What was skipped, dropped or sorted.
  Finding gaps;                       ///< Missing bars. Daily bars may skip weekends and single holidays.
  Finding jumps;                      ///< Moves the size of a stock split.
  Finding contradictions;             ///< Bars whose high or low does not enclose their other prices.
  std::vector<std::pair<std::string, std::string>>
      options;                  ///< Bars::options, with the session and calendar.
  std::string hours;            ///< When the market seems to trade, in words. Empty without times.
  std::string fitting_session;  ///< The value for --session that fits those hours, if they call for one.
};

Inspection inspect(const Bars& bars);

}  // namespace hullspeed
