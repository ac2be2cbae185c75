// Drawing points of a grid that is never built.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace hullspeed::study {

/// For each parameter, the place of its value among that parameter's values, from the smallest.
using Point = std::vector<std::uint32_t>;

/// Gives a point on each call, and may give one again. The same seed gives the same points on any platform.
using Sampler = std::function<Point()>;

/// `lengths` has the number of values of each parameter.
Sampler random_sampler(const std::vector<std::uint32_t>& lengths, std::uint64_t seed);
/// Spreads points more evenly than chance does.
Sampler sobol_sampler(const std::vector<std::uint32_t>& lengths, std::uint64_t seed);

}  // namespace hullspeed::study
