// Numbers as vendors and spreadsheets write them: `$1,234.50`, `1.234,5`, `(3.2)`, `2.5%`, `1.48M`.
#pragma once

#include <optional>
#include <string_view>

namespace hullspeed::data {

/// The number, with `decimal` as its decimal mark. NaN for an empty cell, `null`, `N/A` and the like.
std::optional<double> read_number(std::string_view cell, char decimal);

/// Whether the cell holds a number under either mark.
bool is_number(std::string_view cell);

/// Whether the cell is empty or says so.
bool is_missing(std::string_view cell);

}  // namespace hullspeed::data
