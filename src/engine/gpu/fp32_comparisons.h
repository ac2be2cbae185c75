// The device's share of fp32 mode.
#pragma once

#include <vector>

#include "engine/cpu/cpu.h"
#include "engine/gpu/runner.h"

namespace hullspeed::gpu {

/// What the device can prove about each comparison on the base bars that involves a window, and that floats
/// can compute within a bound.
std::vector<cpu::ProvenComparison> prove_comparisons(const plan::Plan& plan, Runner& runner,
                                                     Monitor* monitor);

}  // namespace hullspeed::gpu
