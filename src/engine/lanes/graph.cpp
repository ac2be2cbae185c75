#include "engine/lanes/graph.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace hullspeed::lanes {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

int operands_of(Code code) { return code < Code::add ? 1 : code < Code::select ? 2 : 3; }

Lanes make(Code code, Lanes a, Lanes b = {}, Lanes c = {}) {
  for (const Lanes operand : {a, b, c}) {
    if (!operand.is_literal()) return operand.graph()->operation(code, a, b, c);
  }
  return evaluate(code, Pair{a.literal()}, Pair{b.literal()}, Pair{c.literal()})[0];
}

/// If `x` was made as `~mask`, that mask.
std::optional<Lanes> inverse_of(Lanes x) {
  if (x.is_literal()) return std::nullopt;
  Graph& graph = *x.graph();
  const Instruction& made = graph[x.id()];
  if (made.code != Code::bit_xor || !graph.lanes_of(made.b).is(everywhere())) return std::nullopt;
  return graph.lanes_of(made.a);
}

}  // namespace

Changes Lanes::changes() const { return is_literal() ? Changes::between_tiles : (*graph_)[id_].changes; }

Lanes Graph::add(const Instruction& instruction, Changes changes) {
  const auto [entry, fresh] = known_.try_emplace(instruction, static_cast<std::int32_t>(vertices_.size()));
  if (!fresh) return {*this, entry->second};
  const Code code = instruction.code;
  Vertex vertex{instruction, changes,
                code != Code::load && code != Code::read_for_vector && code != Code::read_for_lane};
  for (const std::int32_t operand : instruction.operands()) {
    if (operand < 0) continue;
    vertex.changes = std::max(vertex.changes, vertices_[operand].changes);
    vertex.is_uniform &= vertices_[operand].is_uniform;
  }
  vertices_.push_back(vertex);
  return {*this, entry->second};
}

Lanes Graph::not_negative(Lanes x) {
  if (!x.is_literal()) vertices_[x.id()].is_not_negative = true;
  return x;
}

Lanes Graph::operation(Code code, Lanes a, Lanes b, Lanes c) {
  const int operands = operands_of(code);
  Instruction made{code, id_of(a), operands > 1 ? id_of(b) : -1, operands > 2 ? id_of(c) : -1};
  if (commutes(code) && made.a > made.b) std::swap(made.a, made.b);
  return add(made, Changes::between_tiles);
}

Lanes operator+(Lanes a, Lanes b) { return a.is(0) ? b : b.is(0) ? a : make(Code::add, a, b); }
Lanes operator-(Lanes a, Lanes b) { return b.is(0) ? a : make(Code::subtract, a, b); }
Lanes operator*(Lanes a, Lanes b) { return a.is(1) ? b : b.is(1) ? a : make(Code::multiply, a, b); }
Lanes operator/(Lanes a, Lanes b) { return b.is(1) ? a : make(Code::divide, a, b); }
Lanes operator-(Lanes a) { return make(Code::bit_xor, a, from_bits(sign_bit)); }
Lanes square_root(Lanes a) { return make(Code::sqrt, a); }
Lanes floor_of(Lanes a) { return make(Code::floor, a); }
Lanes nearest_whole(Lanes a) { return make(Code::rint, a); }
Lanes lesser(Lanes a, Lanes b) { return a.is(b) ? a : make(Code::min, b, a); }
Lanes greater(Lanes a, Lanes b) { return a.is(b) ? a : make(Code::max, b, a); }
Lanes operator>(Lanes a, Lanes b) { return make(Code::greater, a, b); }
Lanes operator>=(Lanes a, Lanes b) { return make(Code::at_least, a, b); }
Lanes equal(Lanes a, Lanes b) { return make(Code::equal, a, b); }
Lanes has_bits(Lanes word, Lanes bits) { return make(Code::same_bits, word & bits, bits); }

Lanes magnitude(Lanes a) {
  if (a.is_literal()) return std::abs(a.literal());
  return (*a.graph())[a.id()].is_not_negative ? a : a.graph()->not_negative(a & from_bits(~sign_bit));
}

Lanes operator&(Lanes a, Lanes b) {
  if (a.is(nowhere()) || b.is(everywhere()) || a.is(b)) return a;
  if (b.is(nowhere()) || a.is(everywhere())) return b;
  if (const auto mask = inverse_of(a)) return make(Code::and_not, *mask, b);
  if (const auto mask = inverse_of(b)) return make(Code::and_not, *mask, a);
  return make(Code::bit_and, a, b);
}

Lanes operator|(Lanes a, Lanes b) {
  if (a.is(everywhere()) || b.is(nowhere()) || a.is(b)) return a;
  if (b.is(everywhere()) || a.is(nowhere())) return b;
  return make(Code::bit_or, a, b);
}

Lanes with_bits(Lanes word, Lanes mask, Lanes bits) {
  return mask.is_literal() ? word | (mask & bits) : make(Code::or_and, mask, bits, word);
}

Lanes operator~(Lanes mask) {
  if (const auto inverse = inverse_of(mask)) return *inverse;
  if (!mask.is_literal()) {
    Graph& graph = *mask.graph();
    const Instruction made = graph[mask.id()];
    if (made.code >= Code::greater && made.code <= Code::not_equal) {
      // Each comparison is listed beside its opposite.
      const int first = static_cast<int>(Code::greater);
      const auto opposite = static_cast<Code>(first + ((static_cast<int>(made.code) - first) ^ 1));
      return make(opposite, graph.lanes_of(made.a), graph.lanes_of(made.b));
    }
  }
  return make(Code::bit_xor, mask, everywhere());
}

Lanes where(Lanes mask, Lanes set, Lanes clear) {
  if (mask.is(everywhere()) || set.is(clear)) return set;
  if (mask.is(nowhere())) return clear;
  if (const auto inverse = inverse_of(mask)) return where(*inverse, clear, set);
  if (clear.is(nowhere())) return mask & set;
  if (set.is(nowhere())) return make(Code::and_not, mask, clear);
  if (set.is(everywhere())) return mask | clear;
  return make(Code::select, mask, set, clear);
}

}  // namespace hullspeed::lanes
