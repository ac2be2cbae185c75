#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hullspeed/data.h"
#include "hullspeed/output.h"

namespace hullspeed {
namespace {

/// As many decimals as show every number exactly, as a parameter's must be; if that takes too many, as many
/// as show the largest to three digits, and at least two.
int decimals_for(std::span<const double> numbers) {
  constexpr int most_exact = 6;
  double largest = 0;
  int exact = 0;
  for (const double number : numbers) {
    if (!std::isfinite(number)) continue;
    largest = std::max(largest, std::abs(number));
    while (exact <= most_exact && std::round(number * std::pow(10, exact)) / std::pow(10, exact) != number)
      ++exact;
  }
  if (exact <= most_exact) return exact;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(largest))), 2, 12);
}

std::string rounded_text(double number, int decimals) {
  if (std::isnan(number)) return "-";
  return std::abs(number) < 1e12 ? fmt::format("{:.{}f}", number + 0.0, decimals)
                                 : fmt::format("{:.3g}", number);
}

/// A control character in a file's or a column's name must not reach the terminal.
std::string printable_text(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, '?');
  return text;
}

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

/// The heading, then the cells.
std::vector<std::string> shown_cells(const Field& field) {
  std::vector<std::string> cells{printable_text(field.name)};
  const int decimals = decimals_for(field.numbers);
  for (const double number : field.numbers) cells.push_back(rounded_text(number, decimals));
  for (const Time time : field.times) cells.push_back(format_time(time));
  for (const std::string& text : field.texts) cells.push_back(printable_text(text));
  return cells;
}

}  // namespace

std::string to_text(const ResultTable& table) {
  std::vector<std::string> lines(table.rows() + 1);
  for (const Field& field : table.fields) {
    const std::vector<std::string> cells = shown_cells(field);
    std::size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, characters_in(cell));
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string padding(width - characters_in(cells[row]), ' ');
      lines[row] += field.numeric() ? padding + cells[row] : cells[row] + padding;
      lines[row] += "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace hullspeed
