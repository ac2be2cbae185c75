#include "engine/cpu/step_list.h"

#include <algorithm>
#include <array>
#include <new>

namespace hullspeed::cpu {
namespace {

/// Long enough to spread each step's fixed cost, short enough that shared series stay in the L2 cache.
/// It is halved for a list with many exact series, which are the largest, and again for one with accounts.
constexpr std::size_t longest_tile = 4096;

}  // namespace

StepList::~StepList() {
  for (const Destructor& destructor : destructors_) destructor.destroy(destructor.object);
}

void StepList::use(Buffer* buffer) {
  if (!buffer) return;
  const auto step = static_cast<std::int32_t>(steps_.size());
  if (buffer->last_step < 0) placements_.push_back({buffer, buffer->kind, step});
  buffer->last_step = step;
}

std::size_t StepList::bytes_of(Buffer::Kind kind) const {
  const std::size_t plane_bytes = (tile_.words + 8) * sizeof(Word);
  switch (kind) {
    case Buffer::exact: return 2 * (tile_.history + tile_.bars) * sizeof(double);
    case Buffer::striped: return (tile_.pad + tile_.stripe) * tile_.kernels.lanes * sizeof(double);
    case Buffer::quantized: return tile_.bars * sizeof(std::int16_t);
    case Buffer::bits: return bit_planes * plane_bytes;
    case Buffer::orders: return order_planes * plane_bytes + 2 * (tile_.bars + 1) * sizeof(std::uint32_t);
    case Buffer::changes: return (tile_.bars + 64) * sizeof(std::uint32_t);
    case Buffer::exits: return (tile_.bars + 1) * exit_bytes;
    case Buffer::extremes: return extreme_levels * extremes_stride(tile_) * sizeof(double);
    case Buffer::trade_rows: return (tile_.bars + 4) * sizeof(TradeRow);
    case Buffer::kinds: break;
  }
  return 0;
}

std::size_t StepList::lay_out(std::size_t history, std::size_t pad) {
  const auto count_of = [&](Buffer::Kind kind) -> std::size_t {
    return std::ranges::count(placements_, kind, &Placement::kind);
  };
  const std::size_t usual_tile =
      longest_tile >> ((8 * count_of(Buffer::exact) > placements_.size()) + (count_of(Buffer::extremes) > 0));
  // A stripe is at least as long as its look-back, so a longer window does not cost more for each bar.
  const std::size_t lanes = tile_.kernels.lanes;
  const std::size_t wanted = round_up(std::max(usual_tile / lanes, pad), 64);
  const std::size_t tiles = divide_up(bars_, wanted * lanes);
  tile_.stripe = round_up(divide_up(bars_, tiles * lanes), 64);
  tile_.bars = tile_.stripe * lanes;
  tile_.words = tile_.bars / 64;
  tile_.history = round_up(history, max_lanes);
  tile_.pad = pad;

  // The buffer freed last is reused first, since it is the likeliest to be in cache.
  // Each step has a list of the placements that it is the last to use.
  std::vector<const Placement*> last_used_by(steps_.size() + 1);
  std::array<std::vector<std::size_t>, Buffer::kinds> free;
  std::size_t touched = bytes_ = 0;
  std::int32_t step = 0;
  for (Placement& placement : placements_) {
    for (; step < placement.first_step; ++step) {
      for (const Placement* ended = last_used_by[step]; ended; ended = ended->ends_with) {
        free[ended->kind].push_back(ended->offset);
      }
    }
    std::vector<std::size_t>& offsets = free[placement.kind];
    if (offsets.empty()) {
      offsets.push_back(bytes_);
      // An odd number of lines keeps equal places in different buffers out of one cache set.
      const std::size_t bytes = (divide_up(bytes_of(placement.kind), cache_line) | 1) * cache_line;
      bytes_ += bytes;
      // Exits and trades have room for one on every bar, and fill from the front.
      touched += placement.kind == Buffer::exits || placement.kind == Buffer::trade_rows ? bytes / 4 : bytes;
    }
    placement.offset = offsets.back();
    offsets.pop_back();
    placement.ends_with = std::exchange(last_used_by[placement.buffer->last_step], &placement);
  }
  return touched;
}

void StepList::allocate() {
  // calloc leaves untouched pages unmapped, and most of an `exits` buffer is never touched.
  std::size_t room = bytes_ + cache_line;
  memory_.reset(std::calloc(room, 1));
  if (!memory_) throw std::bad_alloc();
  void* aligned = memory_.get();
  std::align(cache_line, bytes_, aligned, room);
  for (const Placement& placement : placements_) {
    placement.buffer->memory = static_cast<std::byte*>(aligned) + placement.offset;
  }
  ones_.assign(tile_.words, ~Word{0});
  tile_.ones = ones_.data();
}

const Tile& StepList::run_until(std::size_t end, Monitor* monitor, std::size_t work_per_bar) {
  if (!memory_) allocate();
  tile_.monitor = monitor;
  while (next_start_ < end) {
    const std::size_t start = std::exchange(next_start_, next_start_ + tile_.bars);
    tile_.start = static_cast<Bar>(start);
    tile_.has_gaps = false;
    tile_.count = static_cast<Bar>(std::min(tile_.bars, bars_ - start));
    for (const Step& step : steps_) {
      for (const std::size_t ahead : {1024, 1088, 1152})
        __builtin_prefetch(static_cast<char*>(step.state) + ahead);
      step.run(step.state, tile_);
    }
    if (monitor) monitor->advance(work_per_bar * tile_.count);
  }
  return tile_;
}

}  // namespace hullspeed::cpu
