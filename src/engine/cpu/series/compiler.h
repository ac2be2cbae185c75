// Turns a plan's nodes into steps, each node in the forms that its users ask for and only once in each.
//
//   exact()      values and sizes, bit for bit the reference's        exact.cpp, smoothing.cpp
//   linear()     taps on running sums, with an error bound            bounded.cpp
//   condition()  one bit a bar, always the reference's answer         logic.cpp, comparison.cpp
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/cpu/cpu.h"
#include "engine/cpu/series/careful.h"
#include "engine/cpu/series/linear.h"
#include "engine/cpu/series/sketch.h"
#include "engine/cpu/series/traits.h"
#include "engine/reference/series.h"

namespace hullspeed::cpu {

/// The program's steps point into this, so it must outlive their run.
class SeriesCompiler {
 public:
  SeriesCompiler(const plan::Plan& plan, Program& program, Monitor* monitor,
                 std::span<const Verdicts> verdicts);

  /// A constant comes as a Broadcast.
  Exact exact(plan::NodeId id);
  Condition condition(plan::NodeId id);
  /// Where a series exceeds zero.
  Condition positive(plan::NodeId id);

  /// Call once all steps are added. Returns the bytes that a run needs.
  std::size_t lay_out();

 private:
  using NodeId = plan::NodeId;
  using Op = plan::Op;

  /// What has been made of one node.
  struct Forms {
    Exact exact;
    Condition condition;
    const Linear* linear = nullptr;
    BitArray* against_input = nullptr;
  };
  /// Row r of `reader` is made from rows of `source` back to r - lag.
  struct Dependency {
    StripedArray* reader;
    StripedArray* source;
    std::size_t lag;
  };

  // exact.cpp
  Exact compile_exact(NodeId id);
  /// Like exact(), but never a Broadcast.
  Exact filled(NodeId id);
  Exact extreme(Op op, NodeId of, std::size_t n);
  Exact arithmetic(Op op, Exact a, Exact b);
  template <class F>
  Exact add_exact(std::initializer_list<Buffer*> inputs, F compute);
  // smoothing.cpp
  std::vector<NodeId> next_smoothers(NodeId first);
  void add_smoothers(NodeId first);
  /// Where a filter's input is above it, and where below. The filter's values are never stored.
  BitArray* against_input(NodeId smoother);

  // bounded.cpp
  const Footprint& footprint(NodeId id);
  const Linear& linear(NodeId id);
  Linear compile_linear(NodeId id);
  Linear sum_of(const Linear& a, const Linear& b, double sign);
  Linear window(Op op, NodeId of, std::size_t n);
  Linear commuted_window(const plan::Node& outer);
  StripedArray* add_stripes(Leaf* leaf);
  StripedArray* add_scan(const Linear& of, int order);
  /// Declares that the next step reads `of` for every row of `reader`, or from row 0 if that is null.
  void use(const Linear& of, StripedArray* reader);
  // nonlinear.cpp
  StripedArray* add_operand(const Linear& of);
  StripedArray* add_deviation(const Linear& of, std::size_t n);
  StripedArray* add_nonlinear(Op op, StripedArray* a, StripedArray* b);

  // logic.cpp
  Condition compile_condition(NodeId id);
  template <class F>
  Condition add_logic(Condition a, Condition b, F word_of);
  // comparison.cpp
  Condition greater(NodeId a, NodeId b);
  bool widely_shared(NodeId id, int depth = 3) const;
  /// Declares that the next step may ask the careful path about a series with this footprint.
  void use(const Footprint& reads);
  BitArray* add_exact_comparison(Exact a, Exact b);
  BitArray* add_bounded_comparison(NodeId a, NodeId b);
  BitArray* add_given_comparison(NodeId a, NodeId b, const Verdicts& verdicts);
  bool pays_to_sketch(NodeId id);
  Sketch* sketch(NodeId id, NodeId group);

  const plan::Plan& plan_;
  Program& program_;
  std::vector<Traits> traits_;
  std::vector<Forms> forms_;
  Careful careful_;
  reference::Evaluator frames_;  // Higher timeframes have few bars, and are computed whole.

  std::pmr::monotonic_buffer_resource scratch_;
  std::pmr::unordered_map<std::uint64_t, BitArray*> comparisons_{&scratch_};
  std::unordered_map<std::uint64_t, const Verdicts*> verdicts_;
  std::map<std::tuple<Op, NodeId, std::size_t>, Exact> extremes_;
  std::map<std::pair<NodeId, Op>, StripedArray*> scans_;
  std::map<std::tuple<NodeId, Op, Op, std::int32_t>, StripedArray*> commuted_scans_;
  std::unordered_map<std::uint64_t, Sketch*> sketches_;
  std::unordered_map<NodeId, Ruler> rulers_;  // By group.
  std::map<NodeId, Condition> positives_;
  std::map<std::pair<int, bool>, std::deque<NodeId>> waiting_smoothers_;  // By level and only_meets_input().
  std::vector<Dependency> dependencies_;
  std::vector<std::pair<Leaf*, StripedArray*>> striped_leaves_;

  std::deque<ExactArray> exact_arrays_;
  std::deque<StripedArray> striped_arrays_;
  std::deque<Leaf> leaves_;
};

inline std::uint64_t pair_key(plan::NodeId a, plan::NodeId b) {
  return std::uint64_t(a) << 32 | std::uint32_t(b);
}

}  // namespace hullspeed::cpu
