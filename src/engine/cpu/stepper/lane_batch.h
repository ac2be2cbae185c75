// The memory of up to a few hundred lanes of one group, which step through the bars together.
#pragma once

#include <deque>

#include "engine/cpu/conditions/logic_compiler.h"
#include "engine/cpu/exact/exact_compiler.h"
#include "engine/cpu/stepper/lane_series.h"

namespace hullspeed::cpu {

/// The series that batches read, each compiled and measured once.
class LaneInputs {
 public:
  struct Series {
    Exact numbers;
    Operand located{};    ///< Those numbers in this tile.
    Condition condition;  ///< In place of the numbers, if the node yields one.
    double largest = 0;   ///< Value or size, in this tile.
    bool is_defined = true;
  };

  LaneInputs(const plan::Plan& plan, StepList& steps, ExactCompiler& exact, LogicCompiler& logic)
      : plan_(plan), steps_(steps), exact_(exact), logic_(logic) {}

  const Series& operator[](plan::NodeId id);
  lanes::Target target() const { return lane_target(steps_.kernels()); }

  std::size_t batch_bytes = 0;  ///< The most that all batches so far will need.

 private:
  const plan::Plan& plan_;
  StepList& steps_;
  ExactCompiler& exact_;
  LogicCompiler& logic_;
  std::unordered_map<plan::NodeId, Series> series_;
};

class LaneBatch {
 public:
  /// All the group's programs must have been written. Compiles the batch's inputs.
  LaneBatch(LaneGroup& group, std::size_t index, LaneInputs& inputs);

  /// Call just before adding the batch's step.
  void declare_inputs(StepList& steps) const;

  std::span<const Member> members() const { return members_; }
  double* operator[](Slot slot) { return batch_.slots + slot * stride_; }
  Value value(SlotPair slots, std::size_t lane) {
    return {(*this)[slots.first][lane], (*this)[slots.second][lane]};
  }
  void set(SlotPair slots, std::size_t lane, Value x) {
    (*this)[slots.first][lane] = x.value;
    (*this)[slots.second][lane] = x.size;
  }
  double& uniform(std::size_t index) { return uniforms_[index]; }

  /// Returns whether the assumptions hold for this tile.
  bool begin_tile(const Tile& tile, const Assumptions& assumptions);
  /// Does all that comes before the bar's step. Call for consecutive bars of the tile.
  void begin_bar(Bar bar, std::span<Stage> stages) {
    batch_.offset = bar;
    uniforms_[LaneGroup::bit_uniform] = lanes::from_bits(Word{1} << bar % 64);
    if (bar / 64 != loaded_word_) load_conditions(bar / 64);
    if (!histories_.empty()) compute_by_lane(stages);
  }
  /// Gives back the memory of a batch that has stepped its last bar.
  void release();

  lanes::VectorSet all() const { return ~lanes::VectorSet{0} >> (64 - members_.size() / group_.width()); }
  lanes::Reports run(lanes::Program& program, lanes::VectorSet vectors) {
    return program.run(batch_, vectors);
  }

 private:
  /// One lane of a `delayed` or `by_lane` node.
  struct History {
    const plan::Node& node;
    reference::NodeCalculator calculator;
    reference::RecentValues operand;
  };

  void allocate(const Tile& tile);
  bool remembers_within(std::int32_t place, Assumptions::Memory assumed);
  void load_conditions(Bar word);
  void compute_by_lane(std::span<Stage> stages);
  void compute_by_lane(std::int32_t place, std::span<History> lanes);

  LaneGroup& group_;
  std::size_t index_;
  std::span<const Member> members_;
  std::size_t stride_;
  std::vector<std::vector<const LaneInputs::Series*>> inputs_;  // By input, then lane.
  std::vector<Truths> conditions_;  // This tile of those inputs that are conditions.
  std::vector<double> memory_, uniforms_;
  lanes::Batch batch_;
  std::map<std::int32_t, std::vector<History>> histories_;  // By place in the shape.
  std::size_t bars_done_ = 0;                               // Counted only if there are histories.
  Bar loaded_word_ = -1;
  Monitor* monitor_ = nullptr;
};

}  // namespace hullspeed::cpu
