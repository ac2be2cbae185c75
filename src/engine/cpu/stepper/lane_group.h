// The members of one shape, each in a lane, and the slots that all their programs share.
#pragma once

#include <map>

#include "engine/cpu/simd/kernels.h"
#include "engine/cpu/stepper/arrangement.h"
#include "engine/cpu/stepper/lane_values.h"
#include "engine/lanes/program.h"

namespace hullspeed::cpu {

using lanes::Slot;

/// The best way to run lane programs beside these kernels.
lanes::Target lane_target(const Kernels& kernels);

/// The two slots of a Value, or of a condition's `holds` and `known`.
struct SlotPair {
  Slot first = -1, second = -1;
};

/// What a node has slots for. The first two are a filter's. Memory of several bars counts on from `memory`,
/// the latest first.
enum class Use : std::uint8_t { start_sums, start_counts, present, operand_a, operand_b, operand_c, memory };

class LaneGroup {
 public:
  /// How a program reads one of the shape's inputs.
  struct Input {
    std::int32_t place;  ///< In the shape.
    /// Pointers to its values and sizes; or for a condition, 64 bars of where it holds and where it is known.
    SlotPair slots;
    lanes::Code read;
    std::size_t largest;  ///< The uniform with its largest value or size in the tile.
  };
  /// A slot that holds a constant of each member.
  struct Constant {
    Slot slot;
    std::vector<double> values;
  };

  /// Says of each node of a shape whether it decides nothing but when to enter. See arrange().
  using EntryFinder = std::function<std::vector<bool>(const Shape&)>;

  LaneGroup(const plan::Plan& of_plan, const Shape& of_shape, std::vector<Member> unordered,
            std::size_t most_lanes, lanes::Target target, const EntryFinder& only_for_entries = {});

  std::size_t width() const { return lanes::width_of(target_); }
  std::size_t batches() const { return starts_.size() - 1; }
  std::size_t first_lane(std::size_t batch) const { return starts_[batch]; }
  std::span<const Member> members_of(std::size_t batch) const {
    return std::span(members).subspan(starts_[batch], starts_[batch + 1] - starts_[batch]);
  }
  /// An odd number of cache lines, so that the slots spread over the cache's sets.
  std::size_t stride() const { return ((batch_lanes_ + 7) / 8 | 1) * 8; }

  /// A literal if all members agree.
  Lanes constant(const std::function<double(const Member&)>& of);
  /// The node at that place must be a constant.
  LaneValue constant_at(std::int32_t place);
  Slot new_slot(lanes::Changes changes, double first_value = 0);
  /// The same slots each time. They start as NaN, but for those of a filter's start, which are 0.
  SlotPair slots_for(std::int32_t place, Use use, int bars_back = 0);
  std::size_t new_uniform() { return uniforms_++; }
  std::size_t uniforms() const { return uniforms_; }
  const Input& input_at(std::int32_t place) const {
    return *std::ranges::lower_bound(inputs, place, {}, &Input::place);
  }
  lanes::Program program(const lanes::Effects& effects, const lanes::Kept& kept = {}) {
    return {graph, effects, kept, stride(), target_};
  }

  const plan::Plan& plan;
  const Shape shape;
  std::vector<Member> members;
  lanes::Graph graph;
  std::vector<Input> inputs;
  std::vector<Constant> constants;
  std::vector<std::pair<Slot, double>> first_values;  ///< Those that are not 0.
  static constexpr std::size_t bit_uniform = 0;       ///< The present bar's bit among 64.

 private:
  std::vector<std::size_t> starts_;
  std::size_t batch_lanes_ = 0;  // The most.
  lanes::Target target_;
  std::size_t uniforms_ = 1;
  std::map<std::pair<std::int32_t, int>, SlotPair> slots_;
  std::map<std::int32_t, LaneValue> constant_values_;
};

}  // namespace hullspeed::cpu
