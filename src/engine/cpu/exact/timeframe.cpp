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
}

Timeframe::~Timeframe() = default;

const reference::RecentValues& Timeframe::require(plan::NodeId operand) {
  const Exact series =
      compiler_->exact.series(part_.roots[std::ranges::lower_bound(operands_, operand) - operands_.begin()]);
  reference::RecentValues& recent = series_[operand];
  steps_.add({series.array}, [this, series, &recent](Tile& tile) {
    recent.forget_before(std::min<std::size_t>(first_needed_, tile.start));
    recent.values.resize(recent.values.size() + tile.count);
    const Operand values = series.in(tile);
    const std::span added = std::span(recent.values).last(tile.count);
    for (std::size_t bar = 0; bar < added.size(); ++bar) added[bar] = values[bar];
  });
  return recent;
}

std::size_t Timeframe::lay_out() {
  const std::size_t bytes = compiler_->lay_out();
  const std::size_t kept = std::min(3 * steps_.tile().bars, part_.plan.frames.front().count);
  return bytes + series_.size() * kept * sizeof(Value);
}

void Timeframe::expand(const Tile& tile, const reference::RecentValues& series, Output out) {
  const std::span visible = visible_.subspan(tile.start, tile.count);
  first_needed_ = std::max(0, visible.front());
  steps_.run_until(visible.back() + 1, monitor_);
  std::size_t bar = 0;
  for (; bar < visible.size() && visible[bar] < 0; ++bar) out.set(bar, {});
  for (; bar < visible.size(); ++bar) out.set(bar, *series.at(visible[bar]));
  for (; bar < tile.bars; ++bar) out.set(bar, {out.value[bar - 1], out.size[bar - 1]});
}

}  // namespace hullspeed::cpu
