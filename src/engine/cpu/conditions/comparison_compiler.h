#pragma once

#include <map>
#include <memory_resource>
#include <unordered_map>

#include "engine/cpu/bounded/bounded_compiler.h"
#include "engine/cpu/conditions/bounded_comparison.h"
#include "engine/cpu/cpu.h"
#include "engine/cpu/exact/filter_compiler.h"

namespace hullspeed::cpu {

/// The pass that turns numbers into bits. It picks the cheapest way to compare two series, and every way
/// gives the reference's answer.
class ComparisonCompiler : Pass {
 public:
  ComparisonCompiler(const Pass& inputs, ExactCompiler& exact, FilterCompiler& filters,
                     BoundedCompiler& bounded, std::span<const ProvenComparison> proven);

  Condition greater(NodeId a, NodeId b);
  /// Where a series exceeds zero.
  Condition positive(NodeId id);
  /// A condition that is defined on just the bars where the series is.
  Condition defined_with(NodeId id);

 private:
  bool widely_shared(NodeId id, int depth = 3) const;
  bool pays_to_quantize(NodeId id);
  QuantizedSeries* quantized(NodeId id, NodeId group);
  BoundedComparison new_comparison(NodeId a, NodeId b);
  BitArray* add_exact(Exact a, Exact b);
  BitArray* add_bounded(NodeId a, NodeId b);
  BitArray* add_proven(NodeId a, NodeId b, const ProvenComparison& proven);

  ExactCompiler& exact_;
  FilterCompiler& filters_;
  BoundedCompiler& bounded_;
  std::pmr::monotonic_buffer_resource arena_;  // A wide grid has a comparison for each combination.
  // These three are by pair of nodes.
  std::pmr::unordered_map<std::uint64_t, BitArray*> compiled_{&arena_};
  std::unordered_map<std::uint64_t, const ProvenComparison*> proven_;
  std::unordered_map<std::uint64_t, QuantizedSeries*> quantized_;
  std::unordered_map<NodeId, Quantizer> quantizers_;  // By Traits::group.
  std::map<NodeId, Condition> positives_;
};

}  // namespace hullspeed::cpu
