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
  /// Takes a series of frame 0 that was computed elsewhere.
  void adopt(plan::NodeId id, Series series) { known_.emplace(key_of(id, 0), std::move(series)); }

 private:
  static std::int64_t key_of(plan::NodeId id, int frame) { return std::int64_t{id} << 8 | frame; }
  Series compute(const plan::Node& node, int frame);

  const plan::Plan& plan_;
  Monitor* monitor_;
  std::unordered_map<std::int64_t, Series> known_;
};

}  // namespace hullspeed::reference
