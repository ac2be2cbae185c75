// A recursive filter must wait for its own last result, so several advance side by side to fill the wait.

#if HWY_TARGET == HWY_SCALAR

void smooth(std::span<RunningFilter> filters, std::size_t begin, std::size_t end) {
  for (std::size_t bar = begin; bar < end; ++bar) {
    for (RunningFilter& filter : filters) {
      filter.y.value += filter.alpha * (filter.in.value[bar] - filter.y.value);
      filter.y.size += filter.alpha * (filter.in.size[bar] - filter.y.size);
      filter.out.set(bar, filter.y);
    }
  }
}

#else

/// Each vector holds one filter's value and size.
template <std::size_t count>
void smooth_together(std::span<RunningFilter, count> filters, std::size_t begin, std::size_t end) {
  const hn::Full128<double> pair;
  hn::Vec<decltype(pair)> y[count], alpha[count];
  for (std::size_t i = 0; i < count; ++i) {
    y[i] = hn::InterleaveLower(pair, hn::Set(pair, filters[i].y.value), hn::Set(pair, filters[i].y.size));
    alpha[i] = hn::Set(pair, filters[i].alpha);
  }
  std::array<RunningFilter, count> local;  // Which the stores below cannot change.
  std::ranges::copy(filters, local.begin());
  for (std::size_t bar = begin; bar < end; bar += 2) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < count; ++i) {
      const auto values = hn::LoadU(pair, local[i].in.value + bar);
      const auto sizes = hn::LoadU(pair, local[i].in.size + bar);
      const auto first =
          hn::Add(y[i], hn::Mul(alpha[i], hn::Sub(hn::InterleaveLower(pair, values, sizes), y[i])));
      y[i] = hn::Add(first, hn::Mul(alpha[i], hn::Sub(hn::InterleaveUpper(pair, values, sizes), first)));
      hn::StoreU(hn::InterleaveLower(pair, first, y[i]), pair, local[i].out.value + bar);
      hn::StoreU(hn::InterleaveUpper(pair, first, y[i]), pair, local[i].out.size + bar);
    }
  }
  for (RunningFilter& filter : filters) filter.y = {filter.out.value[end - 1], filter.out.size[end - 1]};
}

void smooth(std::span<RunningFilter> filters, std::size_t begin, std::size_t end) {
  if (filters.size() == 2) return smooth_together(filters.first<2>(), begin, end);
  if (filters.size() == 4) return smooth_together(filters.first<4>(), begin, end);
  smooth_together(filters.first<smoothers_at_once>(), begin, end);
}

#endif

constexpr auto single_bits = [] {
  std::array<Word, 64> words{};
  for (std::size_t bit = 0; bit < 64; ++bit) words[bit] = Word{1} << bit;
  return words;
}();

/// How a vector of filters reads their inputs.
enum class Inputs : std::uint8_t { one, two, any };

/// A filter in each lane, and what it has found in the present word.
struct FilterLanes {
  HWY_INLINE explicit FilterLanes(const RunningFilter* filters) : filters_(filters) {
    HWY_ALIGN double alphas[lanes], values[lanes], sizes[lanes], reads_last[lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      alphas[lane] = filters[lane].alpha;
      values[lane] = filters[lane].y.value;
      sizes[lane] = filters[lane].y.size;
      reads_last[lane] = filters[lane].in.value != filters[0].in.value;
    }
    alpha_ = hn::Load(d, alphas);
    y_ = {hn::Load(d, values), hn::Load(d, sizes)};
    reads_last_ = hn::Gt(hn::Load(d, reads_last), hn::Zero(d));
  }

  static Inputs inputs_of(const RunningFilter* filters) {
    Inputs inputs = Inputs::one;
    for (std::size_t lane = 1; lane < lanes; ++lane) {
      if (filters[lane].in.value == filters[0].in.value) continue;
      inputs =
          std::max(inputs, filters[lane].in.value == filters[lanes - 1].in.value ? Inputs::two : Inputs::any);
    }
    return inputs;
  }

  template <Inputs inputs>
  HWY_INLINE void take_two_bars(std::size_t bar) {
    Values x[2];
    if constexpr (inputs == Inputs::any) {
      read_two([&](std::size_t lane) { return filters_[lane].in.value + bar; }, x[0].value, x[1].value);
      read_two([&](std::size_t lane) { return filters_[lane].in.size + bar; }, x[0].size, x[1].size);
    }
    HWY_UNROLL(2)
    for (std::size_t k = 0; k < 2; ++k) {
      const auto shared = [&](const double* Operand::* numbers) HWY_ATTR {
        const V first = hn::Set(d, (filters_[0].in.*numbers)[bar + k]);
        if (inputs == Inputs::one) return first;
        return hn::IfThenElse(reads_last_, hn::Set(d, (filters_[lanes - 1].in.*numbers)[bar + k]), first);
      };
      if constexpr (inputs != Inputs::any) x[k] = {shared(&Operand::value), shared(&Operand::size)};
      y_ = {hn::Add(y_.value, hn::Mul(alpha_, hn::Sub(x[k].value, y_.value))),
            hn::Add(y_.size, hn::Mul(alpha_, hn::Sub(x[k].size, y_.size)))};
      const V gap = hn::Sub(x[k].value, y_.value);
      const V tolerance = hn::Mul(hn::Set(d, tie_tolerance), hn::Add(x[k].size, y_.size));
      const V place = hn::BitCast(d, hn::Set(dw, single_bits[(bar + k) % 64]));
      over_ = with_bit(over_, hn::Gt(gap, tolerance), place);
      under_ = with_bit(under_, hn::Gt(hn::Neg(gap), tolerance), place);
    }
  }

  HWY_INLINE void end_word(std::size_t word) {
    HWY_ALIGN Word above[lanes], below[lanes];
    hn::Store(hn::BitCast(dw, over_), dw, above);
    hn::Store(hn::BitCast(dw, under_), dw, below);
    over_ = under_ = hn::Zero(d);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      filters_[lane].above[word] = above[lane];
      filters_[lane].below[word] = below[lane];
    }
  }

  HWY_INLINE void save(RunningFilter* filters) const {
    HWY_ALIGN double values[lanes], sizes[lanes];
    hn::Store(y_.value, d, values);
    hn::Store(y_.size, d, sizes);
    for (std::size_t lane = 0; lane < lanes; ++lane) filters[lane].y = {values[lane], sizes[lane]};
  }

 private:
  /// Only AVX-512 masks an operation for nothing.
  static HWY_INLINE V with_bit(V bits, hn::Mask<D> which, V place) {
    return lanes == 8 ? hn::IfThenElse(which, hn::Or(bits, place), bits)
                      : hn::Or(bits, hn::IfThenElseZero(which, place));
  }

  const RunningFilter* filters_;
  V alpha_;
  Values y_;
  hn::Mask<D> reads_last_;
  V over_ = hn::Zero(d), under_ = hn::Zero(d);
};

template <Inputs inputs>
void compare_two_vectors(RunningFilter* filters, std::size_t begin, std::size_t end) {
  FilterLanes first(filters), second(filters + lanes);
  for (std::size_t word = begin / 64; word < end / 64; ++word) {
    HWY_UNROLL(1)
    for (std::size_t bit = 0; bit < 64; bit += 2) {
      first.take_two_bars<inputs>(64 * word + bit);
      second.take_two_bars<inputs>(64 * word + bit);
    }
    first.end_word(word);
    second.end_word(word);
  }
  first.save(filters);
  second.save(filters + lanes);
}

void compare_with_smoothed(std::span<RunningFilter> filters, std::size_t begin, std::size_t end) {
  RunningFilter* all = filters.data();
  switch (std::max(FilterLanes::inputs_of(all), FilterLanes::inputs_of(all + lanes))) {
    case Inputs::one: return compare_two_vectors<Inputs::one>(all, begin, end);
    case Inputs::two: return compare_two_vectors<Inputs::two>(all, begin, end);
    case Inputs::any: return compare_two_vectors<Inputs::any>(all, begin, end);
  }
}
