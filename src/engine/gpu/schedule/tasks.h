// One node as one kernel's task.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/gpu/drivers/source.h"
#include "engine/gpu/schedule/layout.h"
#include "plan/plan.h"

namespace hullspeed::gpu {

/// The bytes of a kernel's Value, in either precision.
inline constexpr std::uint64_t value_bytes = 16;
/// Room for a kernel's Summary and Envelope, in either precision.
inline constexpr std::uint64_t summary_bytes = 56;
inline constexpr std::uint64_t envelope_bytes = 24;

/// Empty for a number that the host computes. A constant and `not` are kinds of operand, and are never asked
/// about.
std::optional<Kernel> kernel_of(const plan::Node& node, double error);
/// Whether the node's kernel must check that its operands are well scaled.
bool is_bounded_arithmetic(const plan::Node& node, double error);
/// Whether a window is long enough to gain from a summary of each word.
inline bool has_summaries(const plan::Node& node) { return node.n >= 128; }
/// Roughly the steps that one thread takes on it, for cutting launches to a length that can be interrupted.
std::uint64_t steps_of(Kernel kernel, const wire::Task& task);

/// Both lay numbers out as the kernels of that precision read them, and return the offset.
std::uint64_t place_input(Layout& layout, std::span<const double> input, Precision precision);
std::uint64_t place_constants(Layout& layout, std::vector<Value> constants, Precision precision);

}  // namespace hullspeed::gpu
