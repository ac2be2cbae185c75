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

template <std::size_t count>
bool compare_of(const Taps& taps, double margin, std::size_t stripe, Word* above, Word* below) {
  const FixedTaps<count> fixed(taps);
  const V upper = hn::Set(d, margin - taps.offset), lower = hn::Set(d, -margin - taps.offset);
  Words settled = hn::Set(dw, ~Word{0});
  for (std::size_t word = 0; word < stripe / 64; ++word) {
    Words over = hn::Zero(dw), under = hn::Zero(dw);
    HWY_UNROLL(1)
    for (std::size_t bit = 64; bit > 0; bit -= 4) {
      V x[4];
      fixed.at(word * 64 + bit - 4, 1, x);
      HWY_UNROLL(4)
      for (std::size_t k = 4; k > 0; --k) {
        over = shift_in(over, hn::Gt(x[k - 1], upper));
        under = shift_in(under, hn::Lt(x[k - 1], lower));
      }
    }
    scatter(over, above + word, stripe);
    scatter(under, below + word, stripe);
    settled = hn::And(settled, hn::Or(over, under));
  }
  return all_ones(settled);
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

using Fields = hn::Repartition<std::uint16_t, D>;
using Marks = hn::RebindToSigned<Fields>;

/// Averaging with all ones or all zeros shifts that bit in at the top, in one instruction.
HWY_INLINE hn::Vec<Fields> shift_down(hn::Vec<Fields> bits, hn::Mask<Marks> mask) {
  return hn::AverageRound(bits, hn::BitCast(Fields(), hn::VecFromMask(Marks(), mask)));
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
