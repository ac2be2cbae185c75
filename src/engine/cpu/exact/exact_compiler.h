#pragma once

#include <deque>

#include "engine/cpu/exact/timeframe.h"
#include "engine/cpu/exact/window_compiler.h"
#include "engine/cpu/pass.h"
#include "engine/reference/series.h"

namespace hullspeed::cpu {

class FilterCompiler;
class LogicCompiler;
class StateCompiler;

/// The pass that computes values and sizes, bit for bit as the reference has them.
class ExactCompiler : Pass {
 public:
  /// The other passes also call this one, and need not be constructed yet.
  ExactCompiler(const Pass& inputs, FilterCompiler* filters, LogicCompiler* logic, StateCompiler* states,
                Monitor* monitor);

  /// A constant comes as a Broadcast.
  Exact series(NodeId id);
  /// Like series(), but always an array.
  Exact filled(NodeId id);
  /// An array that another pass fills.
  ExactArray* new_array() { return &arrays_.emplace_back(); }
  /// Appends `compute(Tile&, Output)`, which fills a new array.
  template <class F>
  Exact add_step(std::initializer_list<Buffer*> inputs, F compute) {
    ExactArray* array = new_array();
    steps_.use(array);
    steps_.add(inputs, [array, compute = std::move(compute)](Tile& tile) mutable {
      compute(tile, array->result(tile));
      array->roll(tile);
    });
    return {array};
  }
  /// One of the five that WindowCompiler has.
  Exact window(Op op, NodeId of, std::size_t n) { return windows_.window(op, of, n); }
  Exact arithmetic(Arithmetic op, Exact a, Exact b);

  /// The most earlier bars that are copied in front of any array. Call once all steps are added.
  std::size_t longest_copied_history() const;
  /// Call once the steps are laid out. Returns the bytes that it needs besides their buffers.
  std::size_t lay_out();

 private:
  Exact compile(NodeId id);
  Exact by_vector_kernel(const plan::Node& node);
  template <Op op>
  Exact by_formula(const plan::Node& node);
  Exact from_condition(NodeId id);
  Exact choice(const plan::Node& node);
  Exact direct_window(const plan::Node& node);
  Exact bars_since_highest(const plan::Node& node);
  Exact window_by_reference(const plan::Node& node);
  Exact value_when(const plan::Node& node);
  Exact sum_since(const plan::Node& node);
  Exact sampled(const plan::Node& node);
  Exact window_over_gaps(const plan::Node& node, const plan::Node& plain);
  Exact expanded(const plan::Node& node);
  Exact given(std::span<const Value> values);

  FilterCompiler* filters_;
  LogicCompiler* logic_;
  StateCompiler* states_;
  Monitor* monitor_;
  WindowCompiler windows_;
  std::map<std::int32_t, Timeframe> timeframes_;  // By frame.
  std::vector<Exact> compiled_;                   // By node.
  std::deque<ExactArray> arrays_;
  std::vector<Value> window_values_;  // Scratch space that all steps of window_by_reference() share.
};

}  // namespace hullspeed::cpu
