// What the series kernels ask of a Value, for doubles. value32.cl has the same for pairs of floats.
typedef double Input;
FUNCTION Value from_input(double cell) { return datum(cell); }
FUNCTION double gap_of(Value a, Value b) { return a.value - b.value; }
FUNCTION Wide widened(Value a) { return wide(a.value, 0); }
FUNCTION Value narrowed(Wide a, double size) { return sized(a.high + a.low, size); }
FUNCTION Value extreme(Value a, Value b, bool largest) { return largest ? larger(a, b) : smaller(a, b); }

// For the operations that kernel_of() gives to the kernel bar_by_bar.
FUNCTION Value apply(int op, Value a, Value b, Value c) {
  switch (op) {
    case OP_negate: return negated(a);
    case OP_abs: return absolute(a);
    case OP_sqrt: return square_root(a);
    case OP_floor: return floored(a);
    case OP_round: return rounded(a);
    case OP_add: return plus(a, b);
    case OP_subtract: return minus(a, b);
    case OP_multiply: return times(a, b);
    case OP_divide: return divided(a, b);
    case OP_min: return smaller(a, b);
    case OP_max: return larger(a, b);
    case OP_choose: return a.value == 1 ? b : a.value == 0 ? c : undefined();
  }
  return undefined();
}
