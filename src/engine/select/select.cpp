#include <fmt/format.h>

#include "engine/cpu/cpu.h"
#include "engine/cpu/simd/kernels.h"
#include "engine/gpu/automatic.h"
#include "engine/gpu/gpu.h"
#include "engine/reference/reference.h"
#include "engine/workers.h"
#include "hullspeed/engine.h"

namespace hullspeed {

std::vector<std::string> simd_targets() { return cpu::kernel_targets(); }

std::unique_ptr<Engine> make_engine(const EngineOptions& options) {
  if (options.factory) return options.factory();
  if (options.engine == "reference") return reference::make_engine(options.threads);
  if (options.engine == "cpu") return cpu::make_engine({options.threads, options.simd});
  if (options.engine == "gpu" || (options.engine == "auto" && !options.device.empty())) {
    return gpu::make_engine(options);
  }
  if (options.engine == "auto") {
    return gpu::make_automatic(
        cpu::make_engine({options.threads, options.simd}), [options] { return gpu::first_gpu(options); },
        gpu::wide_work * Workers(options.threads).count());
  }
  throw Error(fmt::format("There is no engine '{}'. Choose auto, cpu, gpu or reference.", options.engine));
}

}  // namespace hullspeed
