#include "engine/cpu/conditions/logic_compiler.h"

#include "engine/cpu/conditions/comparison_compiler.h"
#include "engine/cpu/stepper/state_compiler.h"

namespace hullspeed::cpu {
namespace {

/// 64 bars of a condition.
struct Answers {
  Word holds;
  Word defined;
};

}  // namespace

/// `word_of(a, b, index)` gives one word of Answers. It sees every word once, in order.
template <class F>
Condition LogicCompiler::add_step(Condition a, Condition b, F word_of) {
  BitArray* out = steps_.make<BitArray>();
  steps_.add({a.array, b.array, out}, [=](Tile& tile) mutable {
    const Truths left = a ? a.in(tile) : Truths{}, right = b ? b.in(tile) : Truths{};
    Word *holds = out->answers(tile), *defined = out->defined(tile), complete = ~Word{0};
    F local = word_of;
    for (std::size_t word = 0, words = tile.words; word < words; ++word) {
      const Answers answers = local(left, right, word);
      holds[word] = answers.holds;
      complete &= defined[word] = answers.defined;
    }
    std::construct_at(&word_of, local);
    out->complete = complete == ~Word{0};
  });
  return {out};
}

Condition LogicCompiler::condition(NodeId id) {
  if (!compiled_[id]) compiled_[id] = compile(id);
  return compiled_[id];
}

Condition LogicCompiler::compile(NodeId id) {
  using Index = std::size_t;
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant || traits_[id].never_defined) {
    const bool defined = !traits_[id].never_defined;
    const Answers fixed{defined && node.constant.is_true() ? ~Word{0} : 0, defined ? ~Word{0} : 0};
    return add_step({}, {}, [fixed](const Truths&, const Truths&, Index) { return fixed; });
  }
  if (traits_[id].stepped) return states_->condition(id);
  if (node.op == Op::greater) return comparisons_.greater(node.a, node.b);
  if (node.op == Op::defined) {
    const Condition of =
        plan_.nodes[node.a].condition ? condition(node.a) : comparisons_.defined_with(node.a);
    return add_step(of, {},
                    [](const Truths& a, const Truths&, Index i) { return Answers{a.defined[i], ~Word{0}}; });
  }
  if (node.op == Op::holds) {
    return add_step(condition(node.a), {},
                    [](const Truths& a, const Truths&, Index i) { return Answers{a.yes(i), ~Word{0}}; });
  }
  // Whatever has no form on words is computed as the numbers 1 and 0.
  const bool on_words =
      plan::is_among(node.op, {Op::logical_not, Op::logical_and, Op::logical_or, Op::cross}) ||
      (node.op == Op::lag && node.n < 64);
  if (!on_words) return comparisons_.positive(id);

  const Condition left = condition(node.a);
  const Condition right = node.b == plan::no_node ? Condition{} : condition(node.b);
  if (node.op == Op::logical_not) return left.opposite();
  if (node.op == Op::logical_and || node.op == Op::logical_or) {
    BitArray* out = steps_.make<BitArray>();
    steps_.add({left.array, right.array, out}, [=, is_or = node.op == Op::logical_or](Tile& tile) {
      out->complete = tile.kernels.join_conditions(is_or, left.in(tile), right.in(tile), tile.words,
                                                   out->answers(tile), out->defined(tile));
    });
    return {out};
  }
  if (node.op == Op::lag) {
    return add_step(left, {},
                    [n = node.n, last = Answers{}](const Truths& a, const Truths&, Index i) mutable {
                      const Answers before = std::exchange(last, {a.raw(i), a.defined[i]});
                      return Answers{last.holds << n | before.holds >> (64 - n),
                                     last.defined << n | before.defined >> (64 - n)};
                    });
  }
  return add_step(left, right, [below = Latch()](const Truths& a, const Truths& b, Index i) mutable {
    const Word defined = a.defined[i] & b.defined[i], above = a.raw(i) & defined, was_below = below.on;
    const Word is_below = below.next(b.raw(i) & defined & ~above, above | ~defined);
    return Answers{above & (is_below << 1 | was_below), defined};
  });
}

}  // namespace hullspeed::cpu
