// Whole series, straight from the definitions.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/value.h"
#include "hullspeed/engine.h"
#include "plan/plan.h"

namespace hullspeed::reference {

using Series = std::vector<Value>;

/// Computes each node of a plan when it is first asked for, and keeps it.
class Evaluator {
 public:
  explicit Evaluator(const plan::Plan& plan, Monitor* monitor = nullptr) : plan_(plan), monitor_(monitor) {}

  /// One value for each bar of `frame`, which must be the node's own unless it is a constant.
  const Series& series(plan::NodeId id, int frame = 0);

 private:
  Series compute(const plan::Node& node, int frame);

  const plan::Plan& plan_;
  Monitor* monitor_;
  std::unordered_map<std::int64_t, Series> known_;
};

}  // namespace hullspeed::reference
