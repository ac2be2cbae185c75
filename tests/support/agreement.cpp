#include "support/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "engine/agreement.h"

namespace hullspeed::test {

std::string trade_difference(std::span<const Trade> expected, std::span<const Trade> actual) {
  if (const auto found = trades_disagree({}, expected, actual)) return found->message;
  return std::ranges::equal(expected, actual) ? "" : "the trades differ in their last bits";
}

std::string difference(const Sweep& sweep, const Outcome& expected, const Outcome& actual) {
  if (actual.values.size() != expected.values.size()) return "the number of scores differs";
  for (std::size_t combination = 0; combination < sweep.combinations.count; ++combination) {
    for (std::size_t range = 0; range < sweep.ranges.size(); ++range) {
      const std::size_t row = combination * sweep.ranges.size() + range;
      std::string found =
          sweep.keep_trades ? trade_difference(expected.trades[row], actual.trades.at(row)) : "";
      const auto scores = scores_disagree(sweep.metrics, expected.scores(combination, range),
                                          actual.scores(combination, range));
      if (found.empty() && scores) found = scores->message;
      if (found.empty()) continue;
      return fmt::format("with {}, on bars {} to {}: {}",
                         sweep.strategy.describe(sweep.combinations[combination]), sweep.ranges[range].begin,
                         sweep.ranges[range].end, found);
    }
  }
  return "";
}

std::string byte_difference(std::span<const Metric> metrics, std::span<const double> expected,
                            std::span<const double> actual) {
  if (actual.size() != expected.size()) return "the number of scores differs";
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::bit_cast<std::uint64_t>(expected[i]) == std::bit_cast<std::uint64_t>(actual[i])) continue;
    return fmt::format("{} in row {} should be {}, but is {}", name_of(metrics[i % metrics.size()]),
                       i / metrics.size(), expected[i], actual[i]);
  }
  return "";
}

}  // namespace hullspeed::test
