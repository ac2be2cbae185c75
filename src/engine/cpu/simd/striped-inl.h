// Arithmetic on striped arrays (see tile.h). A lag is a row offset and a running sum is a vertical add,
// so every load is aligned and nothing crosses lanes.

/// Taps with their count fixed, so that the weights stay in registers.
template <std::size_t count>
struct FixedTaps {
  HWY_INLINE explicit FixedTaps(const Taps& taps) : offset(hn::Set(d, taps.offset)) {
    for (std::size_t i = 0; i < count; ++i) {
      rows[i] = taps.rows[i];
      weights[i] = hn::Set(d, taps.weights[i]);
    }
  }

  /// Four rows that lie `step` apart. Tap by tap, so that no product waits for the last.
  template <bool with_offset = false>
  HWY_INLINE void at(std::size_t row, std::size_t step, V (&sums)[4]) const {
    HWY_UNROLL(10)
    for (std::size_t i = 0; i < count; ++i) {
      HWY_UNROLL(4)
      for (std::size_t k = 0; k < 4; ++k) {
        const V x = hn::Load(d, rows[i] + (row + k * step) * lanes);
        sums[k] = i == 0 && !with_offset ? hn::Mul(weights[i], x)
                                         : hn::MulAdd(weights[i], x, i == 0 ? offset : sums[k]);
      }
    }
  }

  const double* rows[count];
  V weights[count];
  V offset;
};

void stripe(const double* bars, std::size_t stripe, double centre, double* out, std::size_t rows) {
  for (std::size_t row = 0; row < rows; row += 2) {
    V x[2];
    read_two([&](std::size_t lane) { return bars + lane * stripe + row; }, x[0], x[1]);
    for (std::size_t k = 0; k < 2; ++k)
      hn::Store(hn::IfThenElseZero(hn::Eq(x[k], x[k]), hn::Sub(x[k], hn::Set(d, centre))), d,
                out + (row + k) * lanes);
  }
}

template <std::size_t count, int order>
void scan_of(const Taps& taps, double* out, std::size_t rows) {
  const FixedTaps<count> fixed(taps);
  V once = order == 0 ? hn::Set(d, taps.offset) : hn::Zero(d), twice = hn::Zero(d);
  for (std::size_t row = 0; row < rows; row += 4) {
    V x[4];
    fixed.at(row, 1, x);
    // Each sum moves on two rows with one addition, which halves the wait for the last.
    HWY_UNROLL(2)
    for (std::size_t k = 0; k < 4; k += 2) {
      V even = hn::Add(once, x[k]), odd = hn::Add(once, order > 0 ? hn::Add(x[k], x[k + 1]) : x[k + 1]);
      if (order > 0) once = odd;
      if (order > 1) {
        odd = hn::Add(twice, hn::Add(even, odd));
        even = hn::Add(twice, even);
        twice = odd;
      }
      hn::Store(even, d, out + (row + k) * lanes);
      hn::Store(odd, d, out + (row + k + 1) * lanes);
    }
  }
}

template <std::size_t... less>
constexpr auto scans_of(std::index_sequence<less...>) {
  return std::array{std::array{scan_of<less + 1, 0>, scan_of<less + 1, 1>, scan_of<less + 1, 2>}...};
}

void scan(const Taps& taps, int order, double* out, std::size_t rows) {
  static constexpr auto by_count = scans_of(std::make_index_sequence<max_taps>());
  if (taps.count == 0) {
    std::fill_n(out, rows * lanes, taps.offset);
  } else {
    by_count[taps.count - 1][order](taps, out, rows);
  }
}

void combine(Nonlinear op, const double* left, const double* right, double floor, double* out,
             std::size_t rows) {
  const V least = hn::Set(d, floor), doubt = hn::Set(d, not_a_number);
  for (std::size_t i = 0; i < rows * lanes; i += lanes) {
    const V a = hn::Load(d, left + i), b = hn::Load(d, right + i);
    V result = doubt;
    switch (op) {
      case Nonlinear::abs: result = hn::Abs(a); break;
      case Nonlinear::sqrt: result = hn::IfThenElse(hn::Gt(a, least), hn::Sqrt(a), doubt); break;
      case Nonlinear::multiply: result = hn::Mul(a, b); break;
      case Nonlinear::divide: result = hn::IfThenElse(hn::Gt(hn::Abs(b), least), hn::Div(a, b), doubt); break;
      case Nonlinear::min:
      case Nonlinear::max:
        result = op == Nonlinear::min ? hn::Min(a, b) : hn::Max(a, b);
        result = hn::IfThenElse(hn::And(hn::Eq(a, a), hn::Eq(b, b)), result, doubt);
    }
    hn::Store(result, d, out + i);
  }
}

void variance(const double* in, std::size_t n, double* out, std::size_t rows) {
  const double* oldest = in - (n - 1) * lanes;
  const V share = hn::Set(d, 1.0 / static_cast<double>(n));
  V sum = hn::Zero(d), squares = hn::Zero(d), leaving = hn::Zero(d);
  for (const double* row = oldest; row < in; row += lanes) {
    const V x = hn::Load(d, row);
    sum = hn::Add(sum, x);
    squares = hn::MulAdd(x, x, squares);
  }
  for (std::size_t i = 0; i < rows * lanes; i += lanes) {
    const V x = hn::Load(d, in + i);
    sum = hn::Add(sum, hn::Sub(x, leaving));
    squares = hn::Add(squares, hn::NegMulAdd(leaving, leaving, hn::Mul(x, x)));
    const V mean = hn::Mul(sum, share);
    hn::Store(hn::NegMulAdd(mean, mean, hn::Mul(squares, share)), d, out + i);
    leaving = hn::Load(d, oldest + i);
  }
}
