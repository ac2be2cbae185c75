#include "engine/cpu/bounded/window_summer.h"

#include "base/window.h"

namespace hullspeed::cpu {
namespace {

Operand from(Output numbers, std::size_t bar) { return {numbers.value + bar, numbers.size + bar}; }

}  // namespace

// Place i of `sums` and `more` holds the part that begins with bar i, and doubles in place. The parts that
// the length has a bit for are joined, the newest first, onto one total for the whole blocks and one for the
// rest.
void WindowSummer::run(const Kernels& kernels, SummedWindow kind, Operand oldest, std::size_t n, Output out,
                       std::size_t bars) {
  const std::size_t read = n - 1 + bars;
  const bool has_more = kind != SummedWindow::sum;
  const Output sums = level_.sums.resized(read), more = has_more ? level_.more.resized(read) : sums;
  copy_bars(oldest, read, sums);
  if (has_more) copy_bars(oldest, read, more);
  std::array<WindowPart, 2> totals{};
  for (std::size_t length = 1; length <= n; length *= 2) {
    const auto part_from = [&](std::size_t bar) {
      return WindowPart{from(sums, bar), from(more, bar), length};
    };
    if (n & length) {
      const WindowPart older = part_from(n - n % length - length);
      const std::size_t which = length >= window::window_block;
      const Output total_sums = totals_[which].sums.resized(bars),
                   total_more = totals_[which].more.resized(bars);
      if (totals[which].bars > 0) {
        kernels.join_parts(kind, older, totals[which], total_sums, total_more, in_whole_words(bars));
      } else {
        copy_bars(older.sums, bars, total_sums);
        if (has_more) copy_bars(older.more, bars, total_more);
      }
      totals[which] = {from(total_sums, 0), from(total_more, 0), totals[which].bars + length};
    }
    if (2 * length <= n)
      kernels.join_parts(kind, part_from(0), part_from(length), sums, more,
                         in_whole_words(read + 1 - 2 * length));
  }
  const auto first = totals.begin() + (totals.front().bars == 0),
             end = totals.end() - (totals.back().bars == 0);
  kernels.finish_window(kind, {first, end}, out, in_whole_words(bars));
}

}  // namespace hullspeed::cpu
