#include "engine/cpu/exact/window_compiler.h"

#include <bit>

#include "base/window.h"
#include "engine/cpu/exact/exact_compiler.h"
#include "engine/cpu/exact/kernel_forms.h"

namespace hullspeed::cpu {

Exact WindowCompiler::window(plan::Op op, plan::NodeId of, std::size_t n) {
  if (op == plan::Op::highest) return extreme(Arithmetic::max, of, n);
  if (op == plan::Op::lowest) return extreme(Arithmetic::min, of, n);
  return summed(summed_window_of(op), of, n);
}

Exact WindowCompiler::summed(SummedWindow kind, plan::NodeId of, std::size_t n) {
  std::vector<Part> parts;
  const std::size_t rest = n % hullspeed::window::window_block;
  for (std::size_t bars = 1; bars <= rest; bars *= 2) {
    if (rest & bars) parts.push_back(part(kind, of, bars).lagged(n % bars));
  }
  if (n > rest) parts.push_back(part(kind, of, n - rest).lagged(rest));
  for (const Part& each : parts) {
    steps_.use(each.sums.array);
    steps_.use(each.more.array);
  }
  return exact_.add_step({}, [kind, parts = std::move(parts)](Tile& tile, Output out) {
    std::array<WindowPart, most_window_parts> located;
    std::ranges::transform(parts, located.begin(), [&](const Part& each) { return each.in(tile); });
    tile.kernels.finish_window(kind, std::span(located).first(parts.size()), out, tile.bars);
  });
}

WindowCompiler::Part WindowCompiler::part(SummedWindow kind, plan::NodeId of, std::size_t bars) {
  if (bars == 1) return {exact_.filled(of), exact_.filled(of), 1};
  const std::tuple key(kind, of, bars);
  if (const auto known = parts_.find(key); known != parts_.end()) return known->second;
  const std::size_t older_bars = std::bit_floor(bars - 1);
  const Part newer = part(kind, of, bars - older_bars), older = part(kind, of, older_bars).lagged(newer.bars);
  ExactArray* sums = exact_.new_array();
  ExactArray* more = kind == SummedWindow::sum ? sums : exact_.new_array();
  steps_.add({older.sums.array, older.more.array, newer.sums.array, newer.more.array, sums, more},
             [=](Tile& tile) {
               tile.kernels.join_parts(kind, older.in(tile), newer.in(tile), sums->result(tile),
                                       more->result(tile), tile.bars);
               sums->roll(tile);
               if (more != sums) more->roll(tile);
             });
  return parts_[key] = {{sums}, {more}, bars};
}

// Any window is covered by two that overlap and whose length is a power of two.
Exact WindowCompiler::extreme(Arithmetic pick, plan::NodeId of, std::size_t n) {
  if (n == 1) return exact_.filled(of);
  const std::tuple key(pick, of, n);
  if (const auto known = extremes_.find(key); known != extremes_.end()) return known->second;
  const std::size_t half = std::bit_ceil(n) / 2;
  const Exact newer = extreme(pick, of, half);
  return extremes_[key] = exact_.arithmetic(pick, newer, newer.lagged(n - half));
}

}  // namespace hullspeed::cpu
