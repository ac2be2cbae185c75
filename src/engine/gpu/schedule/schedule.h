// A plan as a few launches: one for each kernel on each level of the graph, over all its nodes and all bars.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/gpu/drivers/source.h"
#include "engine/gpu/schedule/layout.h"
#include "plan/plan.h"

namespace hullspeed::gpu {

/// A node that has no kernel. The host reads its operands, runs the reference's code, and writes the series.
struct HostWork {
  plan::Node node;
  wire::Task task;
};

/// One kernel's work on one level of the graph.
struct Stage {
  Kernel kernel;
  std::uint64_t table;
  std::uint64_t tasks;
  std::uint64_t threads;
  std::uint64_t steps;              ///< Of its slowest thread, roughly.
  std::uint64_t first = 0;          ///< The threads before this one are left out.
  std::vector<HostWork> host_work;  ///< Done before any of the threads.
};

/// What to upload and what to launch for one batch.
struct Schedule {
  Layout layout;
  std::vector<Stage> stages;
  std::vector<std::uint64_t> operands;  ///< For each node. Only the roots' hold after the last stage.
  std::uint64_t doubts = 0;             ///< A 32-bit counter for each node.
  std::uint64_t compared_bars = 0;      ///< By comparisons that have a slack.

  std::uint64_t operand(plan::NodeId id) const { return id == plan::no_node ? 0 : operands[id]; }
};

/// Schedules `roots` and what they need. Those with work of their own lie side by side, in order. Any other
/// node's memory is used again after the last level that reads it. `errors` comes from bounds.h.
Schedule schedule(const plan::Plan& plan, std::span<const plan::NodeId> roots, std::span<const double> errors,
                  Precision precision);

}  // namespace hullspeed::gpu
