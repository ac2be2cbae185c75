#pragma once

#include "engine/series_stream.h"

namespace hullspeed::cpu {

/// The CPU engine's SeriesStream. Conditions take the fast paths, so their windows do not cost their length
/// on each bar.
void stream_series(const plan::Plan& plan, std::span<const plan::NodeId> ids, std::size_t end,
                   Monitor* monitor, const BlockReader& reader);

}  // namespace hullspeed::cpu
