#pragma once

#include "engine/gpu/gpu.h"
#include "hullspeed/table.h"

namespace hullspeed::cli {

/// What `hullspeed devices` lists. Python's devices() gives the same.
ResultTable devices_table(const gpu::Inventory& inventory);

}  // namespace hullspeed::cli
