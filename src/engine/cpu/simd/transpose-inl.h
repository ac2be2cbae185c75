// From one array for each lane to vectors.

/// The two numbers at `address(lane)` of every second lane from `first` on, side by side.
template <class Tag, class F>
HWY_INLINE hn::Vec<Tag> pairs_from(Tag tag, const F& address, std::size_t first) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::LoadU(tag, address(first));
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, pairs_from(half, address, first + hn::MaxLanes(half)),
                   pairs_from(half, address, first));
  }
}

/// The number at `address(lane)` in each lane, and the one after it.
template <class F>
HWY_INLINE void read_two(const F& address, V& first, V& second) {
#if HWY_TARGET == HWY_SCALAR
  first = hn::LoadU(d, address(0));
  second = hn::LoadU(d, address(0) + 1);
#else
  const V even = pairs_from(d, address, 0), odd = pairs_from(d, address, 1);
  first = hn::InterleaveLower(d, even, odd);
  second = hn::InterleaveUpper(d, even, odd);
#endif
}
