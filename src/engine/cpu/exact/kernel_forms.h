// Which form of a kernel serves a primitive.
#pragma once

#include <stdexcept>

#include "engine/cpu/simd/kernels.h"
#include "plan/plan.h"

namespace hullspeed::cpu {

inline Arithmetic arithmetic_of(plan::Op op) {
  using plan::Op;
  switch (op) {
    case Op::negate: return Arithmetic::negate;
    case Op::abs: return Arithmetic::abs;
    case Op::sqrt: return Arithmetic::sqrt;
    case Op::add: return Arithmetic::add;
    case Op::subtract: return Arithmetic::subtract;
    case Op::multiply: return Arithmetic::multiply;
    case Op::divide: return Arithmetic::divide;
    case Op::min: return Arithmetic::min;
    case Op::max: return Arithmetic::max;
    default: throw std::logic_error("Kernels::arithmetic has no form for this primitive.");
  }
}

/// The primitive must be `sum`, `wma` or `stdev`.
inline SummedWindow summed_window_of(plan::Op op) {
  return op == plan::Op::sum   ? SummedWindow::sum
         : op == plan::Op::wma ? SummedWindow::wma
                               : SummedWindow::stdev;
}

}  // namespace hullspeed::cpu
