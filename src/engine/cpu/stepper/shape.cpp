#include "engine/cpu/stepper/shape.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace hullspeed::cpu {
namespace {

bool is_scaled_within(const plan::Plan& plan, plan::NodeId id, int depth) {
  using plan::Op;
  const plan::Node& node = plan.nodes[id];
  if (depth == 0 || !plan::is_among(node.op, {Op::add, Op::subtract, Op::multiply})) return false;
  const auto has_constant = [&](plan::NodeId operand) {
    return plan.nodes[operand].op == Op::constant || is_scaled_within(plan, operand, depth - 1);
  };
  return has_constant(node.a) || has_constant(node.b);
}

class ShapeCutter {
 public:
  ShapeCutter(const plan::Plan& plan, const Inside& inside) : plan_(plan), inside_(inside) {}

  std::pair<Shape, Member> cut(std::span<const plan::NodeId> roots) && {
    for (const plan::NodeId id : roots) shape_.roots.push_back(place_of(plan::no_node, id));
    while (!remembering_.empty()) {
      const auto [place, source] = remembering_.back();
      remembering_.pop_back();
      const std::int32_t remembered = place_of(member_.nodes[place], source);
      shape_.nodes[place].a = remembered;
    }
    return {std::move(shape_), std::move(member_)};
  }

 private:
  using Kind = ShapeNode::Kind;
  using Op = plan::Op;

  /// `2 * x` and `k * x` are one node where k is 2. So that this makes no shape of its own, each use of a
  /// node is written out anew, until the shape has grown to this size. merge_equal_nodes() undoes that.
  static constexpr std::size_t most_written_out = 256;

  static plan::NodeId lagged_by(const plan::Node& lag) {
    return lag.op == Op::earlier ? lag.recalled : lag.a;
  }

  std::int32_t append(plan::NodeId id, const ShapeNode& node) {
    shape_.nodes.push_back(node);
    member_.nodes.push_back(id);
    return static_cast<std::int32_t>(shape_.nodes.size() - 1);
  }

  std::int32_t place_of(plan::NodeId reader, plan::NodeId id) {
    if (id == plan::no_node) return -1;
    const plan::Node& node = plan_.nodes[id];
    if (node.op == Op::constant) return append(id, {});
    const auto known = places_.find(id);
    const bool is_inside = inside_(reader, id);
    const bool is_written_out =
        shape_.nodes.size() < most_written_out && (!is_inside || has_lane_formula(node.op));
    if (known != places_.end() && !is_written_out) return known->second;
    const std::int32_t place = is_inside ? add_computed(id) : add_input(id);
    return places_[id] = place;
  }

  std::int32_t add_input(plan::NodeId id) {
    const plan::Node& node = plan_.nodes[id];
    const Op source = node.op == Op::lag ? plan_.nodes[node.a].op : node.op;
    return append(id, {.kind = Kind::input, .condition = node.condition, .is_datum = source == Op::input});
  }

  std::int32_t add_computed(plan::NodeId id) {
    const plan::Node& node = plan_.nodes[id];
    ShapeNode made{.kind = Kind::in_lanes,
                   .op = node.op,
                   .condition = node.condition,
                   .is_datum = node.op == Op::earlier};
    plan::NodeId remembered = plan::no_node;
    if (node.op == Op::position) {
      made.n = node.n;
    } else if (node.op == Op::lag || node.op == Op::earlier) {
      remembered = lagged_by(node);
      if (node.n <= longest_lag_in_lanes) made.n = node.n;
      if (node.n > longest_lag_in_lanes) made.kind = Kind::delayed;
    } else if (node.op == Op::value_when && plan_.nodes[node.a].is(lang::PositionField::just_opened)) {
      remembered = lagged_by(plan_.nodes[node.b]);
      made.kind = Kind::at_entry;
      made.is_datum = plan_.nodes[node.b].op == Op::earlier;
    } else {
      if (!has_lane_formula(node.op) && !has_lane_state(node.op)) made.kind = Kind::by_lane;
      made.a = place_of(id, node.a);
      made.b = place_of(id, node.b);
      made.c = place_of(id, node.c);
    }
    const std::int32_t place = append(id, made);
    if (remembered != plan::no_node) remembering_.emplace_back(place, remembered);
    return place;
  }

  const plan::Plan& plan_;
  const Inside& inside_;
  Shape shape_;
  Member member_;
  std::unordered_map<plan::NodeId, std::int32_t> places_;
  std::vector<std::pair<std::int32_t, plan::NodeId>> remembering_;  // Nodes whose `a` is yet to be added.
};

}  // namespace

bool has_lane_formula(plan::Op op) {
  using enum plan::Op;
  return plan::is_among(op, {negate, abs, sqrt, floor, round, add, subtract, multiply, divide, min, max,
                             greater, logical_not, logical_and, logical_or, choose, defined, holds});
}

bool has_lane_state(plan::Op op) {
  return plan::is_filter(op) || op == plan::Op::value_when || op == plan::Op::cross;
}

bool is_scaled_series(const plan::Plan& plan, plan::NodeId id) { return is_scaled_within(plan, id, 4); }

Shape merge_equal_nodes(const Shape& shape, std::span<Member> members) {
  Shape merged;
  std::vector<std::size_t> kept;
  std::vector<std::int32_t> places;
  std::map<std::pair<ShapeNode::Kind, std::vector<plan::NodeId>>, std::int32_t> known;
  for (std::size_t place = 0; place < shape.nodes.size(); ++place) {
    std::vector<plan::NodeId> ids(members.size());
    std::ranges::transform(members, ids.begin(), [&](const Member& member) { return member.nodes[place]; });
    const auto [entry, fresh] =
        known.try_emplace({shape.nodes[place].kind, std::move(ids)}, static_cast<std::int32_t>(kept.size()));
    places.push_back(entry->second);
    if (fresh) kept.push_back(place);
  }
  const auto moved = [&](std::int32_t place) { return place < 0 ? place : places[place]; };
  for (const std::size_t place : kept) {
    ShapeNode& node = merged.nodes.emplace_back(shape.nodes[place]);
    for (std::int32_t* operand : {&node.a, &node.b, &node.c}) *operand = moved(*operand);
  }
  for (const std::int32_t root : shape.roots) merged.roots.push_back(moved(root));
  for (Member& member : members) {
    for (std::size_t i = 0; i < kept.size(); ++i) member.nodes[i] = member.nodes[kept[i]];
    member.nodes.resize(kept.size());
    member.nodes.shrink_to_fit();
  }
  return merged;
}

std::pair<Shape, Member> cut_out(const plan::Plan& plan, std::span<const plan::NodeId> roots,
                                 const Inside& inside) {
  return ShapeCutter(plan, inside).cut(roots);
}

}  // namespace hullspeed::cpu
