// The fast engine. docs/architecture.md explains how it works, and docs/exactness.md why it is exact.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// What someone else has proved about a `greater` node of frame 0, one bit for each bar of the data, the
/// earliest lowest. The engine settles the bars in neither set with the reference's arithmetic. Bars whose
/// windows are not full, or hold an undefined value, may be marked either way.
struct Verdicts {
  plan::NodeId node;
  std::vector<std::uint64_t> above;  ///< a certainly exceeds b.
  std::vector<std::uint64_t> below;  ///< b certainly exceeds a.
};

/// Called with the plan of each chunk of combinations, from any of the engine's threads.
using Judge = std::function<std::vector<Verdicts>(const plan::Plan&)>;

/// `simd` is one of simd_targets(), or empty for the best. The GPU engine's fp32 mode passes a judge.
std::unique_ptr<Engine> make_engine(int threads, const std::string& simd, Judge judge = {});

}  // namespace hullspeed::cpu
