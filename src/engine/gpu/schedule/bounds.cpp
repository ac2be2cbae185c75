// The derivation. u is 2^-53, and v is the unit roundoff of the device's `real`: u, or 2^-24.
//
// Kernels check that each operand of bounded arithmetic is well scaled (series.cl): |value| <= 17/16 size,
// and a size far from both ends of the range. So nothing overflows, what underflows is below v^2 / 128 of a
// size, and one rounding of a result moves it by at most 9/8 u of its size.
//
// Sizes on the device are off too. A window adds at most 3 m v of a size, with m as below, and the
// reference's own sum n u. A product with a constant adds 16 e, as its size may be made from the other
// operand's value. With errors held to the limits below and at most 400 nodes in a chain, that stays under
// 1/32 in all.
#include "engine/gpu/schedule/bounds.h"

#include <algorithm>
#include <cmath>

#include "base/window.h"

namespace hullspeed::gpu {
namespace {

using plan::Node;
using plan::Op;

/// The rounding errors of one precision.
struct Arithmetic {
  double unit;      ///< v.
  double rounding;  ///< What a result loses when it is stored, or made by one operation, over its size.
  double limit;     ///< The largest error worth having.
};

/// Up to 64 u, a slack leaves ties, whose gap is a few u, well inside the tolerance of 90 u. So in fp64 ties
/// are settled on the device like any other bar, flat stretches included.
constexpr Arithmetic doubles{0x1p-53, 1.125 * 0x1p-53, 64 * 0x1p-53};
/// A sum of two pairs of floats is off by at most 4 v^2 of their magnitudes, and a product by 8 v^2. The
/// reference's own rounding is 1/32 of v^2.
constexpr Arithmetic float_pairs{0x1p-24, 10 * 0x1p-48, 0x1p-20};

/// Whether scaling by it keeps a well-scaled operand in range, and sizes in step.
bool is_well_scaled_factor(const Node& node) {
  const double magnitude = std::abs(node.constant.value);
  return node.op == Op::constant && magnitude >= 0x1p-20 && magnitude <= 0x1p20 &&
         magnitude <= 1.0625 * node.constant.size && node.constant.size <= 16 * magnitude;
}

/// What a window adds to its operand's error, which a sum with positive weights passes on unchanged.
/// In windows.cl a term passes through at most m steps, so by wide.cl the sums are off by 2 m^2 v^2. The left
/// part and the whole are each rounded once, and a WMA is then multiplied by a rounded inverse. The
/// reference rounds as window::most_roundings() says.
double window_error(const Node& node, const Arithmetic& arithmetic) {
  const double n = node.n;
  const double steps = std::min(n, 128.0) + n / 32 + 16;
  return 3 * std::pow(steps * arithmetic.unit, 2) + window::most_roundings(node.n) * doubles.rounding +
         (node.op == Op::wma ? 8 : 2) * arithmetic.rounding;
}

/// A node's error, if its operands have at most `inherited`. Infinity if it has no bound.
double error_of(const plan::Plan& plan, const Node& node, double inherited, const Arithmetic& arithmetic) {
  // On equal operands the device and the reference round alike; on others, each rounds once.
  const double rounded = inherited == 0 ? 0 : inherited + 2 * arithmetic.rounding;
  // These pick a value, and a size no smaller than those of the values that they pick from.
  if (plan::is_among(node.op, {Op::negate, Op::abs, Op::min, Op::max, Op::choose, Op::lag, Op::highest,
                               Op::lowest, Op::value_when, Op::expand})) {
    return inherited;
  }
  if (node.op == Op::sum || node.op == Op::wma) return inherited + window_error(node, arithmetic);
  const auto is_factor = [&](plan::NodeId id) { return is_well_scaled_factor(plan.nodes[id]); };
  const bool scales = (node.op == Op::multiply && (is_factor(node.a) || is_factor(node.b))) ||
                      (node.op == Op::divide && is_factor(node.b));
  return scales || plan::is_among(node.op, {Op::add, Op::subtract, Op::greater}) ? rounded : infinity;
}

/// Works out the errors of the nodes not marked exact, and marks those that turn out to need it.
std::vector<double> spread_errors(const plan::Plan& plan, std::vector<char>& exact) {
  std::vector<double> errors(plan.nodes.size());
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const Node& node = plan.nodes[id];
    // A bounded node is undefined where the reference's is, so `defined` needs nothing of it.
    if (exact[id] || node.op == Op::defined) continue;
    double inherited = 0;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand != plan::no_node && !plan.nodes[operand].condition) {
        inherited = std::max(inherited, errors[operand]);
      }
    }
    const double error = error_of(plan, node, inherited, doubles);
    exact[id] = error > doubles.limit;
    errors[id] = exact[id] ? 0 : error;
  }
  return errors;
}

}  // namespace

std::vector<double> fp64_errors(const plan::Plan& plan, std::span<const plan::NodeId> exact) {
  std::vector<char> marks(plan.nodes.size());
  for (const plan::NodeId id : exact) marks[id] = 1;
  spread_errors(plan, marks);
  for (std::size_t id = plan.nodes.size(); id-- > 0;) {
    if (!marks[id]) continue;
    const Node& node = plan.nodes[id];
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand != plan::no_node && !plan.nodes[operand].condition) marks[operand] = 1;
    }
  }
  return spread_errors(plan, marks);
}

std::vector<double> fp32_errors(const plan::Plan& plan) {
  std::vector<double> errors(plan.nodes.size(), float_pairs.rounding);
  for (std::size_t id = 0; id < plan.nodes.size(); ++id) {
    const Node& node = plan.nodes[id];
    if (node.op == Op::constant || node.op == Op::input) continue;
    double inherited = 0;
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand == plan::no_node) continue;
      inherited = plan.nodes[operand].condition ? infinity : std::max(inherited, errors[operand]);
    }
    const double error = error_of(plan, node, inherited, float_pairs);
    const bool has_kernel = node.op != Op::choose && node.op != Op::value_when;
    errors[id] = has_kernel && error <= float_pairs.limit ? error : infinity;
  }
  return errors;
}

// The reference's sizes are within 1/32 of the device's, which moves both the error and the tolerance. The
// rest of the 1/16 covers the roundings of the test itself.
float slack_of(double error) {
  return error == 0 ? 0 : static_cast<float>(error + (error + tie_tolerance) / 16);
}

}  // namespace hullspeed::gpu
