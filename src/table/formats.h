// Tables as CSV, JSON and aligned text. In the first two, a number is the shortest text that reads back as
// the same double.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "hullspeed/table.h"

namespace hullspeed::table {

void append_number(std::string& out, double number);

std::string csv_header(const ResultTable& table);
void append_csv_row(std::string& out, const ResultTable& table, std::size_t row);
/// A column is numbers if every cell is a number or empty, and otherwise text. Throws Error.
ResultTable parse_csv(std::string_view bytes);

/// Quoted and escaped, with any invalid UTF-8 replaced.
std::string json_string(std::string_view text);
/// Reads a list of objects that have the same keys. Throws Error.
ResultTable parse_json(std::string_view bytes);

/// Hands over the text of to_text() in parts.
void write_aligned(const ResultTable& table, const std::function<void(std::string_view)>& write);

}  // namespace hullspeed::table
