// Reads epochs: times written as a number of seconds, or of smaller units, since 1970.
#include <charconv>
#include <cmath>
#include <memory>

#include "base/parse_double.h"
#include "data/text.h"
#include "data/time/stamp.h"
#include "data/time/zone.h"

namespace hullspeed::data {

std::int64_t epoch_unit(double number) {
  for (std::int64_t unit = one_second; unit >= 1; unit /= 1000) {
    const double time = number * static_cast<double>(unit);
    if (time >= 1e17 && time < static_cast<double>(latest_time)) return unit;
  }
  return 0;
}

std::optional<Time> read_epoch(std::string_view text, std::int64_t unit) {
  const char *begin = std::to_address(text.begin()), *end = begin + text.size();
  std::int64_t whole = 0;
  const auto [rest, error] = std::from_chars(begin, end, whole);
  if (error != std::errc{} || whole < earliest_time / unit || whole >= latest_time / unit) return {};
  if (rest == end) return whole * unit;

  // A double cannot hold nanoseconds since 1970, so the fraction is read apart from the whole.
  const std::string_view digits(rest + 1, end);
  if ((*rest == '.' || *rest == ',') && all_digits(digits)) {
    double fraction = 0;
    for (std::size_t i = digits.size(); i-- > 0;) fraction = (fraction + (digits[i] - '0')) / 10;
    return whole * unit + std::llround((text[0] == '-' ? -fraction : fraction) * static_cast<double>(unit));
  }
  double number = 0;
  if (parse_double(text, number).ptr != end) return {};
  const double time = number * static_cast<double>(unit);
  if (!(time > static_cast<double>(earliest_time) && time < static_cast<double>(latest_time))) return {};
  const double floor = std::floor(number);
  return static_cast<Time>(floor) * unit + std::llround((number - floor) * static_cast<double>(unit));
}

}  // namespace hullspeed::data
