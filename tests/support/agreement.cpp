#include "support/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace hullspeed::test {
namespace {

std::string in_words(std::span<const Trade> trades, std::size_t index) {
  if (index >= trades.size()) return "none";
  const Trade& trade = trades[index];
  return fmt::format("{} from bar {} at {} to bar {} at {}, {}%, {}{}", trade.side > 0 ? "long" : "short",
                     trade.entry_bar, trade.entry_price, trade.exit_bar, trade.exit_price, trade.pnl_pct,
                     name_of(trade.reason), trade.ambiguous ? ", ambiguous" : "");
}

bool close_enough(Metric metric, double expected, double actual) {
  if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) && std::isnan(actual);
  return std::abs(expected - actual) <=
         1e-6 * (metric == Metric::pnl_pct ? 1 : std::max(1.0, std::abs(expected)));
}

}  // namespace

std::string trade_difference(std::span<const Trade> expected, std::span<const Trade> actual) {
  std::size_t same = 0;
  const Trade *left = expected.data(), *right = actual.data();
  for (const std::size_t both = std::min(expected.size(), actual.size());
       same < both && left[same] == right[same];)
    ++same;
  if (same == expected.size() && same == actual.size()) return "";
  return fmt::format("trade {} should be {}, but is {}", same, in_words(expected, same),
                     in_words(actual, same));
}

std::string difference(const Sweep& sweep, const Outcome& expected, const Outcome& actual) {
  if (actual.values.size() != expected.values.size()) return "the number of scores differs";
  for (std::size_t combination = 0; combination < sweep.combinations.count; ++combination) {
    for (std::size_t range = 0; range < sweep.ranges.size(); ++range) {
      const std::size_t row = combination * sweep.ranges.size() + range;
      std::string found =
          sweep.keep_trades ? trade_difference(expected.trades[row], actual.trades.at(row)) : "";
      for (std::size_t i = 0; i < sweep.metrics.size() && found.empty(); ++i) {
        const std::size_t at = row * sweep.metrics.size() + i;
        if (close_enough(sweep.metrics[i], expected.values[at], actual.values[at])) continue;
        found = fmt::format("{} should be {}, but is {}", name_of(sweep.metrics[i]), expected.values[at],
                            actual.values[at]);
      }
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
