#include "study/tradingview/trade_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/parse_double.h"
#include "data/read/records.h"
#include "data/text.h"
#include "data/time/stamp.h"
#include "hullspeed/error.h"
#include "table/read_file.h"

namespace hullspeed::study {
namespace {

bool begins_with(std::string_view text, std::string_view word) {
  return data::same_word(text.substr(0, word.size()), word);
}

/// Where each part of a fill stands in a row. The headings have changed over the years, but not how they
/// begin.
struct ListColumns {
  ListColumns(const data::Records& header, const std::string& source) {
    const auto find = [&](std::string_view start) {
      for (std::size_t i = 0; i < header.size(); ++i) {
        if (begins_with(data::trimmed(header[i]), start)) return i;
      }
      throw Error(fmt::format(
          "{} is not TradingView's list of trades in English: no heading begins with '{}'", source, start));
    };
    number = find("Trade");
    type = find("Type");
    time = find("Date");
    price = find("Price");
    signal = find("Signal");
  }

  std::size_t number = 0, type = 0, time = 0, price = 0, signal = 0;
};

/// A spreadsheet that saves with semicolons writes decimal commas. Any other comma is between thousands.
std::optional<double> listed_number(std::string_view cell, char delimiter) {
  std::string text(data::trimmed(cell));
  if (delimiter == ';') std::ranges::replace(text, ',', '.');
  std::erase(text, ',');
  double number = 0;
  const auto [end, problem] = parse_double(text, number);
  return problem == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::vector<ListedTrade> read_trade_list(const std::filesystem::path& file) {
  const std::string bytes = table::read_file(file), source = file.string();
  const std::string_view text = data::trimmed(bytes);
  const std::size_t first_delimiter = text.find_first_of(",;\t");
  const char delimiter = first_delimiter == std::string_view::npos ? ',' : text[first_delimiter];
  data::Records rows(text, delimiter, source);
  if (!rows.next()) throw Error(fmt::format("{} is empty", source));
  const ListColumns columns(rows, source);

  std::map<std::size_t, ListedTrade> by_number;
  while (rows.next()) {
    const std::string_view type = rows.trimmed(columns.type), when = rows.trimmed(columns.time);
    const bool is_exit = begins_with(type, "Exit");
    if (rows.blank() || (is_exit && (!data::has_digit(when) || rows.trimmed(columns.signal) == "Open")))
      continue;
    const auto fail = [&](std::string_view wanted, std::size_t column) {
      return Error(
          fmt::format("{}:{}: expected {}, not {}", source, rows.line(), wanted, data::shown(rows[column])));
    };
    const std::optional<double> number = listed_number(rows[columns.number], delimiter),
                                price = listed_number(rows[columns.price], delimiter);
    const std::optional<data::ParsedTime> time = data::read_stamp(when, data::DateOrder::ymd);
    if (!number || !(*number >= 0 && *number < 1e15)) throw fail("a trade's number", columns.number);
    if (!is_exit && !begins_with(type, "Entry")) throw fail("an entry or an exit", columns.type);
    if (!time) throw fail("a time such as 2024-01-31 09:30", columns.time);
    if (!price || !(*price > 0)) throw fail("a price", columns.price);
    ListedTrade& trade = by_number[static_cast<std::size_t>(*number)];
    trade.number = static_cast<std::size_t>(*number);
    trade.side = data::same_word(type.substr(type.size() - 4), "long") ? 1 : -1;
    (is_exit ? trade.exit : trade.entry) = ListedFill{time->time, *price};
  }
  std::vector<ListedTrade> closed;
  for (const auto& [number, trade] : by_number) {
    if (trade.entry.price > 0 && trade.exit.price > 0) closed.push_back(trade);
  }
  if (closed.empty()) throw Error(fmt::format("{} lists no closed trade", source));
  return closed;
}

}  // namespace hullspeed::study
