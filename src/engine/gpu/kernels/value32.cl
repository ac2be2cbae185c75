// A number as two floats, about 48 bits in all, and its size. NaN means that the device cannot tell.
// `value` is always the float nearest to value + low, so pairs can be ordered part by part.
typedef struct __attribute__((aligned(16))) {
  float value;
  float low;
  float size;
} Value;

FUNCTION Value narrowed(Wide a, float size) {
  const Wide pair = two_sum(a.high, a.low);
  const Value result = {pair.high, pair.low, size};
  return result;
}
FUNCTION Wide widened(Value a) { return wide(a.value, a.low); }
FUNCTION Value sized(float value, float size) {
  const Value result = {value, 0, size};
  return result;
}
FUNCTION Value undefined() { return sized(UNDEFINED, UNDEFINED); }
FUNCTION bool is_defined(Value a) { return a.value == a.value; }
typedef Wide Input;
FUNCTION Value from_input(Wide cell) { return narrowed(cell, fabs(cell.high)); }

FUNCTION Value negated(Value a) {
  const Value result = {-a.value, -a.low, a.size};
  return result;
}
FUNCTION Value plus(Value a, Value b) { return narrowed(wide_plus(widened(a), widened(b)), a.size + b.size); }
FUNCTION float gap_of(Value a, Value b) { return plus(a, negated(b)).value; }

FUNCTION Value times(Value a, Value b) {
  const Wide product = wide_times(widened(a), b.value);
  return narrowed(wide(product.high, product.low + a.value * b.low),
                  greater(fabs(a.value) * b.size, fabs(b.value) * a.size));
}

FUNCTION Value extreme(Value a, Value b, bool largest) {
  if (!is_defined(a) || !is_defined(b)) return undefined();
  const bool rises = a.value < b.value || (a.value == b.value && a.low < b.low);
  Value result = rises == largest ? b : a;
  result.size = greater(a.size, b.size);
  return result;
}

// A float division may be 2.5 ulp off, so the host turns it into a multiplication.
FUNCTION Value apply(int op, Value a, Value b, Value c) {
  switch (op) {
    case OP_negate: return negated(a);
    case OP_abs: return a.value < 0 ? negated(a) : a;
    case OP_add: return plus(a, b);
    case OP_subtract: return plus(a, negated(b));
    case OP_multiply: return times(a, b);
    case OP_min: return extreme(a, b, false);
    case OP_max: return extreme(a, b, true);
  }
  return undefined();  // fp32_errors() lets no other operation come here.
}
