// The rule by which `--engine auto` takes up a GPU.
#pragma once

#include <functional>
#include <memory>

#include "hullspeed/engine.h"

namespace hullspeed::gpu {

/// Bars times combinations, for each of the CPU engine's threads, from which a GPU is tried. Starting a card
/// takes some tenths of a second, and the CPU engine does a cheap strategy of this width in about as long.
inline constexpr double wide_work = 5e9;

/// The engine on the first GPU, or null if there is none. A device that is the CPU does not count.
std::unique_ptr<Engine> first_gpu(const EngineOptions& options);

/// Runs jobs on `cpu` until one comes that is part of at least `least_work` bars times combinations. It then
/// calls `open`, once, and moves to that engine if a few of the job's combinations give the same trades and
/// metrics on both. If they do not, or the GPU fails, it stays on `cpu` and describe() says why.
std::unique_ptr<Engine> make_automatic(std::unique_ptr<Engine> cpu,
                                       std::function<std::unique_ptr<Engine>()> open, double least_work);

}  // namespace hullspeed::gpu
