#pragma once

#include <span>
#include <vector>

#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// Some nodes of frame 0 on every bar, bit for bit as the reference has them. Conditions take the fast paths,
/// so their windows do not cost their length on each bar.
std::vector<std::vector<Value>> whole_series(const plan::Plan& plan, std::span<const plan::NodeId> ids,
                                             Monitor* monitor);

}  // namespace hullspeed::cpu
