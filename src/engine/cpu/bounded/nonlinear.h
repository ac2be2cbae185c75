// Bounded operations that taps cannot express. Each fills one tile of a striped array, with a centre of 0,
// and sets its bounds. Near a root or a divisor of zero no bound holds, so those bars are left unknown, as
// NaN.
#pragma once

#include <optional>

#include "engine/cpu/bounded/linear.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

/// Empty for a primitive that store_nonlinear() has no bound for.
std::optional<Nonlinear> nonlinear_form(plan::Op op);

/// The series itself, with its centre added back.
void store_operand(const Tile& tile, const Linear& of, StripedArray& out);
/// Of the last n bars of a series x, whose stored row for the first of `out` is `in`.
void store_deviation(const Tile& tile, const double* in, const Bounds& x, std::size_t n, StripedArray& out);
/// The operands come from store_operand(). An operation on one takes it as both.
void store_nonlinear(const Tile& tile, Nonlinear op, const StripedArray& left, const StripedArray& right,
                     StripedArray& out);

}  // namespace hullspeed::cpu
