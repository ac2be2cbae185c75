// From striped arrays to signal bits.

using Words = hn::Vec<hn::RebindToUnsigned<D>>;
constexpr hn::RebindToUnsigned<D> dw;

/// Each lane holds one word of its own stripe.
HWY_INLINE void scatter(Words words, Word* first, std::size_t stripe) {
  HWY_ALIGN Word each[lanes];
  hn::Store(words, dw, each);
  HWY_UNROLL(8)
  for (std::size_t lane = 0; lane < lanes; ++lane) first[lane * (stripe / 64)] = each[lane];
}

HWY_INLINE bool all_ones(Words words) { return hn::AllTrue(dw, hn::Eq(words, hn::Set(dw, ~Word{0}))); }

/// Shifts the mask into the lowest bit of each word. A true lane is -1.
HWY_INLINE Words shift_in(Words words, hn::Mask<D> mask) {
  return hn::Sub(hn::Add(words, words), hn::BitCast(dw, hn::VecFromMask(d, mask)));
}

/// The answers for 64 rows.
struct Sides {
  Words over, under;
};

template <std::size_t count>
HWY_INLINE Sides compare_in_full(const FixedTaps<count>& fixed, std::size_t row, double margin) {
  const V upper = hn::Set(d, margin), lower = hn::Set(d, -margin);
  Sides sides{hn::Zero(dw), hn::Zero(dw)};
  HWY_UNROLL(1)
  for (std::size_t bit = 64; bit > 0; bit -= 4) {
    V x[4];
    fixed.template at<true>(row + bit - 4, 1, x);
    HWY_UNROLL(4)
    for (std::size_t k = 4; k > 0; --k) {
      sides = {shift_in(sides.over, hn::Gt(x[k - 1], upper)), shift_in(sides.under, hn::Lt(x[k - 1], lower))};
    }
  }
  return sides;
}

#if HWY_TARGET != HWY_SCALAR
// The four 16-bit fields of a lane take rows
//
//   i, 16 + i, 32 + i, 48 + i
//
// so shifting one answer for each i from 0 to 15 into every field leaves the lane's 64 bits in bar order.
using Fields = hn::Repartition<std::uint16_t, D>;
using Marks = hn::RebindToSigned<Fields>;

/// Averaging with all ones or all zeros shifts that bit in at the top, in one instruction.
HWY_INLINE hn::Vec<Fields> shift_down(hn::Vec<Fields> bits, hn::Mask<Marks> mask) {
  return hn::AverageRound(bits, hn::BitCast(Fields(), hn::VecFromMask(Marks(), mask)));
}

/// The top 16 bits of each: the sign, the exponent and four more.
HWY_INLINE hn::Vec<Marks> tops_of(const V (&x)[4]) {
  const hn::Repartition<std::uint32_t, D> halves;
  const auto upper_halves = [&](V even, V odd) HWY_ATTR {
    return hn::OddEven(hn::BitCast(halves, odd),
                       hn::BitCast(halves, hn::ShiftRight<32>(hn::BitCast(dw, even))));
  };
  return hn::OddEven(hn::BitCast(Marks(), upper_halves(x[1], x[3])),
                     hn::BitCast(Marks(), hn::ShiftRight<16>(upper_halves(x[0], x[2]))));
}

/// Looks at the top bits alone, four rows at a time. Returns whether they show that all exceed the margin.
template <std::size_t count>
HWY_INLINE bool compare_signs(const FixedTaps<count>& fixed, std::size_t row, double margin, Sides& sides) {
  // Adding 1 to the exponent wraps NaN and infinity round to the smallest magnitudes.
  const auto magnitude = [](hn::Vec<Marks> tops) HWY_ATTR {
    return hn::And(hn::Add(tops, hn::Set(Marks(), 0x10)), hn::Set(Marks(), 0x7FFF));
  };
  auto negative = hn::Zero(Fields());
  auto least = hn::Set(Marks(), 0x7FFF);
  HWY_UNROLL(1)
  for (std::size_t i = 0; i < 16; ++i) {
    V x[4];
    fixed.template at<true>(row + i, 16, x);
    const auto tops = tops_of(x);
    negative = shift_down(negative, hn::Lt(tops, hn::Zero(Marks())));
    least = hn::Min(least, magnitude(tops));
  }
  sides = {hn::Not(hn::BitCast(dw, negative)), hn::BitCast(dw, negative)};
  const auto limit = static_cast<std::int16_t>(std::bit_cast<std::uint64_t>(margin) >> 48);
  return margin < infinity && hn::AllTrue(Marks(), hn::Gt(least, magnitude(hn::Set(Marks(), limit))));
}
#endif

template <std::size_t count>
bool compare_of(const Taps& taps, double margin, std::size_t stripe, Word* above, Word* below) {
  const FixedTaps<count> fixed(taps);
  bool all_settled = true, settled = true;
  for (std::size_t word = 0; word < stripe / 64; ++word) {
    Sides sides;
#if HWY_TARGET == HWY_SCALAR
    settled = false;
#else
    // Doubts come in stretches, on which the signs would be wasted.
    settled = settled && compare_signs(fixed, 64 * word, margin, sides);
#endif
    if (!settled) {
      sides = compare_in_full(fixed, 64 * word, margin);
      all_settled &= settled = all_ones(hn::Or(sides.over, sides.under));
    }
    scatter(sides.over, above + word, stripe);
    scatter(sides.under, below + word, stripe);
  }
  return all_settled;
}

template <std::size_t... less>
constexpr auto comparisons_of(std::index_sequence<less...>) {
  return std::array{compare_of<less + 1>...};
}

bool compare(const Taps& taps, double margin, std::size_t stripe, Word* above, Word* below) {
  static constexpr auto by_count = comparisons_of(std::make_index_sequence<max_taps>());
  return by_count[taps.count - 1](taps, margin, stripe, above, below);
}

#if HWY_TARGET == HWY_SCALAR
constexpr std::nullptr_t sketch = nullptr, compare_sketches = nullptr;
#else

// A sketch packs 64 bars into one lane of 16 vectors. The four 16-bit fields of that lane in vector i hold
// bars
//
//   i, 16 + i, 32 + i, 48 + i
//
// so shifting one answer from each of the 16 vectors into every field leaves the 64 bits in bar order.
// The next lane holds the next 64 bars, so the answers are stored as they are.
template <std::size_t count>
bool sketch_of(const Taps& taps, double reach, std::size_t stripe, std::int16_t* out) {
  const FixedTaps<count> fixed(taps);
  // Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits.
  const V offset = hn::Set(d, taps.offset), rounder = hn::Set(d, 0x1.8p52);
  const V top = hn::Set(d, 32767), bottom = hn::Set(d, -32767);
  V furthest = hn::Zero(d);
  for (std::size_t vector = 0; vector < stripe / 4; ++vector) {
    Words packed = hn::Zero(dw);
    V sums[4];
    fixed.at(vector / 16 * 64 + vector % 16, 16, sums);
    HWY_UNROLL(4)
    for (const V sum : sums) {
      const V x = hn::Min(hn::Max(hn::Add(sum, offset), bottom), top);
      const V shifted = hn::Add(x, rounder);
      furthest = hn::Max(furthest, hn::Abs(hn::Sub(x, hn::Sub(shifted, rounder))));
      packed = hn::Or(hn::ShiftRight<16>(packed), hn::ShiftLeft<48>(hn::BitCast(dw, shifted)));
    }
    HWY_ALIGN Word each[lanes];
    hn::Store(packed, dw, each);
    HWY_UNROLL(8)
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t word = lane * (stripe / 64) + vector / 16;
      std::memcpy(out + 4 * ((word / lanes * 16 + vector % 16) * lanes + word % lanes), each + lane,
                  sizeof(Word));
    }
  }
  return hn::AllTrue(d, hn::Lt(furthest, hn::Set(d, reach)));
}

bool sketch(const Taps& taps, double reach, std::size_t stripe, std::int16_t* out) {
  static constexpr std::array<decltype(&sketch), max_sketch_taps> by_count{sketch_of<1>, sketch_of<2>,
                                                                           sketch_of<3>, sketch_of<4>};
  if (taps.count > 0) return by_count[taps.count - 1](taps, reach, stripe, out);
  const double x = std::clamp(taps.offset, -32767.0, 32767.0), mark = std::round(x);
  std::fill_n(out, stripe * lanes, static_cast<std::int16_t>(mark));
  return std::abs(x - mark) < reach;
}

OpenWords compare_sketches(const std::int16_t* left, const std::int16_t* right, std::size_t stripe,
                           Word* above, Word* below) {
  OpenWords open = 0;
  for (std::size_t word = 0; word < stripe / 64 * lanes; word += lanes) {
    auto over = hn::Zero(Fields()), under = hn::Zero(Fields());
    HWY_UNROLL(16)
    for (std::size_t at = 0; at < 64 * lanes; at += 4 * lanes) {
      const auto a = hn::Load(Marks(), left + 64 * word + at), b = hn::Load(Marks(), right + 64 * word + at);
      over = shift_down(over, hn::Gt(a, b));
      under = shift_down(under, hn::Lt(a, b));
    }
    hn::StoreU(hn::BitCast(dw, over), dw, above + word);
    hn::StoreU(hn::BitCast(dw, under), dw, below + word);
    const auto settled = hn::Eq(hn::BitCast(dw, hn::Or(over, under)), hn::Set(dw, ~Word{0}));
    const Word unsettled = bits_of(hn::RebindMask(d, settled)) ^ ((1 << lanes) - 1);
    open |= word < 64 ? unsettled << word : Word{unsettled != 0} << 63;
  }
  return open;
}
#endif
