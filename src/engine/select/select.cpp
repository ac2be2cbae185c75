#include <fmt/format.h>

#include "engine/cpu/cpu.h"
#include "engine/reference/reference.h"
#include "hullspeed/engine.h"

namespace hullspeed {

std::vector<std::string> simd_targets() { return cpu::targets(); }

std::unique_ptr<Engine> make_engine(const EngineOptions& options) {
  if (options.factory) return options.factory();
  if (options.engine == "reference") return reference::make_engine(options.threads);
  if (options.engine == "cpu" || options.engine == "auto")
    return cpu::make_engine(options.threads, options.simd);
  throw Error(fmt::format("There is no engine '{}'. Choose auto, cpu, gpu or reference.", options.engine));
}

}  // namespace hullspeed
