// From striped arrays to signal bits.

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
using Codes = hn::RebindToSigned<Fields>;

/// Averaging with all ones or all zeros shifts that bit in at the top, in one instruction.
HWY_INLINE hn::Vec<Fields> shift_down(hn::Vec<Fields> bits, hn::Mask<Codes> mask) {
  return hn::AverageRound(bits, hn::BitCast(Fields(), hn::VecFromMask(Codes(), mask)));
}

/// The top 16 bits of each: the sign, the exponent and four more.
HWY_INLINE hn::Vec<Codes> tops_of(const V (&x)[4]) {
  const hn::Repartition<std::uint32_t, D> halves;
  const auto upper_halves = [&](V even, V odd) HWY_ATTR {
    return hn::OddEven(hn::BitCast(halves, odd),
                       hn::BitCast(halves, hn::ShiftRight<32>(hn::BitCast(dw, even))));
  };
  return hn::OddEven(hn::BitCast(Codes(), upper_halves(x[1], x[3])),
                     hn::BitCast(Codes(), hn::ShiftRight<16>(upper_halves(x[0], x[2]))));
}

/// Looks at the top bits alone, four rows at a time. Returns whether they show that all exceed the margin.
template <std::size_t count>
HWY_INLINE bool compare_signs(const FixedTaps<count>& fixed, std::size_t row, double margin, Sides& sides) {
  // Adding 1 to the exponent wraps NaN and infinity round to the smallest magnitudes.
  const auto magnitude = [](hn::Vec<Codes> tops) HWY_ATTR {
    return hn::And(hn::Add(tops, hn::Set(Codes(), 0x10)), hn::Set(Codes(), 0x7FFF));
  };
  auto negative = hn::Zero(Fields());
  auto least = hn::Set(Codes(), 0x7FFF);
  HWY_UNROLL(1)
  for (std::size_t i = 0; i < 16; ++i) {
    V x[4];
    fixed.template at<true>(row + i, 16, x);
    const auto tops = tops_of(x);
    negative = shift_down(negative, hn::Lt(tops, hn::Zero(Codes())));
    least = hn::Min(least, magnitude(tops));
  }
  sides = {hn::Not(hn::BitCast(dw, negative)), hn::BitCast(dw, negative)};
  const auto limit = static_cast<std::int16_t>(std::bit_cast<std::uint64_t>(margin) >> 48);
  return margin < infinity && hn::AllTrue(Codes(), hn::Gt(least, magnitude(hn::Set(Codes(), limit))));
}
#endif

template <std::size_t count>
bool compare_of(const Taps& taps, double margin, std::size_t stripe, Word* above, Word* below) {
  const FixedTaps<count> fixed(taps);
  bool all_settled = true, settled = true;
  for (std::size_t word = 0; word < stripe / 64; ++word) {
    Sides sides{hn::Zero(dw), hn::Zero(dw)};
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
constexpr std::nullptr_t quantize = nullptr, compare_quantized = nullptr;
#else

// A quantized series packs 64 bars into one lane of 16 vectors, in the fields above. The next lane holds the
// next 64 bars, so the answers of a comparison are stored as they are.
//
// Adding 1.5 * 2^20 to a number leaves its fraction in bits 0 to 31, and its floor in bits 32 to 47. Moved up
// by half a code and the slack, a number is too near the middle between two codes if its fraction is below
// twice the slack.
template <std::size_t count>
bool quantize_of(Taps taps, double slack, bool clamps, std::size_t stripe, std::int16_t* out) {
  const hn::Repartition<std::uint32_t, D> halves;
  taps.offset += 0.5 + slack;
  const FixedTaps<count> fixed(taps);
  const V top = hn::Set(d, 32767.5), bottom = hn::Set(d, -32766.5), shift = hn::Set(d, 0x1.8p20);
  auto least = hn::Set(halves, ~0U);
  for (std::size_t word = 0; word < stripe / 64; ++word) {
    std::int16_t* places[lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t index = lane * (stripe / 64) + word;
      places[lane] = out + 64 * (index - index % lanes) + 4 * (index % lanes);
    }
    for (std::size_t i = 0; i < 16; ++i) {
      V sums[4];
      Words bits[4];
      fixed.template at<true>(64 * word + i, 16, sums);
      if (clamps) {
        HWY_UNROLL(4)
        for (V& sum : sums) sum = hn::Min(hn::Max(sum, bottom), top);
      }
      HWY_UNROLL(4)
      for (std::size_t k = 0; k < 4; ++k) {
        bits[k] = hn::BitCast(dw, hn::Add(sums[k], shift));
        least = hn::Min(least, hn::BitCast(halves, bits[k]));
      }
      const auto pair = [&](Words even, Words odd) HWY_ATTR {
        return hn::BitCast(halves, hn::OddEven(hn::BitCast(Fields(), odd), hn::BitCast(Fields(), even)));
      };
      const auto packed = hn::OddEven(pair(bits[2], hn::ShiftLeft<16>(bits[3])),
                                      pair(hn::ShiftRight<32>(bits[0]), hn::ShiftRight<16>(bits[1])));
      HWY_ALIGN Word each[lanes];
      hn::Store(hn::BitCast(dw, packed), dw, each);
      HWY_UNROLL(8)
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::memcpy(places[lane] + 4 * lanes * i, each + lane, sizeof(Word));
      }
    }
  }
  HWY_ALIGN std::uint32_t fractions[2 * lanes];
  hn::Store(least, halves, fractions);
  bool clear = true;
  for (std::size_t lane = 0; lane < lanes; ++lane) clear &= fractions[2 * lane] * 0x1p-32 > 2 * slack;
  return clear;
}

bool quantize(const Taps& taps, double slack, bool clamps, std::size_t stripe, std::int16_t* out) {
  static constexpr std::array by_count{quantize_of<1>, quantize_of<2>, quantize_of<3>, quantize_of<4>,
                                       quantize_of<5>};
  static_assert(by_count.size() == max_quantized_taps);
  if (taps.count > 0) return by_count[taps.count - 1](taps, slack, clamps, stripe, out);
  const double x = std::clamp(taps.offset, -32767.0, 32767.0), code = std::round(x);
  std::fill_n(out, stripe * lanes, static_cast<std::int16_t>(code));
  return std::abs(x - code) < 0.5 - slack;
}

/// One vector of words that show where `left` is below `right`. Also lowers `nearest` to 0 where they are
/// equal.
HWY_INLINE Words codes_below(const std::int16_t* left, const std::int16_t* right, hn::Vec<Fields>& nearest) {
  auto below = hn::Zero(Fields());
  HWY_UNROLL(16)
  for (std::size_t at = 0; at < 64 * lanes; at += 4 * lanes) {
    const auto gap = hn::SaturatedSub(hn::Load(Codes(), left + at), hn::Load(Codes(), right + at));
    below = shift_down(below, hn::Lt(gap, hn::Zero(Codes())));
    nearest = hn::Min(nearest, hn::BitCast(Fields(), gap));
  }
  return hn::BitCast(dw, below);
}

OpenWords compare_quantized(const std::int16_t* left, const std::int16_t* right, std::size_t stripe,
                            Word* above, Word* below) {
  OpenWords open = 0;
  for (std::size_t word = 0; word < stripe / 64 * lanes; word += lanes) {
    auto nearest = hn::Set(Fields(), 1);
    const Words under = codes_below(left + 64 * word, right + 64 * word, nearest);
    // Stored before the codes are read again, or the compiler would keep all 32 vectors on the stack.
    hn::StoreU(under, dw, below + word);
    hn::StoreU(hn::Not(under), dw, above + word);
    if (HWY_LIKELY(hn::AllFalse(Fields(), hn::Eq(nearest, hn::Zero(Fields()))))) continue;
    const Words over = codes_below(right + 64 * word, left + 64 * word, nearest);
    hn::StoreU(over, dw, above + word);
    const auto settled = hn::Eq(hn::Or(over, under), hn::Set(dw, ~Word{0}));
    open |= word < 64 ? (bits_of(hn::RebindMask(d, settled)) ^ ((1 << lanes) - 1)) << word : Word{1} << 63;
  }
  return open;
}
#endif
