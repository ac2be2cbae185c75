#include "engine/cpu/whole_series.h"

#include "engine/cpu/series/compiler.h"

namespace hullspeed::cpu {

std::vector<std::vector<Value>> whole_series(const plan::Plan& plan, std::span<const plan::NodeId> ids,
                                             Monitor* monitor) {
  const std::size_t bars = plan.frames.front().count;
  std::vector<std::vector<Value>> all(ids.size(), std::vector<Value>(bars));
  Program program(kernels_for(""), bars);
  SeriesCompiler compiler(plan, program, monitor, {});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Exact series = compiler.exact(ids[i]);
    program.add({series.array}, [series, out = all[i].data()](Tile& tile) {
      const Operand values = series.in(tile);
      for (Bar bar = 0; bar < tile.count; ++bar) out[tile.start + bar] = values[bar];
    });
  }
  compiler.lay_out();
  program.run(monitor, 0);
  return all;
}

}  // namespace hullspeed::cpu
