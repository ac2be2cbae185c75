// Which members of a group share a vector, and which share a batch.
#pragma once

#include "engine/cpu/stepper/shape.h"
#include "engine/lanes/instruction.h"

namespace hullspeed::cpu {

struct Arrangement {
  std::size_t width;                ///< Of a vector.
  std::vector<Member> members;      ///< One for each lane.
  std::vector<std::size_t> starts;  ///< The first lane of each batch, and then the number of lanes.

  /// The cheapest way for a program to read the input at that place.
  lanes::Code way_to_read(std::size_t place) const;
};

/// `only_for_entries` says of each of the shape's nodes whether it decides nothing but when to enter. It may
/// be empty.
Arrangement arrange(const Shape& shape, std::vector<Member> members,
                    const std::vector<bool>& only_for_entries, std::size_t most_lanes, std::size_t width);

}  // namespace hullspeed::cpu
