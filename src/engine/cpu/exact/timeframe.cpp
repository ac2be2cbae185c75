#include "engine/cpu/exact/timeframe.h"

#include "engine/cpu/series_compiler.h"

namespace hullspeed::cpu {
namespace {

std::vector<plan::NodeId> expanded_from(const plan::Plan& plan, std::int32_t frame) {
  std::vector<plan::NodeId> ids;
  for (const plan::Node& node : plan.nodes) {
    if (node.op == plan::Op::expand && node.frame == 0 && node.n == frame) ids.push_back(node.a);
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

Timeframe::Timeframe(const plan::Plan& whole, std::int32_t frame, const Kernels& kernels, Monitor* monitor)
    : visible_(whole.frames[frame].visible),
      operands_(expanded_from(whole, frame)),
      part_(whole, operands_, [](plan::NodeId) { return false; }),
      monitor_(monitor),
      steps_(kernels, std::max<std::size_t>(1, whole.frames[frame].count)) {
  plan::Plan& own = part_.plan;
  own.inputs = whole.inputs;
  own.given = whole.given;
  own.frames = whole.frames;
  own.frames.front() = {whole.frames[frame].count};
  for (plan::Node& node : own.nodes) {
    if (node.frame == frame) node.frame = 0;
  }
  compiler_ = std::make_unique<SeriesCompiler>(own, steps_, monitor);
  steps_.add({}, [this, next = visible_.begin()](Tile& tile) mutable {
    shown_.clear();
    for (; next != visible_.end() && *next < tile.start + tile.count; ++next) {
      if (*next >= 0 && (shown_.empty() || shown_.back() != *next - tile.start))
        shown_.push_back(*next - tile.start);
    }
  });
}

Timeframe::~Timeframe() = default;

const reference::RecentValues& Timeframe::require(plan::NodeId operand) {
  const Exact series =
      compiler_->exact.series(part_.roots[std::ranges::lower_bound(operands_, operand) - operands_.begin()]);
  reference::RecentValues& recent = series_[operand];
  steps_.add({series.array}, [this, series, &recent](const Tile& tile) {
    recent.forget_before(std::min(first_needed_, recent.first_bar + recent.values.size()));
    const Operand values = series.in(tile);
    for (const Bar bar : shown_) recent.values.push_back(values[bar]);
  });
  return recent;
}

std::size_t Timeframe::lay_out(const Tile& reader) {
  const std::size_t bytes = compiler_->lay_out();
  const std::size_t kept = std::min(2 * (reader.bars + steps_.tile().bars), part_.plan.frames.front().count);
  return bytes + series_.size() * kept * sizeof(Value);
}

void Timeframe::move_to(const Tile& tile) {
  places_.resize(tile.bars);
  for (Bar bar = 0; bar < tile.count; ++bar) {
    const Bar now = tile.start + bar;
    last_place_ += visible_[now] != (now == 0 ? -1 : visible_[now - 1]);
    places_[bar] = last_place_;
  }
  std::fill(places_.begin() + tile.count, places_.end(), last_place_);
  first_needed_ = std::max(0, places_.front());
  steps_.run_until(visible_[tile.start + tile.count - 1] + 1, monitor_);
}

void Timeframe::expand(const Tile& tile, const reference::RecentValues& series, Output out) {
  if (std::exchange(reader_start_, tile.start) != tile.start) move_to(tile);
  std::size_t bar = 0;
  for (; bar < tile.bars && places_[bar] < 0; ++bar) out.set(bar, {});
  for (; bar < tile.bars; ++bar) out.set(bar, *series.at(places_[bar]));
}

}  // namespace hullspeed::cpu
