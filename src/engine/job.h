#pragma once

#include "hullspeed/engine.h"

namespace hullspeed {

/// Throws Error for a job that no engine can run. Making an Outcome for a job calls this.
void check_job(const Job& job);

}  // namespace hullspeed
