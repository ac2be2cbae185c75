// Recursive filters, several at a time.
#include "engine/cpu/series/compiler.h"
#include "engine/reference/primitives.h"

namespace hullspeed::cpu {
namespace {

struct Filter {
  Exact in;
  ExactArray* out;
  std::int32_t n;
  double alpha;
  reference::Smoother state;
};

/// The kernel does the usual tile. One that holds a filter's start or a gap is done again by the reference's
/// code.
void run_filters(const Tile& tile, std::vector<Filter>& filters) {
  std::array<Smoothing, smoothers_at_once> group;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Filter& filter = filters[i % filters.size()];
    group[i] = {filter.in.in(tile), filter.out->result(tile), filter.alpha, filter.state.y};
  }
  if (tile.start > 0) tile.kernels.smooth(group, tile.bars);
  for (std::size_t i = 0; i < filters.size(); ++i) {
    Filter& filter = filters[i];
    if (checked(group[i].y.value, group[i].y.size).defined()) {
      filter.state.y = group[i].y;
    } else {
      reference::Smoother state = filter.state;
      for (std::size_t bar = 0; bar < tile.bars; ++bar) {
        group[i].out.set(bar, state.next(group[i].in[bar], filter.n, filter.alpha));
      }
      filter.state = state;
    }
    filter.out->roll(tile);
  }
}

}  // namespace

// Filters of one level do not depend on each other, and the next in the plan are the next to be needed.
void SeriesCompiler::add_smoothers(NodeId first) {
  std::vector<NodeId> ids{first};
  std::deque<NodeId>& waiting = waiting_smoothers_[traits_[first].level];
  for (; !waiting.empty() && ids.size() < smoothers_at_once; waiting.pop_front()) {
    if (waiting.front() != first && !forms_[waiting.front()].exact.array) ids.push_back(waiting.front());
  }
  std::vector<Filter> filters;
  for (const NodeId id : ids) {
    const plan::Node& node = plan_.nodes[id];
    filters.push_back({filled(node.a), &exact_arrays_.emplace_back(), node.n, node.constant.value});
    forms_[id].exact = {filters.back().out};
  }
  for (const Filter& filter : filters) {
    program_.use(filter.in.array);
    program_.use(filter.out);
  }
  program_.add({}, [filters = std::move(filters)](Tile& tile) mutable { run_filters(tile, filters); });
}

}  // namespace hullspeed::cpu
