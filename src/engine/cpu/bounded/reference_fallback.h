#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/cpu/bounded/leaf.h"
#include "engine/cpu/bounded/window_summer.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// Gives the reference's values of bounded series, for the bars on which a bound is too wide to decide a
/// comparison. It computes single bars with the reference's own code, until those have cost a series as much
/// as its whole tile would.
class ReferenceFallback {
 public:
  explicit ReferenceFallback(const plan::Plan& plan) : plan_(plan), known_(plan.nodes.size()) {}

  /// Registers a node, after its operands. `leaf` is null unless the node is one.
  const Footprint& add(plan::NodeId id, Footprint footprint, const Leaf* leaf);
  /// Null for a node that is not registered.
  const Footprint* footprint(plan::NodeId id) const { return known_[id] ? &known_[id]->footprint : nullptr; }

  /// On one bar of the present tile.
  Value value(const Tile& tile, plan::NodeId id, Bar bar);
  /// Whether so many doubtful bars of a comparison cost more than whole_tiles().
  bool pays_for_whole_tiles(const Tile& tile, plan::NodeId a, plan::NodeId b, std::size_t bars);
  /// Two series on all the bars of the tile. The results last until the next call of any function here.
  std::pair<Operand, Operand> whole_tiles(const Tile& tile, plan::NodeId a, plan::NodeId b);

 private:
  /// One series' whole tile.
  struct Kept {
    plan::NodeId id = plan::no_node;
    Numbers memory;
    Operand values{};
  };
  struct Entry {
    Footprint footprint;
    const Leaf* leaf;
    Broadcast constant;
    double reads = 1;   // What one bar costs: the values that the reference reads for it.
    double passes = 0;  // What the whole tile costs, in passes over it.
    // These describe the tile that starts at `tile_start`.
    Bar tile_start = -1;
    double reads_so_far = 0;
    Kept* kept = nullptr;  // It may have gone to another series since.
  };
  struct Memo {
    std::int32_t bar = -1;
    plan::NodeId id = plan::no_node;
    Value value;
  };

  Entry& entry_in(const Tile& tile, plan::NodeId id);
  Value single_bar(const Tile& tile, plan::NodeId id, Bar bar);
  Value compute(const Tile& tile, const plan::Node& node, Bar bar);
  /// In reads. It is 0 if the tile is at hand.
  double cost_of_whole_tile(const Tile& tile, plan::NodeId id);
  Operand whole_tile(const Tile& tile, plan::NodeId id);
  /// The results are in `memory`, unless the node is a constant.
  Operand compute_bars(const Tile& tile, plan::NodeId id, Bar first, std::size_t bars, Numbers& memory);

  const plan::Plan& plan_;
  std::deque<Entry> entries_;
  std::vector<Entry*> known_;
  std::vector<Memo> memos_;     // A cache: a newer value replaces an older that hashes alike.
  std::vector<Value> stack_;    // The windows being gathered.
  std::deque<Kept> kept_;       // They are reused in turn.
  std::size_t tiles_kept_ = 0;  // In the tile that starts at `kept_tile_start_`.
  Bar kept_tile_start_ = -1;
  std::deque<Numbers> operands_;  // Of the operations that compute_bars() is inside.
  std::size_t operands_used_ = 0;
  WindowSummer summer_;
};

}  // namespace hullspeed::cpu
