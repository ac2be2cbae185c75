#include <fmt/format.h>

#include "engine/reference/reference.h"
#include "hullspeed/engine.h"

namespace hullspeed {

std::vector<std::string> simd_targets() { return {}; }

std::unique_ptr<Engine> make_engine(const EngineOptions& options) {
  if (options.factory) return options.factory();
  if (options.engine == "reference" || options.engine == "auto")
    return reference::make_engine(options.threads);
  throw Error(fmt::format("There is no engine '{}'. Choose auto, cpu, gpu or reference.", options.engine));
}

}  // namespace hullspeed
