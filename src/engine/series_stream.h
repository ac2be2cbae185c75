// The values of some series, handed over a block of bars at a time so that none is ever held whole.
#pragma once

#include <functional>
#include <span>

#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed {

/// For each node that was asked for, its values on the block's bars. That of plan::no_node is empty.
using SeriesBlock = std::span<const std::span<const Value>>;
using BlockReader = std::function<void(Range bars, SeriesBlock series)>;

/// Shows `reader` some nodes of frame 0, from bar 0 up to `end`, bit for bit as the reference defines them.
/// The monitor may be null.
using SeriesStream = std::function<void(const plan::Plan& plan, std::span<const plan::NodeId> ids,
                                        std::size_t end, Monitor* monitor, const BlockReader& reader)>;

}  // namespace hullspeed
