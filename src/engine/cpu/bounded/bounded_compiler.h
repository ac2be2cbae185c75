#pragma once

#include <deque>
#include <map>

#include "engine/cpu/bounded/linear.h"
#include "engine/cpu/bounded/reference_fallback.h"
#include "engine/cpu/exact/exact_compiler.h"

namespace hullspeed::cpu {

/// The pass that computes the nodes for which Traits::bounded() holds, mostly as a few taps on running sums.
/// Its results are not the reference's, but come with a bound on their distance from those.
class BoundedCompiler : Pass {
 public:
  BoundedCompiler(const Pass& inputs, ExactCompiler& exact)
      : Pass(inputs), exact_(exact), fallback_(plan_), compiled_(plan_.nodes.size()) {}

  const Linear& linear(NodeId id);
  /// a + sign * b, with at most max_taps.
  Linear sum_of(const Linear& a, const Linear& b, double sign);
  /// Which bars of which exact series the node reads. Afterwards the fallback can compute it.
  const Footprint& footprint(NodeId id);
  ReferenceFallback& fallback() { return fallback_; }

  /// Declares that the next step reads `of` for every row of `reader`, or from row 0 if that is null.
  void use(const Linear& of, StripedArray* reader = nullptr);
  /// Declares that the next step may ask the fallback about a series with this footprint.
  void use(const Footprint& reads);

  /// Call once all steps are added. Passes each array's look-back on to its sources, and returns the most
  /// rows that any needs before its first.
  std::size_t settle_look_backs();

 private:
  /// Row r of `reader` is made from rows of `source` back to r - lag.
  struct Dependency {
    StripedArray* reader;
    StripedArray* source;
    std::size_t lag;
  };

  /// What the long windows of one series share, if they have the same number of whole steps. See
  /// Traits::is_split.
  struct Split {
    StripedArray* newest = nullptr;        ///< The window of those bars.
    StripedArray* newest_sum = nullptr;    ///< Their sum, for a WMA.
    StripedArray* earlier_sums = nullptr;  ///< The running sums of the bars before them.
  };

  Linear compile(NodeId id);
  Linear window(Op op, NodeId of, std::size_t n);
  Linear commuted_window(const plan::Node& outer);
  Linear split_window(const plan::Node& node);
  Leaf* add_leaf(Exact series);
  /// `made_from` is for a leaf that is in no footprint, and is one that is.
  StripedArray* add_stripes(Leaf* leaf, const Leaf* made_from = nullptr);
  StripedArray* add_scan(const Linear& of, int order);
  StripedArray* add_operand(const Linear& of);
  StripedArray* add_deviation(const Linear& of, std::size_t n);
  StripedArray* add_nonlinear(Nonlinear op, StripedArray* left, StripedArray* right);

  ExactCompiler& exact_;
  ReferenceFallback fallback_;
  std::vector<const Linear*> compiled_;  // By node.
  std::map<std::pair<NodeId, Op>, StripedArray*> scans_;
  std::map<std::tuple<NodeId, Op, Op, std::int32_t>, StripedArray*> commuted_scans_;
  std::map<std::tuple<NodeId, Op, std::int32_t>, Split> splits_;
  std::vector<Dependency> dependencies_;
  std::vector<std::pair<Leaf*, StripedArray*>> striped_leaves_;
  std::deque<StripedArray> arrays_;
  std::deque<Leaf> leaves_;
};

}  // namespace hullspeed::cpu
