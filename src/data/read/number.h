// Reads numbers as vendors and spreadsheets write them: `$1,234.50`, `1.234,5`, `(3.2)`, `2.5%`, `1.48M`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "data/text.h"

namespace hullspeed::data {

/// The number, with `decimal` as its decimal mark. NaN for an empty cell, `null`, `N/A` and the like.
std::optional<double> read_any_number(std::string_view cell, char decimal);

/// The same, quicker for the usual cell. Up to 15 digits are exact in a double, as is the power of ten, so
/// one division rounds correctly.
inline std::optional<double> read_number(std::string_view cell, char decimal) {
  if (cell.size() > 15) return read_any_number(cell, decimal);
  std::int64_t digits = 0, scale = 0;
  for (const char c : cell) {
    if (is_digit(c)) {
      digits = digits * 10 + (c - '0');
      scale *= 10;
    } else if (c == decimal && scale == 0) {
      scale = 1;
    } else {
      return read_any_number(cell, decimal);
    }
  }
  if (digits == 0) return read_any_number(cell, decimal);
  return static_cast<double>(digits) / static_cast<double>(std::max<std::int64_t>(scale, 1));
}

/// Whether the cell holds a number under either mark.
bool is_number(std::string_view cell);

/// Whether a row that starts with this cell is a comment. `#N/A`, `#DIV/0!` and `#NAME?` are cells.
inline bool starts_comment(std::string_view cell) {
  return cell.starts_with('#') && !is_one_of(cell, "#n/a #div/0! #name? #value! #ref! #num! #null!");
}

/// Whether the cell is empty or says so.
bool is_missing(std::string_view cell);

}  // namespace hullspeed::data
