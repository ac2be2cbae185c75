// Recursive filters, several at a time.
#include "engine/cpu/series/compiler.h"
#include "engine/reference/primitives.h"

namespace hullspeed::cpu {
namespace {

/// Its output is an ExactArray of its values, or a BitArray of where its input is above and below them.
template <class Out>
struct Filter {
  Exact in;
  Out* out;
  std::int32_t n;
  double alpha;
  reference::Smoother state;
};

void by_reference(const Tile& tile, Filter<ExactArray>& filter, std::size_t begin, std::size_t end) {
  const Operand in = filter.in.in(tile);
  const Result out = filter.out->result(tile);
  reference::Smoother state = filter.state;
  for (std::size_t bar = begin; bar < end; ++bar) out.set(bar, state.next(in[bar], filter.n, filter.alpha));
  filter.state = state;
}

void by_reference(const Tile& tile, Filter<BitArray>& filter, std::size_t begin, std::size_t end) {
  const Operand in = filter.in.in(tile);
  reference::Smoother state = filter.state;
  for (std::size_t word = begin / 64; word < end / 64; ++word) {
    Word above = 0, below = 0, defined = 0;
    for (std::size_t bit = 0; bit < 64; ++bit) {
      const Value x = in[64 * word + bit], y = state.next(x, filter.n, filter.alpha);
      above |= Word{exceeds(x, y)} << bit;
      below |= Word{exceeds(y, x)} << bit;
      defined |= Word{y.defined()} << bit;
    }
    filter.out->answers(tile, 0)[word] = above;
    filter.out->answers(tile, 1)[word] = below;
    if (~defined != 0) filter.out->defined_in_part(tile)[word] = defined;
  }
  filter.state = state;
}

/// In the first tile, the kernel takes over once every filter has started. A filter that starts later, or
/// meets a gap, is done again by the reference's code.
template <class Out>
void run_filters(const Tile& tile, std::vector<Filter<Out>>& filters) {
  constexpr bool keeps_values = std::is_same_v<Out, ExactArray>;
  const auto started = [](const Filter<Out>& filter) { return filter.state.y.defined(); };
  std::size_t begin = 0;
  for (; tile.start == 0 && begin < tile.bars && !std::ranges::all_of(filters, started); begin += 64) {
    for (Filter<Out>& filter : filters) by_reference(tile, filter, begin, begin + 64);
  }
  if (begin == tile.bars) return;

  std::array<Smoothing, smoothers_at_once> group;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Filter<Out>& filter = filters[i % filters.size()];
    group[i] = {filter.in.in(tile), filter.alpha, filter.state.y};
    if constexpr (keeps_values) {
      group[i].out = filter.out->result(tile);
    } else {
      group[i].above = filter.out->answers(tile, 0);
      group[i].below = filter.out->answers(tile, 1);
    }
  }
  (keeps_values ? tile.kernels.smooth : tile.kernels.compare_with_smoothed)(group, begin, tile.bars);
  for (std::size_t i = 0; i < filters.size(); ++i) {
    if (checked(group[i].y.value, group[i].y.size).defined()) {
      filters[i].state.y = group[i].y;
    } else {
      by_reference(tile, filters[i], begin, tile.bars);
    }
  }
}

}  // namespace

// Filters of one level do not depend on each other, and the next in the plan are the next to be needed.
std::vector<plan::NodeId> SeriesCompiler::next_smoothers(NodeId first) {
  std::vector<NodeId> ids{first};
  std::deque<NodeId>& waiting = waiting_smoothers_[{traits_[first].level, traits_[first].only_meets_input()}];
  for (; !waiting.empty() && ids.size() < smoothers_at_once; waiting.pop_front()) {
    const Forms& made = forms_[waiting.front()];
    if (waiting.front() != first && !made.exact.array && !made.against_input) ids.push_back(waiting.front());
  }
  return ids;
}

void SeriesCompiler::add_smoothers(NodeId first) {
  std::vector<Filter<ExactArray>> filters;
  for (const NodeId id : next_smoothers(first)) {
    const plan::Node& node = plan_.nodes[id];
    filters.push_back({filled(node.a), &exact_arrays_.emplace_back(), node.n, node.constant.value});
    forms_[id].exact = {filters.back().out};
  }
  for (const auto& filter : filters) {
    program_.use(filter.in.array);
    program_.use(filter.out);
  }
  program_.add({}, [filters = std::move(filters)](Tile& tile) mutable {
    run_filters(tile, filters);
    for (const auto& filter : filters) filter.out->roll(tile);
  });
}

BitArray* SeriesCompiler::against_input(NodeId smoother) {
  if (forms_[smoother].against_input) return forms_[smoother].against_input;
  std::vector<Filter<BitArray>> filters;
  for (const NodeId id : next_smoothers(smoother)) {
    const plan::Node& node = plan_.nodes[id];
    filters.push_back({filled(node.a), program_.make<BitArray>(), node.n, node.constant.value});
    forms_[id].against_input = filters.back().out;
  }
  for (const auto& filter : filters) {
    program_.use(filter.in.array);
    program_.use(filter.out);
  }
  program_.add({}, [filters = std::move(filters)](Tile& tile) mutable {
    for (const auto& filter : filters) filter.out->complete = true;
    run_filters(tile, filters);
  });
  return forms_[smoother].against_input;
}

}  // namespace hullspeed::cpu
