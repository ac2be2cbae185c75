// Reads numbers that have currency signs, thousands separators, brackets or a suffix such as K.
#include "data/read/number.h"

#include <array>
#include <cmath>
#include <string>

#include "base/parse_double.h"
#include "data/text.h"

namespace hullspeed::data {
namespace {

std::optional<double> read_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = parse_double(text, value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string_view without_currency(std::string_view text) {
  if (text.empty() || (is_digit(text.front()) && is_digit(text.back()))) return text;
  for (const std::string_view sign : {"US$", "R$", "A$", "C$", "HK$",  "$",   "€",   "£",   "¥",   "₹",  "₽",
                                      "₩",   "₺",  "zł", "kr", "USDT", "USD", "EUR", "GBP", "CHF", "JPY"}) {
    if (take(text, sign) || take_last(text, sign)) return trimmed(text);
  }
  return text;
}

bool take_group_mark(std::string_view& text, char decimal) {
  return std::ranges::any_of(
      std::array{decimal == '.' ? "," : ".", " ", "'", "’", "\u00a0", "\u202f", "\u2009", "\xa0"},
      [&](const char* mark) { return take(text, mark); });
}

/// Moves the whole part to `digits`. Its groups must be real ones: 1,234,567, or India's 12,34,567.
bool take_whole_part(std::string_view& text, char decimal, std::string& digits) {
  for (int group = 0;; ++group) {
    const std::size_t size = std::ranges::find_if_not(text, is_digit) - text.begin();
    const bool leading_zero = text.starts_with('0');
    digits += text.substr(0, size);
    text.remove_prefix(size);
    if (!take_group_mark(text, decimal)) return group == 0 || size == 3;
    if (size > 3 || (group == 0 ? size == 0 || leading_zero : size < (decimal == '.' ? 2U : 3U)))
      return false;
  }
}

std::optional<double> read_formatted(std::string_view text, char decimal) {
  const auto take_minus = [&] { return take(text, "-") || take(text, "−"); };
  if (text.starts_with("=\"") && text.size() > 2 && take_last(text, "\"")) text.remove_prefix(2);
  take(text, "'");  // A spreadsheet's mark for text.
  bool negative = text.ends_with(')') && take(text, "(") && take_last(text, ")");
  negative = negative || take_minus() || take_last(text, "-");
  take(text, "+");
  text = without_currency(trimmed(text));
  negative = negative || take_minus();

  // The scale becomes an exponent, so that 0.49K is exactly 490.
  std::string_view exponent;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> scales{
      {{"K", "e3"}, {"k", "e3"}, {"M", "e6"}, {"B", "e9"}, {"%", "e-2"}}};
  for (const auto& [suffix, power] : scales) {
    if (exponent.empty() && take_last(text, suffix)) exponent = power;
  }
  if (!exponent.empty()) text = trimmed(text);

  std::string plain;
  if (!take_whole_part(text, decimal, plain)) return {};
  if (take(text, {&decimal, 1})) {
    plain += '.';
  } else if (plain.empty()) {
    return {};
  }
  const auto value = read_plain(plain.append(text).append(exponent));
  return value && negative ? -*value : value;
}

}  // namespace

bool is_missing(std::string_view cell) {
  cell = trimmed(cell);
  return cell.empty() || is_one_of(cell, "null nan na n/a #n/a <na> none nil - -- – — . \\n");
}

std::optional<double> read_any_number(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const auto value = read_plain(cell)) return value;
  }
  if (cell.size() > 100) return {};
  if (has_digit(cell))
    return read_formatted(is_digit(cell.front()) && is_digit(cell.back()) ? cell : trimmed(cell), decimal);
  return is_missing(cell) ? std::nan("") : read_plain(cell);
}

bool is_number(std::string_view cell) {
  return has_digit(cell) && (read_number(cell, '.') || read_number(cell, ','));
}

}  // namespace hullspeed::data
