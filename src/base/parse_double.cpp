#include "base/parse_double.h"

#include <fast_float/fast_float.h>

#include <cmath>

namespace hullspeed {

std::from_chars_result parse_double(std::string_view text, double& value) {
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return {end, error};
  // fast_float before version 4 gives zero or infinity for a number out of range, and reports no error.
  if (number == 0 || std::isinf(number)) {
    const std::string_view read = text.substr(0, end - text.data());
    if (read.find_first_of("123456789") < read.find_first_of("eE"))
      return {end, std::errc::result_out_of_range};
  }
  value = number;
  return {end, std::errc{}};
}

}  // namespace hullspeed
