#include "plan/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "lang/constants.h"
#include "lang/size_limits.h"

namespace hullspeed::plan {
namespace {

constexpr Result undefined_result{no_node, 0};
constexpr Result false_result{no_node, 1};
constexpr Result true_result{no_node, 2};
constexpr std::int32_t first_term_constant = 3;
constexpr std::string_view varies = "must be fixed for a combination, but changes from bar to bar";

std::string spelled(Value value) {
  if (value.value == lang::off_in_expressions) return "off";
  return value.defined() ? fmt::format("{}", value.value) : "undefined";
}

}  // namespace

Builder::Builder(const Strategy& strategy, const Binding& binding, SuppliedInputs& supplied,
                 std::size_t combinations, std::int32_t input_delay)
    : strategy_(strategy),
      program_(strategy.program()),
      binding_(binding),
      supplied_(supplied),
      input_delay_(input_delay),
      graph_(2 * combinations + combinations / 8),
      results_(program_.terms.size()),
      known_(program_.terms.size()),
      constants_{{Value{}}, {truth(false)}, {truth(true)}},
      dependents_(std::min<std::size_t>(strategy.parameters().size(), 64)) {
  constants_.resize(first_term_constant + program_.terms.size());
  for (std::size_t id = 0; id < program_.terms.size(); ++id) {
    for (std::uint64_t bits = program_.terms[id].parameters; bits != 0; bits &= bits - 1) {
      dependents_[std::countr_zero(bits)].push_back(static_cast<lang::TermId>(id));
    }
  }
}

void Builder::start(std::span<const double> combination) {
  for (std::size_t i = 0; i < combination_.size(); ++i) {
    if (std::bit_cast<std::uint64_t>(combination[i]) == std::bit_cast<std::uint64_t>(combination_[i]))
      continue;
    for (const lang::TermId id : dependents_[lang::parameter_bit(i)]) known_[id] = 0;
  }
  combination_ = combination;
}

Result Builder::evaluate(lang::TermId id) {
  using enum lang::Term::Kind;
  const lang::Term& term = program_.terms[id];
  switch (term.kind) {
    case number: return keep(id, datum(term.number));
    case parameter: return keep(id, lang::parameter_value(combination_[term.index]));
    case column:
    case calendar:
      return binding_.input_of[id] == Binding::no_input ? result(term.a) : input(term, binding_.input_of[id]);
    case supplied: return input(term, supplied_.input_of(binding_, term.frame, call_of(term)));
    case lang::Term::Kind::argument: {
      const std::string_view what = "an argument of a supplied function";
      const Value value = fixed(result(term.a), what, term.place);
      if (!value.defined()) fail(term.place, {}, what, "is undefined");
      return keep(id, value);
    }
    case state: return result(program_.states[term.index].term);
    case window: return keep(id, datum(whole(result(term.a), 1, "a window", term.place, term.inside)));
    case lang::Term::Kind::lag:
      return keep(id, datum(whole(result(term.a), 0, "a lag", term.place, term.inside)));
    case weight: {
      const Value alpha = fixed(result(term.a), "alpha", term.place, term.inside);
      if (ties(alpha, datum(1))) return keep(id, datum(1));
      if (is_positive(alpha) && alpha.value < 1) return keep(id, datum(alpha.value));
      fail(term.place, term.inside, "alpha", "must be above 0 and at most 1, but is " + spelled(alpha));
    }
    case percent: {
      const Value share = fixed(result(term.a), "a percentile", term.place, term.inside);
      if (!share.defined() || is_positive(-share) || exceeds(share, datum(100)))
        fail(term.place, term.inside, "a percentile", "must be from 0 to 100, but is " + spelled(share));
      return keep(id, datum(std::clamp(share.value, 0.0, 100.0)));
    }
    case pair: {
      const auto number_of = [&](lang::TermId of) {
        return fixed(result(of), "each of the last two arguments", term.place, term.inside).value;
      };
      return keep(id, {number_of(term.a), number_of(term.b)});
    }
    case lang::Term::Kind::operation: break;
  }
  return this->operation(id);
}

Result Builder::input(const lang::Term& term, std::int32_t place) {
  return lag({graph_.add({.op = Op::input, .frame = term.frame, .n = place})},
             term.frame == 0 ? input_delay_ : 0, 0);
}

lang::SuppliedCall Builder::call_of(const lang::Term& term) {
  lang::SuppliedCall call{term.index};
  for (lang::TermId id = term.a; id != lang::no_term; id = program_.terms[id].b) {
    const Value value = value_of(result(id));
    const Value whole_number = datum(std::rint(value.value));  // So that 0.1 * 30 can serve as a length.
    call.arguments.push_back(value.value == lang::off_in_expressions ? off
                             : ties(value, whole_number)             ? whole_number.value
                                                                     : value.value);
  }
  return call;
}

Result Builder::keep(lang::TermId id, Value value) {
  constants_[first_term_constant + id] = {value.defined() ? value : Value{}};
  return {no_node, first_term_constant + id};
}

Result Builder::operation(lang::TermId id) {
  const lang::Term& term = program_.terms[id];
  if (term.op == Op::choose) return choice(term);
  if (term.op == Op::position) {
    const bool is_condition = term.index == static_cast<std::int32_t>(lang::PositionField::just_opened);
    return {graph_.add({.op = Op::position, .condition = is_condition, .n = term.index})};
  }
  if (term.op == Op::lag && (term.closes_cycle || program_.terms[term.a].kind == lang::Term::Kind::state)) {
    return earlier(id);
  }
  const auto operand = [&](lang::TermId of) { return of == lang::no_term ? undefined_result : result(of); };
  const std::array operands{operand(term.a), operand(term.b), operand(term.c)};
  const auto [a, b, c] = operands;
  if (is_bar_by_bar(term.op) && a.is_constant() && b.is_constant() && c.is_constant()) {
    return keep(id, lang::fold(term.op, value_of(a), value_of(b), value_of(c)));
  }

  // These may come to fewer nodes than one, or to more.
  if (term.op == Op::logical_not) {
    Result opposite = condition(a);
    opposite.detail ^= 1;
    return opposite;
  }
  if (term.op == Op::logical_and || term.op == Op::logical_or) {
    const Result first = condition(a);
    return logic(term.op, first, condition(b), term.frame);
  }
  if (term.op == Op::lag) return lag(a, static_cast<std::int32_t>(value_of(b).value), term.frame);
  if (term.op == Op::expand) {
    const Result expanded =
        lag({graph_.add({.op = Op::expand, .frame = term.frame, .a = node(a), .n = term.index})},
            term.frame == 0 ? input_delay_ : 0, 0);
    return yields_condition(a) ? positive(expanded) : expanded;
  }
  return single_node(term, operands);
}

/// A lag of a state, or within a cycle. A cycle's nodes cannot be compared before they exist, so combinations
/// share them if they agree on every parameter that the cycle reads.
Result Builder::earlier(lang::TermId id) {
  const lang::Term& term = program_.terms[id];
  if (!term.closes_cycle) {
    const auto bars = static_cast<std::int32_t>(value_of(result(term.b)).value);
    const Result state = result(term.a);
    if (bars == 0) return state;
    return {graph_.add({.op = Op::earlier, .frame = term.frame, .n = bars, .recalled = node(state)})};
  }
  const std::string_view what = "a lag through which a state reads itself";
  if (program_.terms[term.b].series) fail(term.place, term.inside, what, varies);
  const std::int32_t bars = whole(result(term.b), 1, what, term.place, term.inside);
  std::vector<double> values;
  for (std::uint64_t bits = term.parameters; bits != 0; bits &= bits - 1) {
    for (std::size_t i = std::countr_zero(bits); i < combination_.size(); i += 64)
      values.push_back(combination_[i]);
  }
  const auto [entry, fresh] = cycles_.try_emplace({id, std::move(values)});
  if (fresh) unclosed_.emplace_back(id, entry->second = graph_.add_earlier(term.frame, bars));
  return {entry->second};
}

Result Builder::single_node(const lang::Term& term, const std::array<Result, 3>& operands) {
  const lang::Primitive& row = primitive(term.op);
  Node made{.op = term.op,
            .condition = row.yields == lang::Yields::condition,
            .frame = term.frame,
            .n = term.index};
  const std::array places{&made.a, &made.b, &made.c};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    switch (row.arguments[i]) {
      case lang::Argument::none: break;
      case lang::Argument::number: *places[i] = node(operands[i]); break;
      case lang::Argument::condition: *places[i] = node(condition(operands[i])); break;
      case lang::Argument::length:
      case lang::Argument::lag: made.n = static_cast<std::int32_t>(value_of(operands[i]).value); break;
      case lang::Argument::percent:
      case lang::Argument::pair:
      case lang::Argument::weight: made.constant = value_of(operands[i]); break;
    }
  }
  return {graph_.add(made)};
}

Result Builder::choice(const lang::Term& term) {
  const Result test = condition(result(term.a));
  if (test.is_constant()) {
    return value_of(test).defined() ? result(value_of(test).is_true() ? term.b : term.c) : undefined_result;
  }
  const Result yes = result(term.b);
  const Result no = result(term.c);
  const Result chosen{
      graph_.add({.op = Op::choose, .frame = term.frame, .a = node(test), .b = node(yes), .c = node(no)})};
  const auto is_truth = [&](Result branch) {
    const Value value = branch.is_constant() ? value_of(branch) : Value{};
    return (value.is_true() || value.is_false()) && value.size == value.value;
  };
  const bool between_conditions =
      yields_condition(yes) ? yields_condition(no) || is_truth(no) : yields_condition(no) && is_truth(yes);
  return between_conditions ? positive(chosen) : chosen;
}

Result Builder::logic(Op op, Result a, Result b, std::uint8_t frame) {
  // `x and false` stays, since it is undefined wherever x is.
  const auto is_neutral = [&](Result side) {
    return side.is_constant() && value_of(side).value == (op == Op::logical_and ? 1 : 0);
  };
  if (is_neutral(a) || (a.node == b.node && a.detail == b.detail)) return b;
  if (is_neutral(b)) return a;
  return {graph_.add({.op = op, .condition = true, .frame = frame, .a = node(a), .b = node(b)})};
}

Result Builder::positive(Result number) {
  const std::uint8_t frame = graph_[number.node].frame;
  const NodeId zero = node(false_result);
  return {graph_.add({.op = Op::greater, .condition = true, .frame = frame, .a = number.node, .b = zero})};
}

Result Builder::condition(Result number) {
  if (number.is_constant()) {
    const Value holds = lang::as_condition(value_of(number));
    return holds.is_true() ? true_result : holds.is_false() ? false_result : undefined_result;
  }
  if (yields_condition(number)) return number;
  const Result above = positive(number);
  Node below = graph_[above.node];
  std::swap(below.a, below.b);
  return logic(Op::logical_or, above, {graph_.add(below)}, below.frame);
}

Result Builder::lag(Result series, std::int32_t bars, std::uint8_t frame) {
  if (bars == 0) return series;
  const bool of_condition = yields_condition(series);
  return {
      graph_.add({.op = Op::lag, .condition = of_condition, .frame = frame, .a = node(series), .n = bars})};
}

NodeId Builder::node(Result result) {
  if (!result.is_constant()) return result.detail != 0 ? graph_.negation(result.node) : result.node;
  Constant& constant = constants_[result.detail];
  if (constant.node == no_node) constant.node = graph_.add({.constant = constant.value});
  return constant.node;
}

NodeId Builder::root(Result result, lang::Place place) {
  const NodeId id = node(result);
  int depth = graph_.depth(id);
  while (!unclosed_.empty()) {
    const auto [term, closing] = unclosed_.back();
    unclosed_.pop_back();
    const NodeId recalled = node(this->result(program_.terms[term].a));
    graph_.set_recalled(closing, recalled);
    depth = std::max(depth, graph_.depth(recalled));
  }
  if (depth > program_.longest_chain) {
    fail(place, {}, "a chain of operations",
         fmt::format("may be at most {} long, and this one is longer", program_.longest_chain));
  }
  return id;
}

Value Builder::fixed(Result result, std::string_view what, lang::Place place, std::string_view inside) const {
  if (!result.is_constant()) fail(place, inside, what, varies);
  return value_of(result);
}

std::int32_t Builder::whole(Result result, std::int32_t least, std::string_view what, lang::Place place,
                            std::string_view inside) const {
  const Value value = fixed(result, what, place, inside);
  const double nearest = std::rint(value.value);
  if (!ties(value, datum(nearest)) || nearest < least || nearest > lang::max_window) {
    fail(place, inside, what,
         fmt::format("must be a whole number from {} to {}, but is {}", least, lang::max_window,
                     spelled(value)));
  }
  return static_cast<std::int32_t>(nearest);
}

void Builder::fail(lang::Place place, std::string_view inside, std::string_view what,
                   std::string_view complaint) const {
  program_.source.fail(
      place, fmt::format("{}{} {}{}", what, inside.empty() ? "" : fmt::format(" inside '{}'", inside),
                         complaint, combination_.empty() ? "" : " when " + strategy_.describe(combination_)));
}

}  // namespace hullspeed::plan
