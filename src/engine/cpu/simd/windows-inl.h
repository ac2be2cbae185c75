// The vector twin of reference/summed_windows.cpp, on several bars at once. Nothing here may use MulAdd.

namespace windows {

using Number = V;
HWY_INLINE V number(double x) { return hn::Set(d, x); }
#define FORMULA HWY_INLINE
#include "base/window_formulas.h"
#undef FORMULA

/// A WindowPart in each lane. Loads of what a kind does not use are compiled away.
struct Parts {
  HWY_INLINE Parts() : sums(), more() {}
  HWY_INLINE Parts(const Values& of_sums, const Values& of_more) : sums(of_sums), more(of_more) {}

  Values sums, more;
};

template <SummedWindow kind>
HWY_INLINE Parts parts_at(const WindowPart& part, std::size_t bar) {
  const Values sums{hn::LoadU(d, part.sums.value + bar), hn::LoadU(d, part.sums.size + bar)};
  if (kind == SummedWindow::sum || (kind == SummedWindow::stdev && part.bars == 1))
    return {sums, {hn::Zero(d), hn::Zero(d)}};
  return {sums, {hn::LoadU(d, part.more.value + bar), hn::LoadU(d, part.more.size + bar)}};
}

/// The numbers of bars in two neighbouring parts.
struct Lengths {
  Lengths() = default;
  Lengths(std::size_t older_bars, std::size_t newer_bars)
      : older(static_cast<double>(older_bars)),
        newer(static_cast<double>(newer_bars)),
        older_share(older / (older + newer)) {}

  double older, newer, older_share;
};

template <SummedWindow kind>
HWY_INLINE Parts joined(const Parts& older, const Parts& newer, const Lengths& lengths) {
  const V size = hn::Add(older.sums.size, newer.sums.size);
  if constexpr (kind == SummedWindow::stdev) {
    const Spread both = joined_spread({older.sums.value, older.more.value, older.more.size},
                                      {newer.sums.value, newer.more.value, newer.more.size},
                                      lengths.older_share, lengths.newer);
    return {{both.newest, size}, {both.offset, both.squares}};
  }
  return {{hn::Add(older.sums.value, newer.sums.value), size},
          {joined_weighted_sum(older.more.value, newer.more.value, newer.sums.value, lengths.older),
           joined_weighted_sum(older.more.size, newer.more.size, newer.sums.size, lengths.older)}};
}

template <SummedWindow kind>
void join_parts_of(WindowPart older, WindowPart newer, Output sums, Output more, std::size_t bars) {
  const Lengths lengths(older.bars, newer.bars);
  for (std::size_t bar = 0; bar < bars; bar += lanes) {
    const Parts both = joined<kind>(parts_at<kind>(older, bar), parts_at<kind>(newer, bar), lengths);
    write(sums, bar, both.sums);
    if (kind != SummedWindow::sum) write(more, bar, both.more);
  }
}

template <SummedWindow kind>
void finish_window_of(std::span<const WindowPart> parts, Output out, std::size_t bars) {
  constexpr std::size_t together = kind == SummedWindow::sum ? 4 : 2;
  static_assert(std::size_t{1} << (most_window_parts - 1) == window_block);
  std::array<Lengths, most_window_parts> lengths;
  std::size_t count = 0;
  for (std::size_t i = 0; i < parts.size(); count += parts[i++].bars) lengths[i] = {parts[i].bars, count};
  const auto n = static_cast<double>(count);
  const V divisor = hn::Set(d, kind == SummedWindow::wma ? n * (n + 1) / 2 : n);
  for (std::size_t bar = 0; bar < bars; bar += together * lanes) {
    Parts wholes[together];
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < together; ++k) wholes[k] = parts_at<kind>(parts.front(), bar + k * lanes);
    for (std::size_t i = 1; i < parts.size(); ++i) {
      HWY_UNROLL(4)
      for (std::size_t k = 0; k < together; ++k)
        wholes[k] = joined<kind>(parts_at<kind>(parts[i], bar + k * lanes), wholes[k], lengths[i]);
    }
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < together; ++k) {
      const auto& [sums, more] = wholes[k];
      const std::size_t at = bar + k * lanes;
      if constexpr (kind == SummedWindow::sum) {
        write_checked(out, at, sums.value, sums.size);
      } else if constexpr (kind == SummedWindow::wma) {
        write_checked(out, at, hn::Div(more.value, divisor), hn::Div(more.size, divisor));
      } else {
        write_checked(out, at, hn::Sqrt(hn::Div(more.size, divisor)), hn::Div(sums.size, divisor));
      }
    }
  }
}

}  // namespace windows

void join_parts(SummedWindow kind, const WindowPart& older, const WindowPart& newer, Output sums, Output more,
                std::size_t bars) {
  using enum SummedWindow;
  (kind == sum   ? windows::join_parts_of<sum>
   : kind == wma ? windows::join_parts_of<wma>
                 : windows::join_parts_of<stdev>)(older, newer, sums, more, bars);
}

void finish_window(SummedWindow kind, std::span<const WindowPart> parts, Output out, std::size_t bars) {
  using enum SummedWindow;
  (kind == sum   ? windows::finish_window_of<sum>
   : kind == wma ? windows::finish_window_of<wma>
                 : windows::finish_window_of<stdev>)(parts, out, bars);
}
