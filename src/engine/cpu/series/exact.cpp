// Series that equal the reference's bit for bit.
#include <bit>

#include "engine/cpu/series/compiler.h"
#include "engine/reference/primitives.h"

namespace hullspeed::cpu {
namespace {

/// A step that computes one bar at a time.
template <class F>
void each_bar(const Tile& tile, Result out, F value_at) {
  for (std::size_t bar = 0; bar < tile.bars; ++bar) out.set(bar, value_at(bar));
}

void load_input(const Tile& tile, std::span<const double> data, Result out) {
  const std::size_t whole = tile.count / 64 * 64;
  tile.kernels.load(data.data() + tile.start, out, whole);
  for (std::size_t bar = whole; bar < tile.bars; ++bar) {
    out.set(bar, datum(data[tile.start + std::min<Bar>(bar, tile.count - 1)]));
  }
}

/// In pieces, since a long window makes this the one step that can outlast a user's patience.
void sum_windows(const Tile& tile, plan::Op op, Operand in, std::size_t n, Result out) {
  for (std::size_t bar = 0; bar < tile.bars; bar += 64) {
    tile.kernels.window(op, {in.value + bar, in.size + bar}, n, {out.value + bar, out.size + bar}, 64);
    if (tile.monitor) tile.monitor->check();
  }
}

}  // namespace

template <class F>
Exact SeriesCompiler::add_exact(std::initializer_list<Buffer*> inputs, F compute) {
  ExactArray* array = &exact_arrays_.emplace_back();
  program_.use(array);
  program_.add(inputs, [array, compute](Tile& tile) mutable {
    compute(tile, array->result(tile));
    array->roll(tile);
  });
  return {array};
}

Exact SeriesCompiler::exact(NodeId id) {
  if (!forms_[id].exact.array && !forms_[id].exact.constant) forms_[id].exact = compile_exact(id);
  return forms_[id].exact;
}

Exact SeriesCompiler::filled(NodeId id) {
  const Exact x = exact(id);
  if (x.array) return x;
  return add_exact({}, [x](Tile& tile, Result out) {
    each_bar(tile, out, [value = x.in(tile)[0]](std::size_t) { return value; });
  });
}

Exact SeriesCompiler::arithmetic(Op op, Exact a, Exact b) {
  return add_exact({a.array, b.array}, [=](Tile& tile, Result out) {
    tile.kernels.arithmetic(op, a.in(tile), b.in(tile), out, tile.bars);
  });
}

// Any window is covered by two that overlap and whose length is a power of two. All lengths share those.
Exact SeriesCompiler::extreme(Op op, NodeId of, std::size_t n) {
  const std::tuple key(op, of, n);
  if (!extremes_.contains(key)) {
    const std::size_t half = std::bit_ceil(n) / 2;
    const Exact part = n == 1 ? filled(of) : extreme(op, of, half);
    extremes_[key] = n == 1 ? part : arithmetic(op, part, part.lagged(n - half));
  }
  return extremes_[key];
}

Exact SeriesCompiler::compile_exact(NodeId id) {
  const plan::Node& node = plan_.nodes[id];
  const Op op = node.op;
  const auto n = static_cast<std::size_t>(node.n);
  if (traits_[id].never) return {.constant = program_.make<Broadcast>(Value{})};
  if (op == Op::constant) return {.constant = program_.make<Broadcast>(node.constant)};
  if (op == Op::lag) return filled(node.a).lagged(n);
  if (node.condition) {
    const Condition holds = condition(id);
    return add_exact({holds.array}, [=](Tile& tile, Result out) {
      each_bar(tile, out, [truths = holds.in(tile)](std::size_t bar) { return truths[bar]; });
    });
  }

  const auto with_memory = [&](auto state) {
    const Condition when = condition(node.a);
    const Exact x = exact(node.b);
    return add_exact({when.array, x.array}, [=](Tile& tile, Result out) mutable {
      auto local = state;
      each_bar(tile, out, [&local, truths = when.in(tile), in = x.in(tile)](std::size_t bar) {
        return local.next(truths[bar], in[bar]);
      });
      state = local;
    });
  };

  switch (op) {
    case Op::input:
      return add_exact({}, [data = plan_.inputs[n]](Tile& tile, Result out) { load_input(tile, data, out); });
    case Op::sqrt:
    case Op::log:
    case Op::exp:
    case Op::floor:
    case Op::round: {
      const Exact x = exact(node.a);
      return add_exact({x.array}, [=](Tile& tile, Result out) {
        each_bar(tile, out, [op, in = x.in(tile)](std::size_t bar) { return plan::apply(op, in[bar]); });
      });
    }
    case Op::choose: {
      const Condition which = condition(node.a);
      const Exact yes = exact(node.b), no = exact(node.c);
      return add_exact({which.array, yes.array, no.array}, [=](Tile& tile, Result out) {
        const Truths truths = which.in(tile);
        const Operand set = (which.negated ? no : yes).in(tile), clear = (which.negated ? yes : no).in(tile);
        tile.kernels.choose(truths.answers, truths.defined, set, clear, out, tile.bars);
      });
    }
    case Op::sum:
    case Op::wma:
    case Op::stdev: {
      const Exact x = filled(node.a);
      x.look_back(n - 1);
      return add_exact({x.array}, [=](Tile& tile, Result out) { sum_windows(tile, op, x.in(tile), n, out); });
    }
    case Op::highest: return extreme(Op::max, node.a, n);
    case Op::lowest: return extreme(Op::min, node.a, n);
    case Op::smooth: add_smoothers(id); return forms_[id].exact;
    case Op::value_when: return with_memory(reference::Holder());
    case Op::sum_since: return with_memory(reference::Accumulator());
    case Op::expand:
      return add_exact({}, [this, &node](Tile& tile, Result out) {
        const reference::Series& series = frames_.series(node.a, node.n);
        each_bar(tile, out, [&, visible = plan_.frames[node.n].visible](std::size_t bar) {
          const std::int32_t index = visible[tile.start + std::min<Bar>(bar, tile.count - 1)];
          return index < 0 ? Value{} : series[index];
        });
      });
    default: {
      const Exact a = exact(node.a);
      return arithmetic(op, a, node.b == plan::no_node ? a : exact(node.b));
    }
  }
}

}  // namespace hullspeed::cpu
