#pragma once

#include <span>

#include "engine/cpu/step_list.h"
#include "engine/cpu/traits.h"

namespace hullspeed::cpu {

/// What every pass of the compiler reads, and the list that it adds steps to. A pass makes a node's steps
/// when the node is first asked for, so that steps run in the order in which their results are needed.
class Pass {
 public:
  Pass(const plan::Plan& plan, std::span<const Traits> traits, StepList& steps)
      : plan_(plan), traits_(traits), steps_(steps) {}

 protected:
  using NodeId = plan::NodeId;
  using Op = plan::Op;

  const plan::Plan& plan_;
  std::span<const Traits> traits_;
  StepList& steps_;
};

}  // namespace hullspeed::cpu
