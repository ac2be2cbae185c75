// From signal bits and prices to the bars on which something happens. A tile's words fill whole vectors.

void exclude(const Word* a, Word flip_a, const Word* b, Word flip_b, std::size_t words, Word* only_a,
             Word* only_b) {
  for (std::size_t i = 0; i < words; i += lanes) {
    const Words x = hn::Xor(hn::LoadU(dw, a + i), hn::Set(dw, flip_a));
    const Words y = hn::Xor(hn::LoadU(dw, b + i), hn::Set(dw, flip_b));
    hn::StoreU(hn::AndNot(y, x), dw, only_a + i);
    hn::StoreU(hn::AndNot(x, y), dw, only_b + i);
  }
}

HWY_INLINE Words changed_in(const Word* words) {
  const Words now = hn::LoadU(dw, words);
  return hn::Xor(now, hn::Or(hn::ShiftLeft<1>(now), hn::ShiftRight<63>(hn::LoadU(dw, words - 1))));
}

/// Writes `burst` entries for a word whether it has that many changes or not, which spares a branch that
/// the processor could not predict.
template <int burst>
Changes changes_of(const Word* a, const Word* b, std::size_t words, std::uint32_t* bars) {
  std::uint32_t* end = bars;
  Words either = hn::Set(dw, ~Word{0});
  for (std::size_t first = 0; first < words; first += 64) {
    HWY_ALIGN Word changed[64];
    Word busy = 0;
    for (std::size_t i = first; i < std::min(words, first + 64); i += lanes) {
      const Words any = hn::Or(changed_in(a + i), changed_in(b + i));
      hn::Store(any, dw, changed + (i - first));
      busy |= bits_of(hn::RebindMask(d, hn::Not(hn::Eq(any, hn::Zero(dw))))) << (i - first);
      either = hn::And(either, hn::Or(hn::LoadU(dw, a + i), hn::LoadU(dw, b + i)));
    }
    for (; busy != 0; busy &= busy - 1) {
      const int index = std::countr_zero(busy);
      const auto base = static_cast<std::uint32_t>((first + index) * 64);
      Word word = changed[index];
      std::uint32_t* out = end;
      end += std::popcount(word);
      do {
        HWY_UNROLL(16)
        for (int i = 0; i < burst; ++i) {
          *out++ = base + std::countr_zero(word);
          word &= word - 1;
        }
      } while (word != 0);
    }
  }
  return {static_cast<std::size_t>(end - bars), all_ones(either) && (a[-1] | b[-1]) >> 63};
}

Changes changes(const Word* a, const Word* b, std::size_t words, std::size_t expected, std::uint32_t* bars) {
  return (expected < 2 * words ? changes_of<4> : changes_of<8>)(a, b, words, bars);
}

std::size_t first_reaching(const double* prices, std::size_t count, double sign, double threshold) {
  const V signs = hn::Set(d, sign), limit = hn::Set(d, threshold);
  std::size_t bar = 0;
  for (; bar + 4 * lanes <= count; bar += 4 * lanes) {
    Word reached = 0;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < 4 * lanes; i += lanes) {
      reached |= bits_of(hn::Ge(hn::Mul(signs, hn::LoadU(d, prices + bar + i)), limit)) << i;
    }
    if (reached != 0) return bar + std::countr_zero(reached);
  }
  while (bar < count && !(sign * prices[bar] >= threshold)) ++bar;
  return bar;
}
