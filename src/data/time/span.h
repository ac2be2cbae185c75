// Reads lengths of time from text. format_span() in hullspeed/data.h writes them.
#pragma once

#include <cstdint>
#include <string_view>

namespace hullspeed::data {

/// Reads a span such as `30s`, `15m`, `4h`, `90d` or `1w`, in nanoseconds. Throws Error.
std::int64_t parse_span(std::string_view text);

}  // namespace hullspeed::data
