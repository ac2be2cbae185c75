// Sums and products that keep what they round away, in either precision. u is the unit roundoff of `real`.
//
// Take any tree of these steps in which no term passes through more than m, and let A be the sum of the
// terms' weighted magnitudes. `high` parts are split exactly, so only `low` parts are rounded. A step adds at
// most u A to |low|, so |low| <= m u A, and a step rounds twice: by 2 m u^2 times its own share of A. Each
// term is in m steps, so the result is off by at most 2 m^2 u^2 A, to first order.
typedef struct {
  real high;
  real low;
} Wide;

FUNCTION Wide wide(real high, real low) {
  const Wide result = {high, low};
  return result;
}

// Knuth's TwoSum: high + low is exactly a + b.
FUNCTION Wide two_sum(real a, real b) {
  const real sum = a + b;
  const real taken = sum - a;
  return wide(sum, (a - (sum - taken)) + (b - taken));
}

FUNCTION Wide wide_plus(Wide a, Wide b) {
  const Wide sum = two_sum(a.high, b.high);
  return wide(sum.high, (a.low + b.low) + sum.low);
}

FUNCTION Wide wide_times(Wide a, real weight) {
  const real product = a.high * weight;
  return wide(product, a.low * weight + fma(a.high, weight, -product));
}

// std::min and std::max.
FUNCTION real lesser(real a, real b) { return b < a ? b : a; }
FUNCTION real greater(real a, real b) { return a < b ? b : a; }
