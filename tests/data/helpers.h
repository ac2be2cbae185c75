#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "hullspeed/data.h"
#include "support/errors.h"

namespace hullspeed::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

inline std::vector<double> numbers(const Bars& bars, std::string_view name = "close") {
  const auto values = bars.values(name);
  return {values.begin(), values.end()};
}

inline std::vector<std::string> times(const Bars& bars) {
  std::vector<std::string> texts;
  texts.reserve(bars.times.size());
  for (const Time time : bars.times) texts.push_back(format_time(time));
  return texts;
}

inline std::string refusal(std::string_view bytes, const ReadOptions& options = {}) {
  return error_of([&] { parse_bars(bytes, options, "a.csv"); });
}

}  // namespace hullspeed::test
