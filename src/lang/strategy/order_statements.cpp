#include "lang/strategy/order_statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/suggest.h"
#include "lang/size_limits.h"

namespace hullspeed::lang {
namespace {

/// In the order of Measure.
constexpr std::array<std::string_view, 5> measure_names = {"", "units", "value", "size", "part"};

Setting hold_rule(int side) { return side > 0 ? Setting::hold_long : Setting::hold_short; }

/// The rule that says the same as a plain `enter` or `exit`.
Setting event_rule(const OrderKind& kind) {
  if (kind.action == Action::enter) return kind.side > 0 ? Setting::enter_long : Setting::enter_short;
  return kind.side > 0 ? Setting::exit_long : Setting::exit_short;
}

class OrderCompiler {
 public:
  OrderCompiler(Program& program, Expander& expander)
      : program_(program), source_(program.source), expander_(expander), terms_(expander.terms()) {}

  void add_statement(const Statement& statement) {
    const auto action =
        static_cast<Action>(std::ranges::find(action_names, statement.name) - action_names.begin());
    OrderStatement& order = add(action, statement.side, terms_.number(1), statement.place);
    std::set<std::string_view> given;
    for (const Clause& clause : statement.clauses) {
      check_name(clause, statement);
      if (!given.insert(clause.name).second) {
        source_.fail(clause.place, fmt::format("'{}' is given twice", clause.name));
      }
      read(clause, statement, order);
    }
    const auto fill = std::ranges::find(statement.clauses, fill_name, &Clause::name);
    if (fill != statement.clauses.end() && !order.kind.is_market()) {
      source_.fail(fill->place,
                   "'fill' is for market orders; one with a limit or a stop works during the next bar");
    }
    const Definition& hold = program_[hold_rule(statement.side)];
    if (action == Action::enter && hold.term != no_term) refuse_second_form(statement.place, hold);
  }

  void add_rule(const Statement& statement, Setting rule) {
    const int side = rule < Setting::hold_short ? 1 : -1;
    const auto& [name, term, place] = program_[rule];
    const Definition& hold = program_[hold_rule(side)];
    if (rule == hold_rule(side)) {
      terms_.site = {place};
      add(Action::enter, side, term, place).kind.from_hold_rule = true;
      add(Action::exit, side, terms_.operation(Op::logical_not, term), place).kind.from_hold_rule = true;
    } else if (rule == event_rule({.side = side})) {
      if (hold.term != no_term) refuse_second_form(statement.place, hold);
      add(Action::enter, side, term, place);
    } else {
      add(Action::exit, side, term, place);
    }
  }

  /// Where every statement is a plain entry or exit, the rules are made to say the same, since the fastest
  /// trade loops read only those.
  void restate_as_rules() {
    program_.orders_are_rules = std::ranges::all_of(program_.orders, [&](const OrderStatement& order) {
      const OrderKind& kind = order.kind;
      return kind.from_hold_rule ||
             (kind.action != Action::add && kind.is_market() && kind.measure == Measure::unstated &&
              kind.label.empty() && kind.fill == default_fill() &&
              program_[hold_rule(kind.side)].term == no_term);
    });
    if (!program_.orders_are_rules) return;
    for (const auto& [kind, clauses, place] : program_.orders) {
      if (kind.from_hold_rule) continue;
      const auto index = static_cast<std::size_t>(event_rule(kind));
      Definition& rule = program_.settings[index];
      terms_.site = {place};
      if (rule.term == no_term) rule = {std::string(setting_names[index]), clauses.when, place};
      if (rule.term == clauses.when) continue;
      const auto or_false = [&](TermId condition) { return terms_.otherwise(condition, terms_.number(0)); };
      const TermId earlier = or_false(rule.term);
      rule.term = terms_.operation(Op::logical_or, earlier, or_false(clauses.when));
    }
  }

 private:
  Fill default_fill() const { return program_.fills_at_close ? Fill::close : Fill::next_open; }

  OrderStatement& add(Action action, int side, TermId when, Place place) {
    if (program_.orders.size() == max_orders) {
      source_.fail(place, fmt::format("a strategy may have at most {} order statements", max_orders));
    }
    return program_.orders.emplace_back(
        OrderStatement{{action, side, default_fill()}, {when, no_term, no_term, no_term}, place});
  }

  [[noreturn]] void refuse_second_form(Place place, const Definition& hold) const {
    source_.fail(place,
                 fmt::format("a side uses either '{0}' or 'enter_{0}' and 'exit_{0}', not both forms. '{0} = "
                             "...' gives the entry, so only 'add {0}' and 'exit {0}' can stand beside it",
                             hold.name));
  }

  void check_name(const Clause& clause, const Statement& statement) const {
    std::vector<std::string> names{"limit", "stop", "units", "value", "size", "fill", "label"};
    if (statement.name == "exit") names = {"limit", "stop", "part", "fill", "label"};
    if (clause.name == "when" || std::ranges::count(names, clause.name) > 0) return;
    source_.fail(clause.place,
                 fmt::format("'{}' has no clause '{}'.{} It takes {}.", statement.name, clause.name,
                             suggestion(clause.name, names), fmt::join(names, ", ")));
  }

  /// Charts show the prices of exits as the position's stop and target.
  TermId price(const Clause& clause, const Statement& statement, const OrderKind& kind) {
    return kind.action == Action::enter ? expander_.expand_compared(clause.value, statement)
                                        : expander_.expand(clause.value, statement);
  }

  void read(const Clause& clause, const Statement& statement, OrderStatement& order) {
    OrderKind& kind = order.kind;
    if (clause.name == fill_name) {
      kind.fill = fill_of(source_, clause.value);
    } else if (clause.name == "label") {
      const auto is_control = [](unsigned char c) { return c < ' '; };
      if (clause.value.kind != Expression::Kind::text || clause.value.word.empty() ||
          std::ranges::any_of(clause.value.word, is_control)) {
        source_.fail(clause.value.place, "a label is text in quotes, such as \"first target\"");
      }
      kind.label = clause.value.word;
    } else if (clause.name == "when") {
      order.terms.when = expander_.expand(clause.value, statement);
    } else if (clause.name == "limit") {
      kind.has_limit = true;
      order.terms.limit = price(clause, statement, kind);
    } else if (clause.name == "stop") {
      kind.has_stop = true;
      order.terms.stop = price(clause, statement, kind);
    } else {
      if (kind.measure != Measure::unstated)
        source_.fail(clause.place, "give only one of units, value and size");
      kind.measure =
          static_cast<Measure>(std::ranges::find(measure_names, clause.name) - measure_names.begin());
      order.terms.amount = expander_.expand(clause.value, statement);
    }
  }

  Program& program_;
  const Source& source_;
  Expander& expander_;
  TermBuilder& terms_;
};

}  // namespace

Fill fill_of(const Source& source, const Expression& value) {
  if (!value.is_word("close") && !value.is_word("next_open")) {
    source.fail(value.place, "fill is either next_open or close");
  }
  return value.word == "close" ? Fill::close : Fill::next_open;
}

void compile_orders(Program& program, const Scope& scope, Expander& expander) {
  OrderCompiler orders(program, expander);
  for (const Statement& statement : scope.statements) {
    if (statement.kind == Statement::Kind::order) orders.add_statement(statement);
    const std::optional<Setting> setting = setting_named(statement.name);
    if (statement.kind == Statement::Kind::series && setting && is_rule(*setting)) {
      orders.add_rule(statement, *setting);
    }
  }
  orders.restate_as_rules();
}

}  // namespace hullspeed::lang
