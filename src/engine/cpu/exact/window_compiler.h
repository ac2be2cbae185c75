#pragma once

#include <map>
#include <vector>

#include "engine/cpu/arrays.h"
#include "engine/cpu/step_list.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

class ExactCompiler;

/// The part of ExactCompiler that computes `sum`, `wma`, `stdev`, `highest` and `lowest`. All the windows of
/// one kind over one series share those of 2, 4, 8... bars, and each takes one more pass.
class WindowCompiler {
 public:
  WindowCompiler(StepList& steps, ExactCompiler& exact) : steps_(steps), exact_(exact) {}

  Exact window(plan::Op op, plan::NodeId of, std::size_t n);

 private:
  /// The arrays of a WindowPart.
  struct Part {
    Exact sums, more;
    std::size_t bars;

    Part lagged(std::size_t lag) const { return {sums.lagged(lag), more.lagged(lag), bars}; }
    WindowPart in(const Tile& tile) const { return {sums.in(tile), more.in(tile), bars}; }
  };

  Exact summed(SummedWindow kind, plan::NodeId of, std::size_t n);
  /// `bars` is a power of two, or a whole number of blocks.
  Part part(SummedWindow kind, plan::NodeId of, std::size_t bars);
  Exact extreme(Arithmetic pick, plan::NodeId of, std::size_t n);

  StepList& steps_;
  ExactCompiler& exact_;
  std::map<std::tuple<SummedWindow, plan::NodeId, std::size_t>, Part> parts_;
  std::map<std::tuple<Arithmetic, plan::NodeId, std::size_t>, Exact> extremes_;
};

}  // namespace hullspeed::cpu
