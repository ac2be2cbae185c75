#include "engine/cpu/bounded/nonlinear.h"

#include <cmath>

#include "base/window.h"

namespace hullspeed::cpu {
namespace {

/// How many margins from zero a root or divisor must be. More makes tighter bounds and more unknown bars.
constexpr double clearance = 1e4;

/// Of the absolute values, which for an array of unknown bars alone are infinity and 0.
Extent magnitudes(const Tile& tile, const double* first_row, std::size_t rows) {
  Extent extent = tile.kernels.extent(first_row, rows * tile.kernels.lanes, true);
  extent.high = std::max(extent.high, 0.0);
  return extent;
}

/// `error` leaves out the last rounding on each side, and `size` the values themselves.
void set_bounds(StripedArray& array, const Extent& extent, double error, double size) {
  error = std::isnan(error + size) ? infinity : error + 4 * unit_roundoff * (extent.high + error);
  array.largest = extent.high;
  array.bounds = {0, extent.high + error, error, std::max(size, extent.high + error), extent.has_nan};
}

}  // namespace

std::optional<Nonlinear> nonlinear_form(plan::Op op) {
  using plan::Op;
  constexpr std::pair<Op, Nonlinear> forms[] = {
      {Op::abs, Nonlinear::abs},       {Op::sqrt, Nonlinear::sqrt}, {Op::multiply, Nonlinear::multiply},
      {Op::divide, Nonlinear::divide}, {Op::min, Nonlinear::min},   {Op::max, Nonlinear::max}};
  for (const auto& [primitive, form] : forms) {
    if (primitive == op) return form;
  }
  return std::nullopt;
}

void store_operand(const Tile& tile, const Linear& of, StripedArray& out) {
  const Bounds bounds = of.bounds();
  Taps taps = of.taps(tile, out.pad);
  taps.offset = bounds.centre;
  tile.kernels.scan(taps, 0, out.first_row(tile), out.rows(tile));
  out.bounds = bounds;
  out.largest = std::min(std::abs(bounds.centre) + bounds.radius, bounds.size + bounds.error);
}

// With R the radius, each slide of the window rounds the mean square by at most 4 u R^2 and the mean by
// 3 u R, which is 6 u R^2 in its square. A root r of a variance that is off by e is off by at most e / r.
// Inputs that are off by e move a deviation by at most e, and the reference's own is within 32 u R for each
// time that it joins two parts.
void store_deviation(const Tile& tile, const double* in, const Bounds& x, std::size_t n, StripedArray& out) {
  const std::size_t rows = out.rows(tile);
  const double slack = 12 * static_cast<double>(rows + n + 2) * unit_roundoff * x.radius * x.radius + 1e-300;
  double* result = out.first_row(tile);
  tile.kernels.variance(in, n, result, rows);
  tile.kernels.combine(Nonlinear::sqrt, result, result, clearance * slack, result, rows);
  const Extent roots = magnitudes(tile, result, rows);
  set_bounds(out, roots,
             slack / roots.low + x.error + 32 * (window::most_roundings(n) + 1) * unit_roundoff * x.radius,
             x.size);
}

// With A and B the largest operands, ea and eb their errors, and ma and mb their sizes:
//
//                   error                      size
//   abs, min, max   max(ea, eb)                max(ma, mb)
//   a * b           A eb + B ea                max(A mb, B ma)
//   q = a / b       (ea + Q eb) / least b      max(ma, Q mb) / least b
//   r = sqrt(a)     ea / least r               ma / least r
//
// Thanks to the clearance, the reference's least b or r is within a thousandth of the computed one, and it
// ties zero on no bar that is known.
void store_nonlinear(const Tile& tile, Nonlinear op, const StripedArray& left, const StripedArray& right,
                     StripedArray& out) {
  const Bounds &a = left.bounds, &b = right.bounds;
  const std::size_t rows = out.rows(tile);
  const double floor = clearance * b.margin();
  tile.kernels.combine(op, left.first_row(tile), right.first_row(tile), floor, out.first_row(tile), rows);
  const Extent result = magnitudes(tile, out.first_row(tile), rows);
  double error = std::max(a.error, b.error), size = std::max(a.size, b.size);
  switch (op) {
    case Nonlinear::abs:
    case Nonlinear::min:
    case Nonlinear::max: break;
    case Nonlinear::multiply:
      error = left.largest * b.error + right.largest * a.error;
      size = std::max(left.largest * b.size, right.largest * a.size);
      break;
    case Nonlinear::divide: {
      const double least = 0.999 * std::max(floor, magnitudes(tile, right.first_row(tile), rows).low);
      error = (a.error + result.high * b.error) / least;
      size = std::max(a.size, (result.high + error) * b.size) / least;
      break;
    }
    case Nonlinear::sqrt:
      error = a.error / result.low;
      size = a.size / (0.999 * result.low);
      break;
  }
  set_bounds(out, result, a.error + b.error < infinity ? error : infinity, size);
}

}  // namespace hullspeed::cpu
