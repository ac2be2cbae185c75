// How far each node on the device can be from the reference's.
//
// A node's error e says that on every bar |value - reference value| <= e * reference size. It is one number
// for the whole series, known before any bar is read, because sizes already track how rounding errors grow.
#pragma once

#include <span>
#include <vector>

#include "engine/gpu/drivers/source.h"
#include "plan/plan.h"

namespace hullspeed::gpu {

/// Bounded arithmetic takes sizes from 1 over this up to this, and 0.
inline double largest_bounded_size(Precision precision) {
  return precision == Precision::fp64 ? 0x1p800 : 0x1p55;
}

/// The errors in fp64, where 0 means the reference's own arithmetic, bit for bit. That goes for the nodes in
/// `exact`, for the operands of anything that has no bound, and for all that these are made from. A
/// comparison has the error of its gap, and its result has none.
std::vector<double> fp64_errors(const plan::Plan& plan, std::span<const plan::NodeId> exact);

/// The errors in fp32. Infinity marks a node that the device cannot compute.
std::vector<double> fp32_errors(const plan::Plan& plan);

/// wire::Task::slack for a comparison with that error.
float slack_of(double error);

}  // namespace hullspeed::gpu
