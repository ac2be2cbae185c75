// Writes a shape's nodes as lane expressions, for one bar.
#pragma once

#include <optional>

#include "engine/cpu/stepper/lane_filter.h"
#include "engine/cpu/stepper/lane_group.h"

namespace hullspeed::cpu {

/// No ordinary price or indicator comes near this, and many products of it fit a double.
inline constexpr double ordinary_bound = 1e30;

/// What a program takes for granted. Whoever runs it makes sure of that first.
struct Assumptions {
  /// What holds for all that one node remembers.
  struct Memory {
    bool is_defined = false;
    double bound = any_finite;
  };

  double input_bound = any_finite;
  bool inputs_are_defined = false;
  std::map<std::int32_t, Memory> memory;  ///< By place in the shape. Nothing holds for one that is absent.
};

/// The program that computes the operands of some `by_lane` nodes, and those nodes.
struct Stage {
  lanes::Program operands;
  std::vector<std::int32_t> places;
};

class LaneSeries {
 public:
  /// Gives the nodes that read the position itself: its fields, and at_entry.
  using PositionReader = std::function<LaneValue(std::int32_t place)>;

  /// Whether a program runs after the one with the effects of add_step(), on the same bar.
  enum class Moment : std::uint8_t { until_step, after_step };

  LaneSeries(LaneGroup& group, const Assumptions& assumptions, PositionReader position = {},
             Moment moment = Moment::until_step);

  LaneValue number(std::int32_t place);
  LaneTruth truth(std::int32_t place);

  /// These run first on each bar, in order.
  std::vector<Stage> stages();
  /// Adds the stores that move every node's memory on to the next bar, and that save the nodes in
  /// `read_later`.
  void add_step(lanes::Effects& effects, std::span<const std::int32_t> read_later = {});
  /// The nodes that it has needed so far and that the step must save.
  std::span<const std::int32_t> read_after_step() const { return read_after_step_; }
  /// What a lag, filter or value_when will remember of this bar.
  LaneValue remembered(std::int32_t place);
  /// Whether the node keeps Values in Use::memory.
  static bool has_memory(const ShapeNode& node);

 private:
  LaneValue compute_number(std::int32_t place);
  LaneTruth compute_truth(std::int32_t place);
  LaneValue load(SlotPair slots, bool is_datum, Assumptions::Memory known);
  LaneValue load_memory(std::int32_t place, int bars_back);
  LaneValue from_step(std::int32_t place);
  /// As it is once it has taken this bar.
  const LaneFilter& filter(std::int32_t place);
  LaneFilter filter_after(std::int32_t place);
  Lanes was_below(std::int32_t cross);

  LaneGroup& group_;
  const std::vector<ShapeNode>& nodes_;
  const Assumptions& assumptions_;
  PositionReader position_;
  bool is_after_step_;
  std::vector<std::int32_t> read_after_step_;
  std::vector<std::optional<LaneValue>> numbers_;
  std::vector<std::optional<LaneTruth>> truths_;
  std::map<std::int32_t, LaneFilter> filters_;
};

/// Stores a Value as the reference has it, with a NaN size where it is undefined.
void store_value(lanes::Effects& effects, SlotPair slots, const LaneValue& x);

}  // namespace hullspeed::cpu
