// The tables that the commands of these names print. The Python functions give the same.
#pragma once

#include "engine/gpu/gpu.h"
#include "hullspeed/table.h"

namespace hullspeed::cli {

ResultTable indicators_table();
ResultTable devices_table(const gpu::Inventory& inventory);

}  // namespace hullspeed::cli
