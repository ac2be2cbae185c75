// Chooses which combinations of a large grid to verify.
#pragma once

#include <cstdint>

#include "hullspeed/strategy.h"

namespace hullspeed::study {

struct Sample {
  Combinations combinations;  ///< In grid order.
  bool whole = false;         ///< Whether it is every combination that the grid allows.
};

/// About `size` allowed combinations. Half are neighbours in a few runs, which share series as they do in a
/// sweep; the rest are scattered. The grid's ends, with the shortest and longest windows, are among them.
Sample sample_of(const Strategy& strategy, std::uint64_t size, std::uint64_t seed);

}  // namespace hullspeed::study
