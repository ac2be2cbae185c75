#include <csv.h>
#include <fmt/compile.h>

#include <cmath>

#include "base/parse_double.h"
#include "base/value.h"
#include "hullspeed/data.h"
#include "hullspeed/error.h"
#include "table/formats.h"

namespace hullspeed::report {
namespace {

/// A spreadsheet runs a cell that starts like a formula, quoted or not. A leading apostrophe keeps it text.
void append_csv_text(std::string& out, std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const bool formula = start != std::string_view::npos && start == text.find_first_of("=+-@");
  const std::string cell = (formula ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) {
    out += cell;
    return;
  }
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  out += quoted;
}

struct CsvCells {
  ResultTable table;
  std::size_t rows = 0;  ///< Counting the header.
  std::size_t column = 0;
  std::size_t ragged_row = 0;

  static void on_cell(void* bytes, std::size_t size, void* self) {
    auto& cells = *static_cast<CsvCells*>(self);
    std::string text = size > 0 ? std::string(static_cast<const char*>(bytes), size) : "";
    if (cells.rows == 0) {
      cells.table.add_texts(std::move(text), {});
    } else if (cells.column < cells.table.fields.size()) {
      cells.table.fields[cells.column].texts.push_back(std::move(text));
    }
    ++cells.column;
  }
  static void on_row(int /*terminator*/, void* self) {
    auto& cells = *static_cast<CsvCells*>(self);
    ++cells.rows;
    if (cells.column != cells.table.fields.size() && cells.ragged_row == 0) cells.ragged_row = cells.rows;
    cells.column = 0;
  }
};

void make_numeric_if_possible(Field& field) {
  std::vector<double> numbers(field.texts.size(), not_a_number);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const std::string& text = field.texts[row];
    if (text.empty()) continue;
    const auto [end, problem] = parse_double(text, numbers[row]);
    if (problem != std::errc() || end != text.data() + text.size()) return;
  }
  field = {.name = field.name, .numbers = std::move(numbers)};
}

}  // namespace

void append_number(std::string& out, double number) {
  char digits[32];
  // Adding zero turns -0 into 0.
  out.append(digits, fmt::format_to(digits, FMT_COMPILE("{}"), number + 0.0));
}

std::string csv_header(const ResultTable& table) {
  std::string out;
  for (const Field& field : table.fields) {
    append_csv_text(out, field.name);
    out += &field == &table.fields.back() ? '\n' : ',';
  }
  return out;
}

void append_csv_row(std::string& out, const ResultTable& table, std::size_t row) {
  const std::size_t start = out.size();
  for (const Field& field : table.fields) {
    if (field.kind == Field::Kind::text) {
      append_csv_text(out, field.texts[row]);
    } else if (field.kind == Field::Kind::time) {
      out += format_time(field.times[row]);
    } else if (!std::isnan(field.numbers[row])) {
      append_number(out, field.numbers[row]);
    }
    out += ',';
  }
  out.pop_back();
  out += out.size() == start ? "\"\"\n" : "\n";  // Readers skip a blank line.
}

ResultTable parse_csv(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  CsvCells cells;
  csv_parser parser;
  csv_init(&parser, 0);
  csv_parse(&parser, bytes.data(), bytes.size(), CsvCells::on_cell, CsvCells::on_row, &cells);
  csv_fini(&parser, CsvCells::on_cell, CsvCells::on_row, &cells);
  csv_free(&parser);
  if (cells.ragged_row > 0) {
    throw Error(fmt::format("row {} does not have the header's {} comma-separated cells", cells.ragged_row,
                            cells.table.fields.size()));
  }
  for (Field& field : cells.table.fields) make_numeric_if_possible(field);
  return std::move(cells.table);
}

}  // namespace hullspeed::report
