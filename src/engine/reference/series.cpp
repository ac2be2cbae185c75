#include "engine/reference/series.h"

namespace hullspeed::reference {
namespace {

using plan::Op;

/// A run can be cancelled after so many bars of one node, however long its window.
constexpr std::size_t block_bars = 256;

/// Drops values only once they outnumber those that stay, so each is moved at most once on average.
void forget_before(std::size_t bar, RecentValues& recent) {
  const std::size_t stale = bar - recent.first_bar;
  if (2 * stale < recent.values.size()) return;
  recent.values.erase(recent.values.begin(), recent.values.begin() + static_cast<std::ptrdiff_t>(stale));
  recent.first_bar = bar;
}

}  // namespace

Timeframes::Timeframes(const plan::Plan& plan, Monitor* monitor) : plan_(plan), monitor_(monitor) {}
Timeframes::~Timeframes() = default;

void Timeframes::require(const plan::Node& expand) {
  std::unique_ptr<Evaluator>& evaluator = evaluators_[expand.n];
  if (!evaluator) evaluator = std::make_unique<Evaluator>(plan_, monitor_);
  evaluator->require(expand.a, 1);  // The next base bars may still see the last one computed.
}

Timeframes::Expanded Timeframes::advance(const plan::Node& expand, std::size_t end) {
  const std::span<const std::int32_t> visible = plan_.frames[expand.n].visible;
  Evaluator& evaluator = *evaluators_.at(expand.n);
  evaluator.advance(visible[end - 1] + 1);
  return {evaluator.recent(expand.a), visible};
}

void Evaluator::require(plan::NodeId id, std::size_t look_back) {
  if (!places_.contains(id)) {
    const plan::Node& node = plan_.nodes[id];
    if (node.op == Op::expand) timeframes_.require(node);
    for (const plan::NodeId operand : {node.a, node.b, node.c}) {
      if (operand != plan::no_node && node.op != Op::expand) require(operand, node.look_back());
    }
    places_[id] = series_.size();
    series_.push_back({node, NodeCalculator(node)});
  }
  std::size_t& kept = series_[places_[id]].look_back;
  kept = std::max(kept, look_back);
}

void Evaluator::advance(std::size_t end) {
  if (end <= computed_) return;
  for (Series& series : series_)
    forget_before(computed_ - std::min(computed_, series.look_back), series.recent);
  for (std::size_t begin = computed_; begin < end; begin += block_bars) {
    for (Series& series : series_) {
      if (monitor_) monitor_->check();
      compute(series, {begin, std::min(begin + block_bars, end)});
    }
  }
  computed_ = end;
}

void Evaluator::compute(Series& series, Range bars) {
  const plan::Node& node = series.node;
  series.recent.values.resize(bars.end - series.recent.first_bar);
  const std::span<Value> out = std::span(series.recent.values).last(bars.end - bars.begin);
  if (node.op == Op::constant) {
    std::ranges::fill(out, node.constant);
  } else if (node.op == Op::input) {
    std::ranges::transform(plan_.inputs[node.n].subspan(bars.begin, out.size()), out.begin(), datum);
  } else if (node.op == Op::expand) {
    const Timeframes::Expanded expanded = timeframes_.advance(node, bars.end);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = expanded[bars.begin + i];
  } else {
    const auto operand = [&](plan::NodeId id) {
      return id == plan::no_node ? nullptr : recent(id).at(bars.begin);
    };
    series.calculator.run(bars.begin, operand(node.a), operand(node.b), operand(node.c), out);
  }
}

void stream_series(const plan::Plan& plan, std::span<const plan::NodeId> ids, std::size_t end,
                   Monitor* monitor, const BlockReader& reader) {
  Evaluator evaluator(plan, monitor);
  for (const plan::NodeId id : ids) {
    if (id != plan::no_node) evaluator.require(id);
  }
  std::vector<std::span<const Value>> block(ids.size());
  for (std::size_t begin = 0; begin < end; begin += block_bars) {
    const Range bars{begin, std::min(begin + block_bars, end)};
    evaluator.advance(bars.end);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != plan::no_node) block[i] = {evaluator.recent(ids[i]).at(begin), bars.end - begin};
    }
    reader(bars, block);
  }
}

}  // namespace hullspeed::reference
