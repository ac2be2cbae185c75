// Turns a file's headings into the column names that a strategy uses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hullspeed::data {

struct SourceRows;

/// As a strategy spells a heading: `Adj Close` is `adj_close`, and `<VOL>` is `vol`.
std::string plain_name(std::string_view heading);

inline bool is_price(std::string_view name) {
  return name == "close" || name == "open" || name == "high" || name == "low";
}

/// Whether the heading is one that vendors give to times, and whether it is any that is known.
bool names_time(std::string_view heading);
bool is_known_heading(std::string_view heading);

/// The names that --columns gives: one for each heading, empty where it gives none, and `-` for "skip".
std::vector<std::string> given_names(const std::vector<std::string>& headings, std::string_view columns,
                                     const std::string& source);

/// Fills the empty names, so that all differ. Known headings become `open`, `high`, `low`, `close` and
/// `volume`. Throws Error if that leaves no close, or two columns for one price.
void complete_names(std::vector<std::string>& names, const std::vector<std::string>& headings,
                    SourceRows& rows);

}  // namespace hullspeed::data
