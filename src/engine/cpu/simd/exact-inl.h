// Vector twins of base/value_formulas.h and reference/primitives.cpp: the same operations in the same order,
// on several bars at once. Nothing here may use MulAdd, or Min and Max where a NaN would matter.

/// A Value in each lane.
struct Values {
  V value;
  V size;
};

HWY_INLINE Values read(const Operand& x, std::size_t bar) {
  return {hn::LoadU(d, x.value + (bar & x.mask)), hn::LoadU(d, x.size + (bar & x.mask))};
}

HWY_INLINE void write_checked(const Output& out, std::size_t bar, V value, V size) {
  const auto finite = hn::Lt(hn::Add(hn::Abs(value), size), hn::Set(d, infinity));
  hn::StoreU(hn::IfThenElse(finite, value, hn::Set(d, not_a_number)), d, out.value + bar);
  hn::StoreU(hn::IfThenElse(finite, size, hn::Set(d, not_a_number)), d, out.size + bar);
}

void load(const double* data, Output out, std::size_t bars) {
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const V x = hn::LoadU(d, data + bar);
    write_checked(out, bar, x, hn::Abs(x));
  }
}

template <Arithmetic op>
void arithmetic_of(Operand left, Operand right, Output out, std::size_t bars) {
  const V undefined = hn::Set(d, not_a_number);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const Values a = read(left, bar);
    if constexpr (op == Arithmetic::negate || op == Arithmetic::abs) {
      hn::StoreU(op == Arithmetic::abs ? hn::Abs(a.value) : hn::Neg(a.value), d, out.value + bar);
      hn::StoreU(a.size, d, out.size + bar);
      continue;
    }
    const Values b = read(right, bar);
    if constexpr (op == Arithmetic::add || op == Arithmetic::subtract) {
      const V result = op == Arithmetic::add ? hn::Add(a.value, b.value) : hn::Sub(a.value, b.value);
      write_checked(out, bar, result, hn::Add(a.size, b.size));
    } else if constexpr (op == Arithmetic::multiply) {
      const V size = hn::Max(hn::Mul(hn::Abs(a.value), b.size), hn::Mul(hn::Abs(b.value), a.size));
      write_checked(out, bar, hn::Mul(a.value, b.value), size);
    } else if constexpr (op == Arithmetic::divide) {
      const V divisor = hn::Abs(b.value);
      const auto usable = hn::Gt(divisor, hn::Mul(hn::Set(d, tie_tolerance), b.size));
      const V quotient = hn::IfThenElse(usable, hn::Div(a.value, b.value), undefined);
      write_checked(out, bar, quotient,
                    hn::Div(hn::Max(a.size, hn::Mul(hn::Abs(quotient), b.size)), divisor));
    } else {
      const auto defined = hn::And(hn::Eq(a.value, a.value), hn::Eq(b.value, b.value));
      const V pick = op == Arithmetic::min ? hn::Min(a.value, b.value) : hn::Max(a.value, b.value);
      hn::StoreU(hn::IfThenElse(defined, pick, undefined), d, out.value + bar);
      hn::StoreU(hn::IfThenElse(defined, hn::Max(a.size, b.size), undefined), d, out.size + bar);
    }
  }
}

void arithmetic(Arithmetic op, Operand a, Operand b, Output out, std::size_t bars) {
  switch (op) {
    case Arithmetic::negate: return arithmetic_of<Arithmetic::negate>(a, b, out, bars);
    case Arithmetic::abs: return arithmetic_of<Arithmetic::abs>(a, b, out, bars);
    case Arithmetic::add: return arithmetic_of<Arithmetic::add>(a, b, out, bars);
    case Arithmetic::subtract: return arithmetic_of<Arithmetic::subtract>(a, b, out, bars);
    case Arithmetic::multiply: return arithmetic_of<Arithmetic::multiply>(a, b, out, bars);
    case Arithmetic::divide: return arithmetic_of<Arithmetic::divide>(a, b, out, bars);
    case Arithmetic::min: return arithmetic_of<Arithmetic::min>(a, b, out, bars);
    case Arithmetic::max: return arithmetic_of<Arithmetic::max>(a, b, out, bars);
  }
}

HWY_INLINE hn::Mask<D> mask_of(const Word* words, std::size_t bar) {
  const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(words[bar / 64] >> bar % 64 & ((1 << lanes) - 1))};
  return hn::LoadMaskBits(d, bytes);
}

void choose(const Word* which, const Word* defined, Operand set, Operand clear, Output out,
            std::size_t bars) {
  const V undefined = hn::Set(d, not_a_number);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const auto first = mask_of(which, bar), known = mask_of(defined, bar);
    const Values a = read(set, bar), b = read(clear, bar);
    hn::StoreU(hn::IfThenElse(known, hn::IfThenElse(first, a.value, b.value), undefined), d, out.value + bar);
    hn::StoreU(hn::IfThenElse(known, hn::IfThenElse(first, a.size, b.size), undefined), d, out.size + bar);
  }
}

/// A reference::CompensatedSum in each lane.
struct CompensatedSums {
  V sum;
  V lost;

  HWY_INLINE void add(V x) {
    const V next = hn::Add(sum, x);
    const V taken = hn::Sub(next, sum);
    lost = hn::Add(lost, hn::Add(hn::Sub(sum, hn::Sub(next, taken)), hn::Sub(x, taken)));
    sum = next;
  }
  HWY_INLINE V over(V divisor) const { return hn::Div(hn::Add(sum, lost), divisor); }
};

template <SummedWindow op>
void window_of(Operand in, std::size_t n, Output out, std::size_t bars) {
  const auto length = static_cast<double>(n);
  const V one = hn::Set(d, 1);
  const V divisor = hn::Set(d, op == SummedWindow::sum   ? 1
                               : op == SummedWindow::wma ? length * (length + 1) / 2
                                                         : length);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const double* values = in.value + bar + 1 - n;
    const double* sizes = in.size + bar + 1 - n;
    const V origin = hn::LoadU(d, in.value + bar);
    CompensatedSums total{hn::Zero(d), hn::Zero(d)};
    V size = hn::Zero(d), weight = one;
    for (std::size_t i = 0; i < n; ++i) {
      const V x = hn::LoadU(d, values + i), x_size = hn::LoadU(d, sizes + i);
      total.add(op == SummedWindow::wma     ? hn::Mul(weight, x)
                : op == SummedWindow::stdev ? hn::Sub(x, origin)
                                            : x);
      size = hn::Add(size, op == SummedWindow::wma ? hn::Mul(weight, x_size) : x_size);
      weight = hn::Add(weight, one);
    }
    V value = total.over(divisor);
    if constexpr (op == SummedWindow::stdev) {
      CompensatedSums squares{hn::Zero(d), hn::Zero(d)};
      for (std::size_t i = 0; i < n; ++i) {
        const V distance = hn::Sub(hn::Sub(hn::LoadU(d, values + i), origin), value);
        squares.add(hn::Mul(distance, distance));
      }
      value = hn::Sqrt(squares.over(divisor));
    }
    write_checked(out, bar, value, hn::Div(size, divisor));
  }
}

void window(SummedWindow op, Operand in, std::size_t n, Output out, std::size_t bars) {
  (op == SummedWindow::sum   ? window_of<SummedWindow::sum>
   : op == SummedWindow::wma ? window_of<SummedWindow::wma>
                             : window_of<SummedWindow::stdev>)(in, n, out, bars);
}

HWY_INLINE Word bits_of(hn::Mask<D> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  return bytes[0];
}

bool compare_exactly(Operand left, Operand right, std::size_t bars, Word* above, Word* below, Word* defined) {
  auto complete = hn::FirstN(d, lanes);
  for (std::size_t word = 0; word < bars / 64; ++word) {
    Word over = 0, under = 0;
    HWY_UNROLL(16)
    for (std::size_t bit = 0; bit < 64; bit += lanes) {
      const Values a = read(left, word * 64 + bit), b = read(right, word * 64 + bit);
      const V gap = hn::Sub(a.value, b.value);
      const V tolerance = hn::Mul(hn::Set(d, tie_tolerance), hn::Add(a.size, b.size));
      over |= bits_of(hn::Gt(gap, tolerance)) << bit;
      under |= bits_of(hn::Gt(hn::Neg(gap), tolerance)) << bit;
      complete = hn::And(complete, hn::Eq(gap, gap));
    }
    above[word] = over;
    below[word] = under;
  }
  if (hn::AllTrue(d, complete)) return true;
  std::fill_n(defined, bars / 64, 0);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const V gap = hn::Sub(read(left, bar).value, read(right, bar).value);
    defined[bar / 64] |= bits_of(hn::Eq(gap, gap)) << bar % 64;
  }
  return false;
}

Extent extent(const double* numbers, std::size_t count, bool absolute) {
  const V sign = absolute ? hn::SignBit(d) : hn::Zero(d);
  V low = hn::Set(d, infinity), high = hn::Set(d, -infinity);
  auto complete = hn::FirstN(d, lanes);
  for (std::size_t i = 0; i < count; i += lanes) {
    // The last vector overlaps the one before it rather than reading past the end.
    const V x = hn::AndNot(sign, hn::LoadU(d, numbers + std::min(i, count - lanes)));
    const auto known = hn::Eq(x, x);
    low = hn::Min(low, hn::IfThenElse(known, x, hn::Set(d, infinity)));
    high = hn::Max(high, hn::IfThenElse(known, x, hn::Set(d, -infinity)));
    complete = hn::And(complete, known);
  }
  return {hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high)),
          !hn::AllTrue(d, complete)};
}
