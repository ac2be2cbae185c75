// The promise that engines make, as comparisons. Each returns the first difference in words, or nothing.
#pragma once

#include <span>
#include <string>

#include "support/fixtures.h"

namespace hullspeed::test {

std::string trade_difference(std::span<const Trade> expected, std::span<const Trade> actual);

/// As engine/agreement.h has it, except that trades must be equal to the last bit.
std::string difference(const Sweep& sweep, const Outcome& expected, const Outcome& actual);

/// The very same numbers.
std::string byte_difference(std::span<const Metric> metrics, std::span<const double> expected,
                            std::span<const double> actual);

}  // namespace hullspeed::test
