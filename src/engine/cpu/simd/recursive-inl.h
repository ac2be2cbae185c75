// A recursive filter must wait for its own last result, so several advance side by side to fill the wait.

#if HWY_TARGET == HWY_SCALAR

void smooth(std::span<Smoothing, smoothers_at_once> filters, std::size_t bars) {
  for (std::size_t bar = 0; bar < bars; ++bar) {
    for (Smoothing& filter : filters) {
      filter.y.value += filter.alpha * (filter.in.value[bar] - filter.y.value);
      filter.y.size += filter.alpha * (filter.in.size[bar] - filter.y.size);
      filter.out.set(bar, filter.y);
    }
  }
}

#else

/// Each vector holds one filter's value and size.
void smooth(std::span<Smoothing, smoothers_at_once> filters, std::size_t bars) {
  const hn::Full128<double> pair;
  hn::Vec<decltype(pair)> y[smoothers_at_once], alpha[smoothers_at_once];
  for (std::size_t i = 0; i < smoothers_at_once; ++i) {
    y[i] = hn::InterleaveLower(pair, hn::Set(pair, filters[i].y.value), hn::Set(pair, filters[i].y.size));
    alpha[i] = hn::Set(pair, filters[i].alpha);
  }
  std::array<Smoothing, smoothers_at_once> local;  // Which the stores below cannot change.
  std::ranges::copy(filters, local.begin());
  for (std::size_t bar = 0; bar < bars; bar += 2) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < smoothers_at_once; ++i) {
      const auto values = hn::LoadU(pair, local[i].in.value + bar);
      const auto sizes = hn::LoadU(pair, local[i].in.size + bar);
      const auto first =
          hn::Add(y[i], hn::Mul(alpha[i], hn::Sub(hn::InterleaveLower(pair, values, sizes), y[i])));
      y[i] = hn::Add(first, hn::Mul(alpha[i], hn::Sub(hn::InterleaveUpper(pair, values, sizes), first)));
      hn::StoreU(hn::InterleaveLower(pair, first, y[i]), pair, local[i].out.value + bar);
      hn::StoreU(hn::InterleaveUpper(pair, first, y[i]), pair, local[i].out.size + bar);
    }
  }
  for (Smoothing& filter : filters) filter.y = {filter.out.value[bars - 1], filter.out.size[bars - 1]};
}

#endif
