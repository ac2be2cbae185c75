#include "engine/cpu/stepper/lane_values.h"

namespace hullspeed::cpu {
namespace {

/// Of two ways to say where `x` is defined, the one that costs less on each bar.
Lanes cheaper_test(Lanes known, Lanes x) {
  return known.changes() == lanes::Changes::every_bar ? is_number(x) : known;
}

Lanes lane_ties(const LaneValue& a, const LaneValue& b) {
  return magnitude(a.value - b.value) <= tie_tolerance * (a.size + b.size);
}

LaneValue lane_zero() { return lane_datum(0, lanes::everywhere(), 0); }

LaneValue extreme_of(Lanes pick, const LaneValue& a, const LaneValue& b) {
  const Lanes value = pick | ~b.known;  // `pick` is NaN already where `a` is.
  return {value, greater(a.size, b.size), cheaper_test(a.known & b.known, value), std::max(a.bound, b.bound)};
}

}  // namespace

LaneValue only_where(Lanes mask, LaneValue x) {
  x.value = x.value | ~mask;
  x.known = cheaper_test(x.known & mask, x.value);
  return x;
}

LaneValue unless_overflowed(Lanes value, Lanes size, Lanes known, double bound) {
  if (bound <= 1e300) return {value, size, cheaper_test(known, value), bound};
  const Lanes fits = magnitude(value) + size <= any_finite;
  return {value | ~fits, size, fits, any_finite};
}

LaneValue datum_unless_overflowed(Lanes x, Lanes known, double bound) {
  LaneValue result = unless_overflowed(x, magnitude(x), known, bound);
  result.is_datum = true;
  return result;
}

Lanes exceeds(const LaneValue& a, const LaneValue& b) {
  // A datum ties zero only if it is zero.
  if (a.is_datum && b.is_datum && (a.value.is(0) || b.value.is(0))) return a.value > b.value;
  return a.value - b.value > tie_tolerance * (a.size + b.size);
}

Lanes is_positive(const LaneValue& a) { return exceeds(a, lane_zero()); }

LaneValue negated(const LaneValue& a) { return {-a.value, a.size, a.known, a.bound, a.is_datum}; }
LaneValue absolute(const LaneValue& a) { return {magnitude(a.value), a.size, a.known, a.bound, a.is_datum}; }

LaneValue plus(const LaneValue& a, const LaneValue& b) {
  return unless_overflowed(a.value + b.value, a.size + b.size, a.known & b.known, a.bound + b.bound);
}

LaneValue minus(const LaneValue& a, const LaneValue& b) {
  return unless_overflowed(a.value - b.value, a.size + b.size, a.known & b.known, a.bound + b.bound);
}

LaneValue times(const LaneValue& a, const LaneValue& b) {
  // Rounding keeps order, so a factor common to both products can be taken out of the maximum.
  const auto by_datum = [](const LaneValue& x, const LaneValue& datum) {
    return greater(magnitude(x.value), x.size) * datum.size;
  };
  const Lanes product = a.value * b.value;
  const bool is_datum = a.is_datum && b.is_datum;
  const Lanes size = is_datum     ? magnitude(product)
                     : b.is_datum ? by_datum(a, b)
                     : a.is_datum ? by_datum(b, a)
                                  : greater(magnitude(a.value) * b.size, magnitude(b.value) * a.size);
  LaneValue result = unless_overflowed(product, size, a.known & b.known, a.bound * b.bound);
  result.is_datum = is_datum;
  return result;
}

LaneValue divided(const LaneValue& a, const LaneValue& b) {
  const Lanes usable = ~lane_ties(b, lane_zero());
  const Lanes quotient = a.value / b.value | ~usable;
  const Lanes size = greater(a.size, magnitude(quotient) * b.size) / magnitude(b.value);
  const double least = b.value.is_literal() && b.is_datum ? std::abs(b.value.literal()) : 0;
  return unless_overflowed(quotient, size, a.known & b.known & usable,
                           least > 0 ? 2 * a.bound / least : infinity);
}

LaneValue square_root(const LaneValue& a) {
  const Lanes root = square_root(a.value), is_zero = lane_ties(a, lane_zero());
  return unless_overflowed(where(is_zero, 0, root), where(is_zero, 0, a.size / root), a.known, infinity);
}

LaneValue floored(const LaneValue& a) {
  const LaneValue nearest = lane_datum(nearest_whole(a.value), a.known, a.bound + 1);
  const Lanes whole = where(lane_ties(a, nearest), nearest.value, floor_of(a.value));
  return datum_unless_overflowed(whole, a.known, nearest.bound);
}

LaneValue rounded(const LaneValue& a) {
  const LaneValue nearest = lane_datum(nearest_whole(a.value), a.known, a.bound + 1);
  const LaneValue middle = lane_datum(floor_of(a.value) + 0.5, a.known, a.bound + 1);
  const Lanes whole =
      where(lane_ties(a, middle) & ~lane_ties(a, nearest), nearest_whole(middle.value), nearest.value);
  return datum_unless_overflowed(whole, a.known, nearest.bound);
}

LaneValue smaller(const LaneValue& a, const LaneValue& b) {
  return extreme_of(lesser(a.value, b.value), a, b);
}
LaneValue larger(const LaneValue& a, const LaneValue& b) {
  return extreme_of(greater(a.value, b.value), a, b);
}

LaneValue chosen(const LaneTruth& condition, const LaneValue& yes, const LaneValue& no) {
  if (condition.holds.is(lanes::everywhere())) return yes;
  const Lanes value = where(condition.holds, yes.value, no.value);
  const bool is_datum = yes.is_datum && no.is_datum;
  const Lanes size =
      is_datum && !yes.size.is(no.size) ? magnitude(value) : where(condition.holds, yes.size, no.size);
  // In `a else b`, the first is defined wherever it is chosen.
  const Lanes known =
      where(condition.holds, condition.holds.is(yes.known) ? lanes::everywhere() : yes.known, no.known);
  return only_where(condition.known, {value, size, known, std::max(yes.bound, no.bound), is_datum});
}

LaneTruth is_above(const LaneValue& a, const LaneValue& b) {
  // Comparisons of one series with several constants then share their test.
  const Lanes probe = b.known.is(lanes::everywhere())   ? a.value
                      : a.known.is(lanes::everywhere()) ? b.value
                                                        : a.value - b.value;
  return {exceeds(a, b), cheaper_test(a.known & b.known, probe)};
}

LaneValue as_number(const LaneTruth& condition) {
  const Lanes number = condition.holds & 1;
  return {number | ~condition.known, number, condition.known, 1, true};
}

LaneTruth as_truth(const LaneValue& number) { return {number.value > 0, number.known}; }

}  // namespace hullspeed::cpu
