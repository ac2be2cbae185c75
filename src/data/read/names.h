// Turns a file's headings into the column names that a strategy uses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hullspeed::data {

/// Begins the name under which one symbol's column of a wide table is read.
inline constexpr std::string_view masked_column_prefix = "symbols_column_";

/// As a strategy spells a heading: `Adj Close` is `adj_close`, and `<VOL>` is `vol`.
std::string plain_name(std::string_view heading);

/// Without a leading number, a unit in brackets or the word price: `4. close`, `Close (USD)`, `ClosePrice`.
std::string core_name(std::string_view heading);

/// The first few headings, for a message.
std::string all_shown(const std::vector<std::string>& headings);

inline bool is_price(std::string_view name) {
  return name == "close" || name == "open" || name == "high" || name == "low";
}

/// Whether the heading is one that vendors give to times, and whether it is any that is known.
bool names_time(std::string_view heading);
bool is_known_heading(std::string_view heading);

/// The names that --columns gives: one for each heading, empty where it gives none, and `-` for "skip".
std::vector<std::string> given_names(const std::vector<std::string>& headings, std::string_view columns,
                                     const std::string& source);

/// Gives `open`, `high`, `low`, `close` and `volume` to the unnamed columns whose headings stand for them.
/// Throws Error if two could be one price.
void name_standard_columns(std::vector<std::string>& names, const std::vector<std::string>& headings,
                           const std::string& source);

}  // namespace hullspeed::data
