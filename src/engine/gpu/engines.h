// The two modes of the GPU engine.
#pragma once

#include <memory>

#include "engine/gpu/runner.h"
#include "hullspeed/engine.h"

namespace hullspeed::gpu {

/// Series, signals, trades and the sums behind the metrics, all on the device.
std::unique_ptr<Engine> make_fp64_engine(std::unique_ptr<Runner> runner, const EngineOptions& options);
/// The CPU engine, with its comparisons of window filters done on the device.
std::unique_ptr<Engine> make_fp32_engine(std::unique_ptr<Runner> runner, const EngineOptions& options);

}  // namespace hullspeed::gpu
