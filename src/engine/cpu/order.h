#pragma once

#include <cstdint>
#include <vector>

#include "hullspeed/strategy.h"

namespace hullspeed::cpu {

/// The order in which to run combinations, as indices into the list.
///
/// In grid order, a series that depends on the last parameter is out of cache by the time it is needed again.
/// This walks the last two parameters in strips of 8 columns, whose series stay in cache while the rows go
/// by. The strips fill square patches, which lie along a Z curve so that a chunk of a huge grid needs few
/// series.
std::vector<std::uint32_t> running_order(const Strategy& strategy, const Combinations& combinations);

/// Deals a few pieces of the order to each of `parts` equal parts, forwards and backwards in turn. They then
/// cost alike even if the cost changes along the order.
std::vector<std::uint32_t> folded(const std::vector<std::uint32_t>& order, std::size_t parts);

}  // namespace hullspeed::cpu
