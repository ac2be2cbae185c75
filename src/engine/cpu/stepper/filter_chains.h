// A filter that differs in every combination, and the arithmetic from it to its comparisons, would each write
// an array that is read once. In lanes they stay in registers.
#pragma once

#include "engine/cpu/traits.h"

namespace hullspeed::cpu {

/// Marks such chains as stepped, each as a component of its own, if there are enough to fill some vectors.
/// No other series depends on them. Returns how many there are.
std::size_t mark_filter_chains(const plan::Plan& plan, std::vector<Traits>& traits);

}  // namespace hullspeed::cpu
