// The part of a plan that is stepped bar by bar for one combination or one shared state, cut out so that
// those with the same shape can take a lane each.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "plan/plan.h"

namespace hullspeed::cpu {

/// Lags up to this long are kept in lanes.
inline constexpr std::int32_t longest_lag_in_lanes = 4;

/// A node, without all that may differ between lanes. Its operands are places in Shape::nodes.
struct ShapeNode {
  enum class Kind : std::uint8_t {
    constant,
    input,     ///< Another pass computes it.
    in_lanes,  ///< A lane program computes it.
    at_entry,  ///< `a` as it was at the close that ordered the position.
    delayed,   ///< A longer lag of `a`, which LaneBatch keeps for each lane.
    by_lane,   ///< The reference's code computes it, one lane after another.
  };
  Kind kind = Kind::constant;
  plan::Op op = plan::Op::constant;
  bool condition = false;
  bool is_datum = false;  ///< Its size is its absolute value.
  /// For a lag, `earlier` or at_entry, `a` is what it remembers, and may come later in the shape.
  std::int32_t a = -1, b = -1, c = -1;
  std::int32_t n = 0;  ///< A lag in lanes, or a field of the position.

  bool remembers() const { return kind == Kind::at_entry || op == plan::Op::lag || op == plan::Op::earlier; }
  auto operator<=>(const ShapeNode&) const = default;
};

struct Shape {
  std::vector<ShapeNode> nodes;
  std::vector<std::int32_t> roots;  ///< -1 for one that is absent.

  std::vector<std::int32_t> places_of(ShapeNode::Kind kind) const {
    std::vector<std::int32_t> places;
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      if (nodes[place].kind == kind) places.push_back(static_cast<std::int32_t>(place));
    }
    return places;
  }
  auto operator<=>(const Shape&) const = default;
};

/// What one lane computes.
struct Member {
  std::vector<plan::NodeId> nodes;  ///< For each of the shape's.
  std::size_t index = 0;            ///< Its combination, or its place among the states.
  bool is_padding = false;          ///< A copy of its neighbour, which only fills a vector.
};

/// Whether a lane program has a formula for this bar-by-bar primitive.
bool has_lane_formula(plan::Op op);
/// The same for a primitive with a running state.
bool has_lane_state(plan::Op op);

/// Whether the node is cheap arithmetic with a constant in it, such as `close - k * atr(14)`. Each lane then
/// works it out from series that more lanes share.
bool is_scaled_series(const plan::Plan& plan, plan::NodeId id);

/// Says whether a node is computed within the shape. The reader is no_node for a root.
using Inside = std::function<bool(plan::NodeId reader, plan::NodeId id)>;
std::pair<Shape, Member> cut_out(const plan::Plan& plan, std::span<const plan::NodeId> roots,
                                 const Inside& inside);
/// Returns the shape with one place for the nodes that are the same in every member, and changes the members
/// to match.
Shape merge_equal_nodes(const Shape& shape, std::span<Member> members);

}  // namespace hullspeed::cpu
