// Cutting a long backtest down to what a chart can show.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hullspeed::report {

/// The percent by which each value lies below the highest so far.
std::vector<double> falls_from_peak(std::span<const double> values);

/// Rising places in curves of one length: the two ends, and where each curve is lowest and highest in each of
/// `stretches` equal stretches. Lines through them lose no peak and no trough.
std::vector<std::size_t> turning_points(std::span<const std::span<const double>> curves,
                                        std::size_t stretches);

/// The places of the `count` values furthest from zero, furthest first.
std::vector<std::size_t> largest_of(std::span<const double> values, std::size_t count);

}  // namespace hullspeed::report
