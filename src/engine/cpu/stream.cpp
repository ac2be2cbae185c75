#include "engine/cpu/stream.h"

#include "engine/cpu/series_compiler.h"

namespace hullspeed::cpu {

void stream_series(const plan::Plan& plan, std::span<const plan::NodeId> ids, std::size_t end,
                   Monitor* monitor, const BlockReader& reader) {
  StepList steps(kernels_for(""), end);
  SeriesCompiler compiler(plan, steps, monitor);
  std::vector<std::vector<Value>> copies(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == plan::no_node) continue;
    const Exact series = compiler.exact.series(ids[i]);
    steps.add({series.array}, [series, &copy = copies[i]](Tile& tile) {
      const Operand values = series.in(tile);
      copy.resize(tile.count);
      for (Bar bar = 0; bar < tile.count; ++bar) copy[bar] = values[bar];
    });
  }
  steps.add({}, [&](Tile& tile) {
    const std::vector<std::span<const Value>> block(copies.begin(), copies.end());
    reader({static_cast<std::size_t>(tile.start), static_cast<std::size_t>(tile.start + tile.count)}, block);
  });
  compiler.lay_out();
  steps.run(monitor, 0);
}

}  // namespace hullspeed::cpu
