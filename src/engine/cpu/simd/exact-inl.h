// Vector twins of base/value_formulas.h and reference/primitives.cpp: the same operations in the same order,
// on several bars at once. Nothing here may use MulAdd, or Min and Max where a NaN would matter.

/// A Value in each lane.
struct Values {
  // The compiler's own constructor would not be compiled for this instruction set.
  HWY_INLINE Values() : value(hn::Zero(d)), size(hn::Zero(d)) {}
  HWY_INLINE Values(V of_value, V of_size) : value(of_value), size(of_size) {}

  V value;
  V size;
};

HWY_INLINE Values read(const Operand& x, std::size_t bar) {
  return {hn::LoadU(d, x.value + (bar & x.mask)), hn::LoadU(d, x.size + (bar & x.mask))};
}

HWY_INLINE void write(const Output& out, std::size_t bar, const Values& x) {
  hn::StoreU(x.value, d, out.value + bar);
  hn::StoreU(x.size, d, out.size + bar);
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
void calculate(Operand left, Operand right, Output out, std::size_t bars) {
  const V undefined = hn::Set(d, not_a_number);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const Values a = read(left, bar);
    if constexpr (op == Arithmetic::negate || op == Arithmetic::abs) {
      hn::StoreU(op == Arithmetic::abs ? hn::Abs(a.value) : hn::Neg(a.value), d, out.value + bar);
      hn::StoreU(a.size, d, out.size + bar);
      continue;
    }
    if constexpr (op == Arithmetic::sqrt) {
      const auto is_zero = hn::Le(hn::Abs(a.value), hn::Mul(hn::Set(d, tie_tolerance), a.size));
      const V root = hn::Sqrt(a.value);
      write_checked(out, bar, hn::IfThenZeroElse(is_zero, root),
                    hn::IfThenZeroElse(is_zero, hn::Div(a.size, root)));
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
    case Arithmetic::negate: return calculate<Arithmetic::negate>(a, b, out, bars);
    case Arithmetic::abs: return calculate<Arithmetic::abs>(a, b, out, bars);
    case Arithmetic::sqrt: return calculate<Arithmetic::sqrt>(a, b, out, bars);
    case Arithmetic::add: return calculate<Arithmetic::add>(a, b, out, bars);
    case Arithmetic::subtract: return calculate<Arithmetic::subtract>(a, b, out, bars);
    case Arithmetic::multiply: return calculate<Arithmetic::multiply>(a, b, out, bars);
    case Arithmetic::divide: return calculate<Arithmetic::divide>(a, b, out, bars);
    case Arithmetic::min: return calculate<Arithmetic::min>(a, b, out, bars);
    case Arithmetic::max: return calculate<Arithmetic::max>(a, b, out, bars);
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

// Most words of a condition are either all true or have few bars that are not false.
void value_when(const Truths& when, Operand x, Value held, Output out, std::size_t bars) {
  for (std::size_t first = 0; first < bars; first += 64) {
    const Word takes = when.yes(first / 64), renews = takes | ~when.defined[first / 64];
    const bool mostly_takes = std::popcount(takes) > 32;
    const auto fill = [&](std::size_t begin) HWY_ATTR {
      for (std::size_t bar = first + begin / lanes * lanes; bar < first + 64; bar += lanes) {
        const auto kept = hn::FirstN(d, bar < first + begin ? begin % lanes : 0);
        hn::StoreU(hn::IfThenElse(kept, hn::LoadU(d, out.value + bar), hn::Set(d, held.value)), d,
                   out.value + bar);
        hn::StoreU(hn::IfThenElse(kept, hn::LoadU(d, out.size + bar), hn::Set(d, held.size)), d,
                   out.size + bar);
      }
    };
    if (mostly_takes) {
      for (std::size_t bar = first; bar < first + 64; bar += lanes) write(out, bar, read(x, bar));
      for (Word rest = ~takes; rest != 0; rest &= rest - 1) {
        const std::size_t bit = std::countr_zero(rest), bar = first + bit;
        const Value before = bit == 0 ? held : Value{out.value[bar - 1], out.size[bar - 1]};
        out.set(bar, renews >> bit & 1 ? Value{} : before);
      }
    } else {
      fill(0);
      for (Word rest = renews; rest != 0; rest &= rest - 1) {
        const std::size_t bit = std::countr_zero(rest);
        held = takes >> bit & 1 ? x[first + bit] : Value{};
        fill(bit);
      }
    }
    held = {out.value[first + 63], out.size[first + 63]};
  }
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
