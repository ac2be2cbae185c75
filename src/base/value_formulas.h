// The tie rule, and the arithmetic that carries sizes. docs/exactness.md gives the table that this
// implements.
//
// It is written in the C that C++, OpenCL and CUDA share, so the host and the GPU compile the same text.
// base/value.h and the GPU's prelude supply FORMULA, Value, sized(), undefined(), is_defined(), lesser(),
// greater() and tie_tolerance.

// Overflow makes a value undefined.
FORMULA Value checked(double value, double size) {
  return fabs(value) + size <= 1.7976931348623157e308 ? sized(value, size) : undefined();
}
// Data, or a constant.
FORMULA Value datum(double value) { return checked(value, fabs(value)); }

FORMULA bool exceeds(Value a, Value b) { return a.value - b.value > tie_tolerance * (a.size + b.size); }
FORMULA bool ties(Value a, Value b) { return fabs(a.value - b.value) <= tie_tolerance * (a.size + b.size); }
FORMULA bool ties_zero(Value a) { return ties(a, sized(0, 0)); }
FORMULA bool is_positive(Value a) { return exceeds(a, sized(0, 0)); }

FORMULA Value negated(Value a) { return sized(-a.value, a.size); }
FORMULA Value absolute(Value a) { return sized(fabs(a.value), a.size); }
FORMULA Value plus(Value a, Value b) { return checked(a.value + b.value, a.size + b.size); }
FORMULA Value minus(Value a, Value b) { return checked(a.value - b.value, a.size + b.size); }
FORMULA Value times(Value a, Value b) {
  return checked(a.value * b.value, greater(fabs(a.value) * b.size, fabs(b.value) * a.size));
}
FORMULA Value divided(Value a, Value b) {
  if (ties_zero(b)) return undefined();
  const double quotient = a.value / b.value;
  return checked(quotient, greater(a.size, fabs(quotient) * b.size) / fabs(b.value));
}
FORMULA Value square_root(Value a) {
  if (ties_zero(a)) return sized(0, 0);
  const double root = sqrt(a.value);
  return checked(root, a.size / root);
}

// A value that ties a whole number is that number, so floor(0.29 * 100) is 29.
FORMULA Value floored(Value a) {
  const Value nearest = datum(rint(a.value));
  return ties(a, nearest) ? nearest : datum(floor(a.value));
}
// A value that ties a half, and no whole number, goes to the even neighbour.
FORMULA Value rounded(Value a) {
  const Value nearest = datum(rint(a.value));
  const Value middle = datum(floor(a.value) + 0.5);
  return ties(a, middle) && !ties(a, nearest) ? datum(rint(middle.value)) : nearest;
}

FORMULA Value smaller(Value a, Value b) {
  if (!is_defined(a) || !is_defined(b)) return undefined();
  return sized(lesser(a.value, b.value), greater(a.size, b.size));
}
FORMULA Value larger(Value a, Value b) {
  if (!is_defined(a) || !is_defined(b)) return undefined();
  return sized(greater(a.value, b.value), greater(a.size, b.size));
}
