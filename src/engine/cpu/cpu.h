// The fast engine. docs/architecture.md explains how it works, and docs/exactness.md why it is exact.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/cpu/shortcuts.h"
#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// What a GPU has proved about a `greater` node of frame 0, one bit for each bar of the data, the
/// earliest lowest. The engine settles the bars in neither set with the reference's arithmetic. Bars whose
/// windows are not full, or hold an undefined value, may be marked either way.
struct ProvenComparison {
  plan::NodeId node;
  std::vector<std::uint64_t> above;  ///< a certainly exceeds b.
  std::vector<std::uint64_t> below;  ///< b certainly exceeds a.
};

/// Called with the plan of each chunk of combinations, from any of the engine's threads.
using ComparisonProver = std::function<std::vector<ProvenComparison>(const plan::Plan&)>;

struct Options {
  int threads = 0;
  std::string simd;                     ///< One of simd_targets(), or empty for the best.
  ComparisonProver prover;              ///< From the GPU engine's fp32 mode.
  ShortcutCounts* shortcuts = nullptr;  ///< If given, each run adds to it.
};

std::unique_ptr<Engine> make_engine(Options options);

}  // namespace hullspeed::cpu
