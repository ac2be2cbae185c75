// Turns a program's terms into nodes, one combination after another.
// Neighbours in a grid differ in few parameters, so a term's result is kept until one that it depends on
// changes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "hullspeed/strategy.h"
#include "lang/program.h"
#include "plan/binding.h"
#include "plan/graph.h"
#include "plan/supplied_inputs.h"

namespace hullspeed::plan {

/// What a term comes to. Constants and negations become nodes only once something needs them as such.
struct Result {
  NodeId node = no_node;  ///< None for a constant.
  /// For a constant, its place in the builder's list; for a node, 1 if it is negated. Thus a result fits a
  /// register.
  std::int32_t detail = 0;

  bool is_constant() const { return node == no_node; }
};

/// Adds the nodes of each combination to one graph, and folds whatever is constant for it.
class Builder {
 public:
  /// The strategy sees every column, calendar field and timeframe `input_delay` bars late.
  Builder(const Strategy& strategy, const Binding& binding, SuppliedInputs& supplied,
          std::size_t combinations, std::int32_t input_delay);

  /// Moves on to a combination, which must outlive the next call.
  void start(std::span<const double> combination);

  Result result(lang::TermId id) {
    if (!known_[id]) {
      results_[id] = evaluate(id);
      known_[id] = 1;
    }
    return results_[id];
  }
  /// Whether anything asked for so far is made of that term.
  bool is_known(lang::TermId id) const { return known_[id] != 0; }
  Result condition(Result number);
  Result lag(Result series, std::int32_t bars, std::uint8_t frame);
  Result constant(double value) { return {graph_.add({.constant = datum(value)})}; }
  Result rank_among_symbols(Result series) {
    return {graph_.add({.op = Op::rank_symbols, .a = node(series)})};
  }
  NodeId node(Result result);
  /// The node of a rule, clause, setting or named series. Closes the cycles that it reaches.
  NodeId root(Result result, lang::Place place);

  /// Fails unless the result is the same on every bar.
  Value fixed(Result result, std::string_view what, lang::Place place, std::string_view inside = {}) const;
  std::int32_t whole(Result result, std::int32_t least, std::string_view what, lang::Place place,
                     std::string_view inside = {}) const;
  /// Throws an Error that names the place and the combination.
  [[noreturn]] void fail(lang::Place place, std::string_view inside, std::string_view what,
                         std::string_view complaint) const;

  std::vector<Node> release() && { return std::move(graph_).release(); }

 private:
  Result evaluate(lang::TermId id);
  Result input(const lang::Term& term, std::int32_t place);
  lang::SuppliedCall call_of(const lang::Term& term);
  Result operation(lang::TermId id);
  Result earlier(lang::TermId id);
  Result single_node(const lang::Term& term, const std::array<Result, 3>& operands);
  Result keep(lang::TermId id, Value value);
  Value value_of(Result constant) const { return constants_[constant.detail].value; }
  Result choice(const lang::Term& term);
  Result logic(Op op, Result a, Result b, std::uint8_t frame);
  Result positive(Result number);
  bool yields_condition(Result result) const {
    return !result.is_constant() && graph_[result.node].condition;
  }

  struct Constant {
    Value value;
    NodeId node = no_node;
  };

  const Strategy& strategy_;
  const lang::Program& program_;
  const Binding& binding_;
  SuppliedInputs& supplied_;
  std::int32_t input_delay_;
  Graph graph_;
  std::span<const double> combination_;
  std::vector<Result> results_;
  std::vector<std::uint8_t> known_;
  std::vector<Constant> constants_;  ///< Undefined, false and true, then a place for each term.
  std::vector<std::vector<lang::TermId>> dependents_;  ///< For each parameter.
  /// The nodes that close cycles, by their term and the values of its parameters.
  std::map<std::pair<lang::TermId, std::vector<double>>, NodeId> cycles_;
  std::vector<std::pair<lang::TermId, NodeId>> unclosed_;  ///< Those that do not yet say what they recall.
};

}  // namespace hullspeed::plan
