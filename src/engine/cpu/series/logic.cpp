// Conditions of conditions, 64 bars at a time.
#include "engine/cpu/series/compiler.h"
#include "engine/cpu/words.h"

namespace hullspeed::cpu {
namespace {

struct Answers {
  Word holds;
  Word defined;
};

}  // namespace

/// `word_of(a, b, index)` gives one word of Answers. It sees every word once, in order.
template <class F>
Condition SeriesCompiler::add_logic(Condition a, Condition b, F word_of) {
  BitArray* out = program_.make<BitArray>();
  program_.add({a.array, b.array, out}, [=](Tile& tile) mutable {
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

Condition SeriesCompiler::condition(NodeId id) {
  if (!forms_[id].condition) forms_[id].condition = compile_condition(id);
  return forms_[id].condition;
}

Condition SeriesCompiler::compile_condition(NodeId id) {
  using Index = std::size_t;
  const plan::Node& node = plan_.nodes[id];
  if (node.op == Op::constant || traits_[id].never) {
    const bool defined = !traits_[id].never;
    const Answers fixed{defined && node.constant.is_true() ? ~Word{0} : 0, defined ? ~Word{0} : 0};
    return add_logic({}, {}, [fixed](const Truths&, const Truths&, Index) { return fixed; });
  }
  if (node.op == Op::greater) return greater(node.a, node.b);
  if (node.op == Op::defined) {
    // Comparing a number with itself shows where it is defined.
    const Condition of = plan_.nodes[node.a].condition
                             ? condition(node.a)
                             : Condition{add_exact_comparison(exact(node.a), exact(node.a))};
    return add_logic(of, {},
                     [](const Truths& a, const Truths&, Index i) { return Answers{a.defined[i], ~Word{0}}; });
  }
  if (node.op == Op::lag && node.n >= 64) return positive(id);

  const Condition left = condition(node.a);
  const Condition right = node.b == plan::no_node ? Condition{} : condition(node.b);
  switch (node.op) {
    case Op::logical_not: return left.opposite();
    case Op::logical_and:
      return add_logic(left, right, [](const Truths& a, const Truths& b, Index i) {
        return Answers{a.raw(i) & b.raw(i), a.defined[i] & b.defined[i]};
      });
    case Op::logical_or:
      return add_logic(left, right, [](const Truths& a, const Truths& b, Index i) {
        return Answers{a.raw(i) | b.raw(i), a.defined[i] & b.defined[i]};
      });
    case Op::lag:
      return add_logic(left, {},
                       [n = node.n, last = Answers{}](const Truths& a, const Truths&, Index i) mutable {
                         const Answers before = std::exchange(last, {a.raw(i), a.defined[i]});
                         return Answers{last.holds << n | before.holds >> (64 - n),
                                        last.defined << n | before.defined >> (64 - n)};
                       });
    default:
      return add_logic(left, right, [below = Latch()](const Truths& a, const Truths& b, Index i) mutable {
        const Word defined = a.defined[i] & b.defined[i], above = a.raw(i) & defined, was_below = below.on;
        const Word is_below = below.next(b.raw(i) & defined & ~above, above | ~defined);
        return Answers{above & (is_below << 1 | was_below), defined};
      });
  }
}

}  // namespace hullspeed::cpu
