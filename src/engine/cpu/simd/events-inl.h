// From signal bits and prices to the bars on which something happens. A tile's words fill whole vectors.

HWY_INLINE Words where_true(const Truths& rule, std::size_t i) {
  return hn::And(hn::Xor(hn::LoadU(dw, rule.answers + i), hn::Set(dw, rule.flip)),
                 hn::LoadU(dw, rule.defined + i));
}

bool join_conditions(bool is_or, Truths a, Truths b, std::size_t words, Word* holds, Word* defined) {
  // De Morgan's law makes `or` an `and`.
  const Word flip = is_or ? ~Word{0} : 0;
  Words complete = hn::Set(dw, ~Word{0});
  for (std::size_t i = 0; i < words; i += lanes) {
    const Words left = hn::Xor(hn::LoadU(dw, a.answers + i), hn::Set(dw, a.flip ^ flip));
    const Words right = hn::Xor(hn::LoadU(dw, b.answers + i), hn::Set(dw, b.flip ^ flip));
    const Words both = hn::And(hn::LoadU(dw, a.defined + i), hn::LoadU(dw, b.defined + i));
    hn::StoreU(hn::Xor(hn::And(left, right), hn::Set(dw, flip)), dw, holds + i);
    hn::StoreU(both, dw, defined + i);
    complete = hn::And(complete, both);
  }
  return all_ones(complete);
}

void orders(const std::array<SideOrders, 2>& sides, const Word* permitted, std::size_t words) {
  const SideOrders up = sides[0], down = sides[1];
  for (std::size_t i = 0; i < words; i += lanes) {
    const Words long_out = where_true(up.exit, i), short_out = where_true(down.exit, i);
    const Words long_in = hn::AndNot(long_out, where_true(up.enter, i));
    const Words short_in = hn::AndNot(short_out, where_true(down.enter, i));
    const Words both = hn::And(long_in, short_in), allowed = hn::AndNot(both, hn::LoadU(dw, permitted + i));
    const Words longs = hn::And(long_in, allowed), shorts = hn::And(short_in, allowed);
    hn::StoreU(longs, dw, up.enters + i);
    hn::StoreU(shorts, dw, down.enters + i);
    hn::StoreU(hn::OrAnd(hn::Or(long_out, shorts), both, hn::Set(dw, up.yields)), dw, up.leaves + i);
    hn::StoreU(hn::OrAnd(hn::Or(short_out, longs), both, hn::Set(dw, down.yields)), dw, down.leaves + i);
    hn::StoreU(long_out, dw, up.releases + i);
    hn::StoreU(short_out, dw, down.releases + i);
  }
}

// Latches all the words at once as if each began off. One more latch, over the words themselves, then says
// which began on, and those are on up to their first reset.
void latch(const Word* set, const Word* reset, Word on, std::size_t words, Word* out) {
  Latch across{on};
  for (std::size_t first = 0; first < words; first += 64, set += 64, reset += 64, out += 64) {
    const std::size_t count = std::min<std::size_t>(64, words - first);
    HWY_ALIGN Word before_reset[64];
    Word ends_on = 0, untouched = 0;
    for (std::size_t i = 0; i < count; i += lanes) {
      const Words sets = hn::LoadU(dw, set + i), resets = hn::LoadU(dw, reset + i), keep = hn::Not(resets);
      const Words held = hn::OrAnd(sets, keep, hn::Xor(hn::Add(keep, sets), keep));
      hn::StoreU(held, dw, out + i);
      hn::Store(hn::And(keep, hn::Sub(resets, hn::Set(dw, 1))), dw, before_reset + i);
      const hn::RebindToSigned<D> di;
      ends_on |= bits_of(hn::RebindMask(d, hn::Lt(hn::BitCast(di, held), hn::Zero(di)))) << i;
      untouched |= bits_of(hn::RebindMask(d, hn::Eq(resets, hn::Zero(dw)))) << i;
    }
    const Word was_on = across.on, begins_on = across.next(ends_on, ~(ends_on | untouched)) << 1 | was_on;
    for (std::size_t i = 0; i < count; i += lanes) {
      const Words carried = hn::VecFromMask(dw, hn::RebindMask(dw, mask_of(&begins_on, i)));
      hn::StoreU(hn::OrAnd(hn::LoadU(dw, out + i), carried, hn::Load(dw, before_reset + i)), dw, out + i);
    }
  }
}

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

/// Lists the bars of a word that is not zero. It writes a few entries whether the word has that many bars or
/// not, which spares a branch that the processor could not predict.
template <bool sparse>
HWY_INLINE std::uint32_t* list_bars(Word word, std::uint32_t base, std::uint32_t* out) {
  constexpr Word top = Word{1} << 63;  // Keeps the compiler from testing for zero.
  std::uint32_t* end = out + std::popcount(word);
  if (sparse && HWY_LIKELY(end <= out + 2)) {
    out[0] = base + std::countr_zero(word | top);
    out[1] = base + std::countr_zero((word & (word - 1)) | top);
    return end;
  }
  do {
    HWY_UNROLL(8)
    for (int i = 0; i < (sparse ? 6 : 8); ++i, word &= word - 1) *out++ = base + std::countr_zero(word | top);
  } while (word != 0);
  return end;
}

template <bool sparse>
Changes changes_of(const Word* a, const Word* b, std::size_t words, std::uint32_t* bars) {
  std::uint32_t* end = bars;
  Words either = hn::Set(dw, ~Word{0});
  for (std::size_t first = 0; first < words; first += 64) {
    HWY_ALIGN Word changed[64];
    Word busy = 0;
    for (std::size_t i = first; i < std::min(words, first + 64); i += lanes) {
      Words any = changed_in(a + i);
      if (b) {
        any = hn::Or(any, changed_in(b + i));
        either = hn::And(either, hn::Or(hn::LoadU(dw, a + i), hn::LoadU(dw, b + i)));
      }
      hn::Store(any, dw, changed + (i - first));
      busy |= bits_of(hn::RebindMask(d, hn::Not(hn::Eq(any, hn::Zero(dw))))) << (i - first);
    }
    for (; busy != 0; busy &= busy - 1) {
      const int index = std::countr_zero(busy);
      end = list_bars<sparse>(changed[index], (first + index) * 64, end);
    }
  }
  return {static_cast<std::size_t>(end - bars), !b || (all_ones(either) && (a[-1] | b[-1]) >> 63)};
}

Changes changes(const Word* a, const Word* b, std::size_t words, std::size_t expected, std::uint32_t* bars) {
  return (2 * expected < 3 * words ? changes_of<true> : changes_of<false>)(a, b, words, bars);
}

std::size_t first_reaching(const double* prices, std::size_t count, std::size_t readable, double sign,
                           double threshold) {
  const V signs = hn::Set(d, sign), limit = hn::Set(d, threshold);
  std::size_t bar = 0;
  for (; bar < count && bar + 8 * lanes <= readable; bar += 8 * lanes) {
    Word reached = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < 8 * lanes; i += lanes) {
      reached |= bits_of(hn::Ge(hn::Mul(signs, hn::LoadU(d, prices + bar + i)), limit)) << i;
    }
    if (reached != 0) return std::min(count, bar + std::countr_zero(reached));
  }
  while (bar < count && !(sign * prices[bar] >= threshold)) ++bar;
  return std::min(count, bar);
}

/// Each lane takes the lane `shift` before it, or else the first.
HWY_INLINE auto earlier_lanes(std::size_t shift) {
  HWY_ALIGN std::int64_t from[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane)
    from[lane] = static_cast<std::int64_t>(lane - std::min(lane, shift));
  return hn::SetTableIndices(d, from);
}

// With the sign folded into the prices, the anchor is a running minimum on either side.
std::size_t first_reaching_trailing(const double* near, const double* far, std::size_t count,
                                    std::size_t readable, double sign, double trigger, double& anchor) {
  constexpr std::size_t together = 4 * lanes;
  const V signs = hn::Set(d, sign), factor = hn::Set(d, sign * trigger);
  const auto by_one = earlier_lanes(1), by_two = earlier_lanes(2), by_four = earlier_lanes(4);
  HWY_ALIGN std::int64_t lasts[lanes];
  std::fill_n(lasts, lanes, lanes - 1);
  const auto last = hn::SetTableIndices(d, lasts);
  V least = hn::Set(d, sign * anchor);
  std::size_t bar = 0;
  for (; bar + together <= readable; bar += together) {
    HWY_ALIGN double anchors[together];
    Word reached = count - bar < together ? Word{1} << (count - bar) : 0;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < together; i += lanes) {
      V after = hn::Mul(signs, hn::LoadU(d, far + bar + i));
      if (lanes > 1) after = hn::Min(after, hn::TableLookupLanes(after, by_one));
      if (lanes > 2) after = hn::Min(after, hn::TableLookupLanes(after, by_two));
      if (lanes > 4) after = hn::Min(after, hn::TableLookupLanes(after, by_four));
      const V before =
          hn::IfThenElse(hn::FirstN(d, 1), least, hn::Min(least, hn::TableLookupLanes(after, by_one)));
      least = hn::Min(least, hn::TableLookupLanes(after, last));
      hn::Store(before, d, anchors + i);
      reached |= bits_of(hn::Ge(hn::Mul(signs, hn::LoadU(d, near + bar + i)), hn::Mul(before, factor))) << i;
    }
    if (reached == 0) continue;
    anchor = sign * anchors[std::countr_zero(reached)];
    return bar + std::countr_zero(reached);
  }
  double rest = hn::GetLane(least);
  for (; bar < count && !(sign * near[bar] >= rest * (sign * trigger)); ++bar)
    rest = std::min(rest, sign * far[bar]);
  anchor = sign * rest;
  return bar;
}
