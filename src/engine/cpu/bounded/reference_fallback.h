#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/cpu/bounded/leaf.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// Computes single values of bounded series with the reference's own code, for the bars on which a bound is
/// too wide to decide a comparison.
class ReferenceFallback {
 public:
  explicit ReferenceFallback(const plan::Plan& plan) : plan_(plan), known_(plan.nodes.size()) {}

  /// Registers a node, after its operands. `leaf` is null unless the node is one.
  const Footprint& add(plan::NodeId id, Footprint footprint, const Leaf* leaf);
  /// Null for a node that is not registered.
  const Footprint* footprint(plan::NodeId id) const { return known_[id] ? &known_[id]->footprint : nullptr; }

  /// The reference's value of a node, on a bar of the present tile.
  Value value(const Tile& tile, plan::NodeId id, Bar bar);

 private:
  struct Entry {
    Footprint footprint;
    const Leaf* leaf;
  };
  struct Memo {
    std::int32_t bar = -1;
    plan::NodeId id = plan::no_node;
    Value value;
  };

  Value compute(const Tile& tile, const plan::Node& node, Bar bar);

  const plan::Plan& plan_;
  std::deque<Entry> entries_;
  std::vector<const Entry*> known_;
  std::vector<Memo> memos_;   // A cache: a newer value replaces an older that hashes alike.
  std::vector<Value> stack_;  // The windows being gathered.
};

}  // namespace hullspeed::cpu
