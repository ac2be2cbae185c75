#include "engine/cpu/exact/exact_compiler.h"

#include <stdexcept>

#include "engine/cpu/conditions/logic_compiler.h"
#include "engine/cpu/exact/filter_compiler.h"
#include "engine/cpu/exact/kernel_forms.h"
#include "engine/cpu/exact/latest_highest.h"
#include "engine/cpu/stepper/state_compiler.h"

namespace hullspeed::cpu {
namespace {

/// A step that computes one bar at a time.
template <class F>
void each_bar(const Tile& tile, Output out, F value_at) {
  for (std::size_t bar = 0; bar < tile.bars; ++bar) out.set(bar, value_at(bar));
}

void load_input(const Tile& tile, std::span<const double> data, Output out) {
  const std::size_t whole = tile.count / 64 * 64;
  tile.kernels.load(data.data() + tile.start, out, whole);
  for (std::size_t bar = whole; bar < tile.bars; ++bar) {
    out.set(bar, datum(data[tile.start + std::min<Bar>(bar, tile.count - 1)]));
  }
}

}  // namespace

ExactCompiler::ExactCompiler(const Pass& inputs, FilterCompiler* filters, LogicCompiler* logic,
                             StateCompiler* states, Monitor* monitor)
    : Pass(inputs),
      filters_(filters),
      logic_(logic),
      states_(states),
      monitor_(monitor),
      windows_(steps_, *this),
      compiled_(plan_.nodes.size()) {}

Exact ExactCompiler::series(NodeId id) {
  if (!compiled_[id].array && !compiled_[id].constant) compiled_[id] = compile(id);
  return compiled_[id];
}

Exact ExactCompiler::filled(NodeId id) {
  const Exact x = series(id);
  if (x.array) return x;
  return add_step({}, [x](Tile& tile, Output out) {
    each_bar(tile, out, [value = x.in(tile)[0]](std::size_t) { return value; });
  });
}

Exact ExactCompiler::arithmetic(Arithmetic op, Exact a, Exact b) {
  return add_step({a.array, b.array}, [=](Tile& tile, Output out) {
    tile.kernels.arithmetic(op, a.in(tile), b.in(tile), out, tile.bars);
  });
}

Exact ExactCompiler::by_vector_kernel(const plan::Node& node) {
  const Exact a = series(node.a);
  return arithmetic(arithmetic_of(node.op), a, node.b == plan::no_node ? a : series(node.b));
}

/// Each primitive gets a loop of its own, into which its formula is inlined.
template <plan::Op op>
Exact ExactCompiler::by_formula(const plan::Node& node) {
  const Exact a = series(node.a);
  const Exact b = node.b == plan::no_node ? a : series(node.b),
              c = node.c == plan::no_node ? a : series(node.c);
  return add_step({a.array, b.array, c.array}, [=](Tile& tile, Output out) {
    constexpr auto formula = plan::primitive(op).formula;
    const Operand x = a.in(tile), y = b.in(tile), z = c.in(tile);
    each_bar(tile, out, [&](std::size_t bar) { return formula(x[bar], y[bar], z[bar]); });
  });
}

Exact ExactCompiler::from_condition(NodeId id) {
  const Condition holds = logic_->condition(id);
  return add_step({holds.array}, [=](Tile& tile, Output out) {
    each_bar(tile, out, [truths = holds.in(tile)](std::size_t bar) { return truths[bar]; });
  });
}

Exact ExactCompiler::choice(const plan::Node& node) {
  const Condition which = logic_->condition(node.a);
  const Exact yes = series(node.b), no = series(node.c);
  return add_step({which.array, yes.array, no.array}, [=](Tile& tile, Output out) {
    const Truths truths = which.in(tile);
    const Operand set = (which.negated ? no : yes).in(tile), clear = (which.negated ? yes : no).in(tile);
    tile.kernels.choose(truths.answers, truths.defined, set, clear, out, tile.bars);
  });
}

/// In pieces, since a long window makes this a step that can outlast a user's patience.
Exact ExactCompiler::direct_window(const plan::Node& node) {
  const Exact oldest = filled(node.a).lagged(node.look_back());
  return add_step(
      {oldest.array}, [oldest, &node, weights = std::vector<double>()](Tile& tile, Output out) mutable {
        if (node.op == Op::alma && weights.empty()) weights = reference::bell_weights(node);
        const Operand all = oldest.in(tile);
        for (std::size_t bar = 0; bar < tile.bars; bar += 64) {
          const Operand in{all.value + bar, all.size + bar};
          const Output piece{out.value + bar, out.size + bar};
          if (node.op == Op::alma) {
            tile.kernels.weighted_sums(in, weights, piece, 64);
          } else {
            (node.op == Op::rank ? tile.kernels.ranks : tile.kernels.mean_deviations)(in, node.n, piece, 64);
          }
          if (tile.monitor) tile.monitor->check();
        }
      });
}

Exact ExactCompiler::bars_since_highest(const plan::Node& node) {
  const Exact x = filled(node.a), highest = window(Op::highest, node.a, node.n);
  x.look_back(node.look_back());
  return add_step({x.array, highest.array},
                  [=, state = LatestHighest(node.n)](Tile& tile, Output out) mutable {
                    state.run(tile, x.in(tile), highest.in(tile), out);
                    if (tile.monitor) tile.monitor->check();
                  });
}

/// Serves any window of one series.
Exact ExactCompiler::window_by_reference(const plan::Node& node) {
  const Exact x = filled(node.a);
  const std::size_t back = node.look_back();
  x.look_back(back);
  return add_step({x.array}, [this, x, back, &node](Tile& tile, Output out) {
    window_values_.resize(back + 2 * tile.bars);
    const std::span<Value> in = std::span(window_values_).first(back + tile.bars),
                           results = std::span(window_values_).last(tile.bars);
    const Operand earliest = Exact{x.array, x.lag + back}.in(tile);
    for (std::size_t i = 0; i < in.size(); ++i) in[i] = earliest[i];
    reference::NodeCalculator(node).run_in_pieces(tile.start, &in[back], nullptr, nullptr, results,
                                                  tile.monitor);
    each_bar(tile, out, [results](std::size_t bar) { return results[bar]; });
  });
}

Exact ExactCompiler::value_when(const plan::Node& node) {
  const Condition when = logic_->condition(node.a);
  const Exact x = series(node.b);
  return add_step({when.array, x.array}, [=, held = Value()](Tile& tile, Output out) mutable {
    tile.kernels.value_when(when.in(tile), x.in(tile), held, out, tile.bars);
    held = {out.value[tile.bars - 1], out.size[tile.bars - 1]};
  });
}

Exact ExactCompiler::sum_since(const plan::Node& node) {
  const Condition when = logic_->condition(node.a);
  const Exact x = series(node.b);
  return add_step({when.array, x.array}, [=, state = reference::SumSince()](Tile& tile, Output out) mutable {
    reference::SumSince local = state;  // A local copy stays in registers.
    each_bar(tile, out, [&local, truths = when.in(tile), in = x.in(tile)](std::size_t bar) {
      return local.next(truths[bar], in[bar]);
    });
    state = local;
  });
}

Exact ExactCompiler::sampled(const plan::Node& node) {
  const Op op = lang::Sampling::unpack(node.n).op;
  const plan::Node& gated = plan_.nodes[node.b];
  const bool skips_only_gaps = gated.op == Op::choose && plan_.nodes[gated.a].op == Op::defined &&
                               plan_.nodes[gated.a].a == node.a && plan_.nodes[gated.b].op == Op::constant &&
                               plan_.nodes[gated.c].op == Op::constant &&
                               !plan_.nodes[gated.c].constant.defined();
  if (skips_only_gaps && plan::is_among(op, {Op::sum, Op::wma, Op::stdev, Op::highest, Op::lowest})) {
    const double length = plan_.nodes[gated.b].constant.value;
    if (length >= 1 && length <= std::min<double>(lang::Sampling::unpack(node.n).longest,
                                                  static_cast<double>(plan_.frames.front().count)))
      return window_over_gaps(node, {.op = op, .a = node.a, .n = static_cast<std::int32_t>(length)});
  }
  const Exact x = series(node.a), length = series(node.b);
  reference::Sampler* sampler = steps_.make<reference::Sampler>(node);
  return add_step({x.array, length.array}, [=](Tile& tile, Output out) {
    each_bar(tile, out, [sampler, in = x.in(tile), n = length.in(tile)](std::size_t bar) {
      return sampler->next(in[bar], n[bar]);
    });
    if (tile.monitor) tile.monitor->check();
  });
}

// Wherever the last n bars have no gap, the plain window is the answer. The reference's code takes over at
// each gap, from the n values before it.
Exact ExactCompiler::window_over_gaps(const plan::Node& node, const plan::Node& plain) {
  const Exact x = filled(node.a), whole = window(plain.op, plain.a, plain.n);
  const Bar n = plain.n;
  x.look_back(n);
  auto* sampler = steps_.make<std::optional<reference::Sampler>>(std::in_place, node);
  return add_step({x.array, whole.array}, [=, &node, since_gap = Bar{0}](Tile& tile, Output out) mutable {
    const Operand in = x.in(tile), quick = whole.in(tile);
    const Value length = datum(static_cast<double>(n));
    if (since_gap >= n && !tile.kernels.extent(in.value, tile.bars, true).has_nan) {
      copy_bars(quick, tile.bars, out);
      return;
    }
    each_bar(tile, out, [&](std::size_t bar) {
      if (in[bar].defined()) return ++since_gap >= n ? quick[bar] : (*sampler)->next(in[bar], length);
      if (std::exchange(since_gap, 0) >= n) {
        sampler->emplace(node);
        for (Bar back = n; back > 0; --back)
          (*sampler)->next({(in.value + bar)[-back], (in.size + bar)[-back]}, length);
      }
      return (*sampler)->next({}, {});
    });
  });
}

Exact ExactCompiler::expanded(const plan::Node& node) {
  Timeframe& frame = timeframes_.try_emplace(node.n, plan_, node.n, steps_.kernels(), monitor_).first->second;
  return add_step({}, [&frame, &series = frame.require(node.a)](Tile& tile, Output out) {
    frame.expand(tile, series, out);
  });
}

Exact ExactCompiler::given(std::span<const Value> values) {
  return add_step({}, [values](Tile& tile, Output out) {
    const Value* from = &values[tile.start];
    for (Bar bar = 0; bar < tile.count; ++bar) out.set(bar, from[bar]);
    for (std::size_t bar = tile.count; bar < tile.bars; ++bar) out.set(bar, from[tile.count - 1]);
  });
}

Exact ExactCompiler::compile(NodeId id) {
  const plan::Node& node = plan_.nodes[id];
  if (traits_[id].never_defined) return {.constant = steps_.make<Broadcast>(Value{})};
  if (traits_[id].stepped) return node.condition ? from_condition(id) : states_->series(id);
  switch (node.op) {
    case Op::constant: return {.constant = steps_.make<Broadcast>(node.constant)};
    case Op::input:
      return add_step({},
                      [data = plan_.inputs[node.n]](Tile& tile, Output out) { load_input(tile, data, out); });
    case Op::negate:
    case Op::abs:
    case Op::sqrt:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::min:
    case Op::max: return by_vector_kernel(node);
    case Op::log: return by_formula<Op::log>(node);
    case Op::exp: return by_formula<Op::exp>(node);
    case Op::pow: return by_formula<Op::pow>(node);
    case Op::sin: return by_formula<Op::sin>(node);
    case Op::cos: return by_formula<Op::cos>(node);
    case Op::atan: return by_formula<Op::atan>(node);
    case Op::floor: return by_formula<Op::floor>(node);
    case Op::round: return by_formula<Op::round>(node);
    case Op::greater:
    case Op::logical_not:
    case Op::logical_and:
    case Op::logical_or:
    case Op::defined:
    case Op::holds:
    case Op::cross: return from_condition(id);
    case Op::choose: return choice(node);
    case Op::lag: return filled(node.a).lagged(node.n);
    case Op::sum:
    case Op::wma:
    case Op::stdev:
    case Op::highest:
    case Op::lowest: return window(node.op, node.a, node.n);
    case Op::alma:
    case Op::mean_deviation:
    case Op::rank: return direct_window(node);
    case Op::percentile: return window_by_reference(node);
    case Op::bars_since_highest: return bars_since_highest(node);
    case Op::smooth:
    case Op::smooth_over_gaps: return {filters_->values(id)};
    case Op::value_when: return value_when(node);
    case Op::sum_since: return sum_since(node);
    case Op::sampled: return sampled(node);
    case Op::expand: return expanded(node);
    case Op::given: return given(plan_.given[node.n]);
    case Op::rank_symbols:  // These three are given.
    case Op::sum_symbols:
    case Op::mean_symbols:
    case Op::earlier:
    case Op::position: break;  // The stepper computes these.
  }
  throw std::logic_error("The CPU engine has no case for this primitive.");
}

std::size_t ExactCompiler::longest_copied_history() const {
  std::size_t longest = 0;
  for (const ExactArray& array : arrays_) {
    if (array.history <= ExactArray::most_copied) longest = std::max(longest, array.history);
  }
  return longest;
}

std::size_t ExactCompiler::lay_out() {
  std::size_t bytes = 0;
  for (const ExactArray& array : arrays_) bytes += array.saved_bytes(steps_.tile());
  for (auto& [number, frame] : timeframes_) bytes += frame.lay_out(steps_.tile());
  return bytes;
}

}  // namespace hullspeed::cpu
