#include "engine/cpu/exact/filter_compiler.h"

#include "engine/reference/primitives.h"

namespace hullspeed::cpu {

/// One recursive filter. Its output is an ExactArray of its values, or a BitArray of where its input is above
/// and below them.
template <class Out>
struct Filter {
  Exact in;
  Out* out;
  std::int32_t n;
  double alpha;
  reference::Smoother state;
};

namespace {

void by_reference(const Tile& tile, Filter<ExactArray>& filter, std::size_t begin, std::size_t end) {
  const Operand in = filter.in.in(tile);
  const Output out = filter.out->result(tile);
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

  std::array<RunningFilter, 2 * max_lanes> room;
  const std::span group = std::span(room).first(
      keeps_values ? std::bit_ceil(std::max<std::size_t>(2, filters.size())) : 2 * tile.kernels.lanes);
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Filter<Out>& filter = filters[std::min(i, filters.size() - 1)];
    group[i] = {filter.in.in(tile), filter.alpha, filter.state.y};
    if constexpr (keeps_values) {
      group[i].out = filter.out->result(tile);
    } else {
      group[i].above = filter.out->answers(tile, 0);
      group[i].below = filter.out->answers(tile, 1);
    }
  }
  if constexpr (keeps_values) {
    tile.kernels.smooth(group, begin, tile.bars);
  } else {
    tile.kernels.compare_with_smoothed(group, begin, tile.bars);
  }
  for (std::size_t i = 0; i < filters.size(); ++i) {
    if (checked(group[i].y.value, group[i].y.size).defined()) {
      filters[i].state.y = group[i].y;
    } else {
      by_reference(tile, filters[i], begin, tile.bars);
    }
  }
}

}  // namespace

FilterCompiler::FilterCompiler(const Pass& inputs, ExactCompiler& exact)
    : Pass(inputs), exact_(exact), values_(plan_.nodes.size()), comparisons_(plan_.nodes.size()) {
  for (NodeId id = 0; id < static_cast<NodeId>(plan_.nodes.size()); ++id) {
    const plan::Node& node = plan_.nodes[id];
    if (plan::is_filter(node.op) && node.frame == 0 && !node.reads_position() && !traits_[id].never_defined &&
        !traits_[id].stepped) {
      waiting_[{traits_[id].level, traits_[id].only_compared_with_input()}].push_back(id);
    }
  }
}

// Filters of one level do not depend on each other, and the next in the plan are the next to be needed.
std::vector<plan::NodeId> FilterCompiler::group_with(NodeId first) {
  std::vector<NodeId> ids{first};
  std::deque<NodeId>& waiting = waiting_[{traits_[first].level, traits_[first].only_compared_with_input()}];
  const std::size_t most =
      traits_[first].only_compared_with_input() ? 2 * steps_.kernels().lanes : smoothers_at_once;
  for (; !waiting.empty() && ids.size() < most; waiting.pop_front()) {
    const NodeId id = waiting.front();
    if (id != first && !values_[id] && !comparisons_[id]) ids.push_back(id);
  }
  return ids;
}

template <class Out>
Out* FilterCompiler::output(NodeId filter, std::vector<Out*>& outputs) {
  constexpr bool keeps_values = std::is_same_v<Out, ExactArray>;
  if (outputs[filter]) return outputs[filter];
  std::vector<Filter<Out>> group;
  for (const NodeId id : group_with(filter)) {
    const plan::Node& node = plan_.nodes[id];
    const Exact in = exact_.filled(node.a);
    if constexpr (keeps_values) {
      outputs[id] = exact_.new_array();
    } else {
      outputs[id] = steps_.make<BitArray>();
      steps_.shortcuts().add(Shortcut::filter_not_stored);
    }
    group.push_back(
        {in, outputs[id], node.n, node.constant.value, {.skips_gaps = node.op == Op::smooth_over_gaps}});
  }
  for (const Filter<Out>& member : group) {
    steps_.use(member.in.array);
    steps_.use(member.out);
  }
  steps_.add({}, [group = std::move(group)](Tile& tile) mutable {
    if constexpr (keeps_values) {
      run_filters(tile, group);
      for (const Filter<Out>& member : group) member.out->roll(tile);
    } else {
      for (const Filter<Out>& member : group) member.out->complete = true;
      run_filters(tile, group);
    }
  });
  return outputs[filter];
}

ExactArray* FilterCompiler::values(NodeId filter) { return output(filter, values_); }
BitArray* FilterCompiler::against_input(NodeId filter) { return output(filter, comparisons_); }

}  // namespace hullspeed::cpu
