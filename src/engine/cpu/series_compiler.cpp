#include "engine/cpu/series_compiler.h"

#include "engine/cpu/stepper/filter_chains.h"

namespace hullspeed::cpu {
namespace {

std::vector<Traits> traits_for(const plan::Plan& plan, StepList& steps) {
  std::vector<Traits> traits = traits_of(plan);
  // Interpreted lanes are slower than arrays.
  if (lane_target(steps.kernels()) != lanes::Target::interpreted)
    steps.shortcuts().add(Shortcut::filter_chain, mark_filter_chains(plan, traits));
  return traits;
}

}  // namespace

SeriesCompiler::SeriesCompiler(const plan::Plan& plan, StepList& steps, Monitor* monitor,
                               std::span<const ProvenComparison> proven)
    : traits_(traits_for(plan, steps)),
      inputs_(plan, traits_, steps),
      steps_(steps),
      exact(inputs_, &filters, &logic, &states, monitor),
      filters(inputs_, exact),
      bounded(inputs_, exact),
      comparisons(inputs_, exact, filters, bounded, proven),
      logic(inputs_, comparisons, &states),
      lane_inputs(plan, steps, exact, logic),
      states(inputs_, exact, lane_inputs) {}

std::size_t SeriesCompiler::lay_out() {
  const std::size_t pad = bounded.settle_look_backs();
  const std::size_t buffers = steps_.lay_out(exact.longest_copied_history(), pad);
  return buffers + exact.lay_out() + lane_inputs.batch_bytes;
}

}  // namespace hullspeed::cpu
