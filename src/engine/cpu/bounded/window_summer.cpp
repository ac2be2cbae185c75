#include "engine/cpu/bounded/window_summer.h"

namespace hullspeed::cpu {
namespace {

Operand from(Output numbers, std::size_t bar) { return {numbers.value + bar, numbers.size + bar}; }

}  // namespace

// Place i of `sums` and `more` holds the part that begins with bar i, and doubles in place. The parts that
// the length has a bit for are joined onto a total, the newest first.
void WindowSummer::run(const Kernels& kernels, SummedWindow kind, Operand oldest, std::size_t n, Output out,
                       std::size_t bars) {
  const std::size_t read = n - 1 + bars;
  const bool has_more = kind != SummedWindow::sum;
  const Output sums = sums_.resized(read), more = has_more ? more_.resized(read) : sums;
  const Output total_sums = total_sums_.resized(bars), total_more = total_more_.resized(bars);
  copy_bars(oldest, read, sums);
  if (has_more) copy_bars(oldest, read, more);
  WindowPart total{from(total_sums, 0), from(total_more, 0), 0};
  for (std::size_t length = 1; total.bars < n; length *= 2) {
    const auto part_from = [&](std::size_t bar) {
      return WindowPart{from(sums, bar), from(more, bar), length};
    };
    if (n & length) {
      const WindowPart older = part_from(n - total.bars - length);
      if (total.bars > 0) {
        kernels.join_parts(kind, older, total, total_sums, total_more, in_whole_words(bars));
      } else {
        copy_bars(older.sums, bars, total_sums);
        if (has_more) copy_bars(older.more, bars, total_more);
      }
      total.bars += length;
    }
    if (total.bars < n)
      kernels.join_parts(kind, part_from(0), part_from(length), sums, more,
                         in_whole_words(read + 1 - 2 * length));
  }
  kernels.finish_window(kind, {&total, 1}, out, in_whole_words(bars));
}

}  // namespace hullspeed::cpu
