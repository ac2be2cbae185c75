// Decimal text to a double. libc++ before version 20 has no std::from_chars for doubles.
#pragma once

#include <charconv>
#include <string_view>

namespace hullspeed {

/// Reads the number at the start of `text`, exactly as std::from_chars does: correctly rounded, in any
/// locale, with `inf` and `nan` but no leading plus or blank. A number too large for a double, or so small
/// that it would become zero, is out of range. On any error `value` is left alone.
std::from_chars_result parse_double(std::string_view text, double& value);

}  // namespace hullspeed
