// Vector twins of the windows in reference/primitives.cpp that read all their bars: the same operations in
// the same order, on several bars at once. Nothing here may use MulAdd.

/// A reference::CompensatedSum in each lane.
struct CompensatedSums {
  HWY_INLINE CompensatedSums() : sum(hn::Zero(d)), lost(hn::Zero(d)) {}

  V sum, lost;

  HWY_INLINE void add(V x) {
    const V next = hn::Add(sum, x);
    const V taken = hn::Sub(next, sum);
    lost = hn::Add(lost, hn::Add(hn::Sub(sum, hn::Sub(next, taken)), hn::Sub(x, taken)));
    sum = next;
  }
  HWY_INLINE V total() const { return hn::Add(sum, lost); }
};

void weighted_sums(Operand oldest, std::span<const double> weights, Output out, std::size_t bars) {
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    CompensatedSums sums;
    V size = hn::Zero(d);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Values x = read(oldest, bar + i);
      sums.add(hn::Mul(hn::Set(d, weights[i]), x.value));
      size = hn::Add(size, hn::Mul(hn::Set(d, weights[i]), x.size));
    }
    write_checked(out, bar, sums.total(), size);
  }
}

void mean_deviations(Operand oldest, std::size_t n, Output out, std::size_t bars) {
  const V length = hn::Set(d, static_cast<double>(n));
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const V newest = read(oldest, bar + n - 1).value;
    CompensatedSums offsets, distances;
    V size = hn::Zero(d);
    for (std::size_t i = 0; i < n; ++i) {
      const Values x = read(oldest, bar + i);
      offsets.add(hn::Sub(x.value, newest));
      size = hn::Add(size, x.size);
    }
    write_checked(out, bar, hn::Div(offsets.total(), length), hn::Div(size, length));
    const Values mean = read({out.value, out.size}, bar);
    for (std::size_t i = 0; i < n; ++i)
      distances.add(hn::Abs(hn::Sub(hn::Sub(read(oldest, bar + i).value, newest), mean.value)));
    write_checked(out, bar, hn::Div(distances.total(), length), mean.size);
  }
}

void ranks(Operand oldest, std::size_t n, Output out, std::size_t bars) {
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const Values newest = read(oldest, bar + n - 1);
    V above = hn::Zero(d);
    auto defined = hn::FirstN(d, lanes);
    for (std::size_t i = 0; i < n; ++i) {
      const Values x = read(oldest, bar + i);
      const V tolerance = hn::Mul(hn::Set(d, tie_tolerance), hn::Add(x.size, newest.size));
      above = hn::Add(above,
                      hn::IfThenElseZero(hn::Gt(hn::Sub(x.value, newest.value), tolerance), hn::Set(d, 1)));
      defined = hn::And(defined, hn::Eq(x.value, x.value));
    }
    const V rank =
        hn::IfThenElse(defined, hn::Sub(hn::Set(d, static_cast<double>(n)), above), hn::Set(d, not_a_number));
    write(out, bar, {rank, rank});
  }
}
