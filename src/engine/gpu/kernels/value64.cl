// base/value.h and plan::apply(), operation for operation, so that results are the same bit for bit.
typedef struct __attribute__((aligned(16))) {
  double value;
  double size;
} Value;

FUNCTION Value sized(double value, double size) {
  const Value result = {value, size};
  return result;
}
FUNCTION Value undefined() { return sized(UNDEFINED, UNDEFINED); }
FUNCTION bool is_defined(Value a) { return a.value == a.value; }
FUNCTION Value checked(double value, double size) {
  return fabs(value) + size <= 1.7976931348623157e308 ? sized(value, size) : undefined();
}
FUNCTION Value datum(double value) { return checked(value, fabs(value)); }
FUNCTION Value from_input(double cell) { return datum(cell); }
typedef double Input;

FUNCTION bool exceeds(Value a, Value b) { return a.value - b.value > TIE_TOLERANCE * (a.size + b.size); }
FUNCTION bool ties(Value a, Value b) { return fabs(a.value - b.value) <= TIE_TOLERANCE * (a.size + b.size); }
FUNCTION bool ties_zero(Value a) { return ties(a, sized(0, 0)); }
FUNCTION double gap_of(Value a, Value b) { return a.value - b.value; }

FUNCTION Wide widened(Value a) { return wide(a.value, 0); }
FUNCTION Value narrowed(Wide a, double size) { return sized(a.high + a.low, size); }

FUNCTION Value negated(Value a) { return sized(-a.value, a.size); }
FUNCTION Value plus(Value a, Value b) { return checked(a.value + b.value, a.size + b.size); }
FUNCTION Value times(Value a, Value b) {
  return checked(a.value * b.value, greater(fabs(a.value) * b.size, fabs(b.value) * a.size));
}
FUNCTION Value divided(Value a, Value b) {
  if (ties_zero(b)) return undefined();
  const double quotient = a.value / b.value;
  return checked(quotient, greater(a.size, fabs(quotient) * b.size) / fabs(b.value));
}
FUNCTION Value square_root(Value a) {
  if (ties_zero(a)) return sized(0, 0);
  const double root = sqrt(a.value);
  return checked(root, a.size / root);
}
FUNCTION Value floored(Value a) {
  const Value nearest = datum(rint(a.value));
  return ties(a, nearest) ? nearest : datum(floor(a.value));
}
FUNCTION Value rounded(Value a) {
  const Value nearest = datum(rint(a.value));
  const Value middle = datum(floor(a.value) + 0.5);
  return ties(a, middle) && !ties(a, nearest) ? datum(rint(middle.value)) : nearest;
}
FUNCTION Value extreme(Value a, Value b, bool largest) {
  if (!is_defined(a) || !is_defined(b)) return undefined();
  return sized(largest ? greater(a.value, b.value) : lesser(a.value, b.value), greater(a.size, b.size));
}

FUNCTION Value apply(int op, Value a, Value b, Value c) {
  switch (op) {
    case OP_negate: return negated(a);
    case OP_abs: return sized(fabs(a.value), a.size);
    case OP_sqrt: return square_root(a);
    case OP_floor: return floored(a);
    case OP_round: return rounded(a);
    case OP_add: return plus(a, b);
    case OP_subtract: return plus(a, negated(b));
    case OP_multiply: return times(a, b);
    case OP_divide: return divided(a, b);
    case OP_min: return extreme(a, b, false);
    case OP_max: return extreme(a, b, true);
    case OP_choose: return a.value == 1 ? b : a.value == 0 ? c : undefined();
    default: return a;  // log and exp round differently on each device, so the host finishes them.
  }
}
