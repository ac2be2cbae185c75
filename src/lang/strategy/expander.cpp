#include "lang/strategy/expander.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/suggest.h"
#include "data/time/span.h"
#include "hullspeed/error.h"
#include "lang/size_limits.h"
#include "lang/supplied.h"

namespace hullspeed::lang {

Expander::Expander(Program& program, const Scope& user)
    : source_(program.source),
      supplied_(program.supplied.get()),
      compared_(program.compared),
      user_(user),
      terms_(program) {
  std::int32_t index = 0;
  for (const Statement& statement : user.statements) {
    if (statement.kind != Statement::Kind::parameter) continue;
    values_[&statement] = terms_.leaf(Term::Kind::parameter, index++);
  }
}

TermId Expander::expand(const Statement& statement) {
  terms_.site = {statement.place};
  if (statement.kind != Statement::Kind::function) return value({statement});
  return apply(statement, std::vector(statement.arguments.size(), terms_.number(1)), false);
}

/// A state's definition waits for define_states(), so that it can read whatever reads the state.
TermId Expander::value(const Context& context) {
  const Statement& statement = context.statement;
  Values& values = context.call ? context.call->second : values_;
  if (const auto known = values.find(&statement); known != values.end()) return known->second;
  if (!statement.is_state) return values[&statement] = body(context);

  const TermId state =
      terms_.new_state(statement.name, context.in_prelude ? terms_.site.place : statement.place);
  std::vector<const Statement*> functions = open_;
  std::erase_if(functions, [](const Statement* open) { return open->kind != Statement::Kind::function; });
  undefined_states_.push_back({state, context, terms_.site, std::move(functions)});
  return values[&statement] = state;
}

void Expander::define_states() {
  while (!undefined_states_.empty()) {
    const UndefinedState state = std::move(undefined_states_.back());
    undefined_states_.pop_back();
    terms_.site = state.site;
    open_ = state.open_functions;
    terms_.define_state(state.term, body(state.context));
  }
  open_.clear();
  terms_.define_moved_states();
}

TermId Expander::body(const Context& context) {
  const Statement& statement = context.statement;
  if (std::ranges::count(open_, &statement) > 0) {
    terms_.fail(fmt::format("'{0}' is defined by way of itself, and there is no recursion{1}", statement.name,
                            statement.kind == Statement::Kind::function
                                ? ""
                                : ". A series that reads its own past is a 'state'"));
  }
  open_.push_back(&statement);
  for (const Statement& local : statement.locals) {
    terms_.count_step();
    value({local, context.in_prelude, context.call});
  }
  const TermId result = term(statement.body, context);
  open_.pop_back();
  return result;
}

TermId Expander::apply(const Statement& function, std::vector<TermId> arguments, bool in_prelude) {
  return body({function, in_prelude, &*calls_.try_emplace({&function, std::move(arguments)}).first});
}

TermId Expander::term(const Expression& expression, const Context& context) {
  const TermBuilder::Site outer = terms_.site;
  if (!context.in_prelude) terms_.site = {expression.place};
  terms_.count_step();
  if (++depth_ > max_chain) terms_.fail(chain_limit_message(max_chain));
  TermId result = no_term;
  switch (expression.kind) {
    case Expression::Kind::number: result = terms_.number(expression.number); break;
    case Expression::Kind::text:
      terms_.fail("text in quotes can only be the period of a timeframe(), or a label");
    case Expression::Kind::name: result = name(expression, context); break;
    case Expression::Kind::call: result = call(expression, context); break;
    case Expression::Kind::operation: {
      const bool compares = expression.word.starts_with('<') || expression.word.starts_with('>');
      result = terms_.operate(
          expression.word, compares ? compared_operands(expression, context) : operands(expression, context));
      break;
    }
  }
  --depth_;
  terms_.site = outer;
  return result;
}

std::vector<TermId> Expander::operands(const Expression& expression, const Context& context) {
  std::vector<TermId> all;
  all.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) all.push_back(term(operand, context));
  return all;
}

/// Within a function, an operand's text would mean nothing by itself, so it is not listed.
std::vector<TermId> Expander::compared_operands(const Expression& expression, const Context& context) {
  std::vector<TermId> all = operands(expression, context);
  for (std::size_t i = 0; i < all.size() && !context.in_prelude && !context.call; ++i)
    list_compared(expression.operands[i], all[i]);
  return all;
}

TermId Expander::list_compared(const Expression& expression, TermId term) {
  compared_.push_back({std::string(source_.at(expression.place)), term, expression.place});
  return term;
}

/// The local name or argument of the function being read, if it has one so called.
TermId Expander::local(std::string_view name, const Context& context) {
  if (!context.call) return no_term;
  const auto& [function, arguments] = context.call->first;
  if (const auto found = function->local_named.find(name); found != function->local_named.end()) {
    const Statement& local = function->locals[found->second];
    if (&local != &context.statement || local.is_state)
      return value({local, context.in_prelude, context.call});
  }
  const auto argument = std::ranges::find(function->arguments, name);
  return argument == function->arguments.end() ? no_term : arguments[argument - function->arguments.begin()];
}

/// A user's names shadow columns, which shadow the prelude. The prelude itself sees none of the user's.
TermId Expander::name(const Expression& expression, const Context& context) {
  const std::string_view word = expression.word;
  if (const TermId found = local(word, context); found != no_term) return found;
  // In its own definition a name still means the column, as in `volume = volume / 1000`.
  const Statement* own = context.in_prelude ? nullptr : user_.value(word);
  if (own && (own != &context.statement || own->is_state)) {
    if (word == fill_name || word == path_name)
      terms_.fail(fmt::format("'{}' is a setting, and has no value", word));
    uses_.insert(own);
    return value({*own});
  }
  const TermBuilder::Site site = terms_.site;
  const TermId fallback = predefined(word, context);
  terms_.site = site;
  return context.in_prelude && fallback != no_term ? fallback : terms_.column(word, fallback);
}

/// The calendar field, position series, default or series of the prelude with that name, if any.
TermId Expander::predefined(std::string_view name, const Context& context) {
  if (const auto field = std::ranges::find(calendar_names, name); field != calendar_names.end()) {
    return terms_.leaf(Term::Kind::calendar, static_cast<std::int32_t>(field - calendar_names.begin()));
  }
  if (const auto field = std::ranges::find(position_names, name); field != position_names.end()) {
    return terms_.position(static_cast<PositionField>(field - position_names.begin()));
  }
  if (setting_named(name) == Setting::cash) return terms_.number(default_cash);
  if (setting_named(name) == Setting::point_value) return terms_.number(1);
  const Statement* series = prelude().value(name);
  if (!series || (is_helper(name) && !context.in_prelude)) return no_term;
  if (!context.in_prelude) terms_.site.inside = series->name;
  return value({*series, true});
}

/// A user's functions shadow those supplied with the strategy, which shadow the language's own.
TermId Expander::call(const Expression& expression, const Context& context) {
  const std::string_view word = expression.word;
  const Statement* function = context.in_prelude ? nullptr : user_.function(word);
  if (!function && !context.in_prelude && supplied_) {
    if (const auto supplied = supplied_->find(word)) return call_supplied(*supplied, expression, context);
  }
  const bool in_prelude = function == nullptr;
  if (!function && (context.in_prelude || !is_helper(word))) function = prelude().function(word);
  if (function) {
    if (expression.operands.size() != function->arguments.size())
      check_arity(expression, false, signature_of(*function));
    std::vector<TermId> arguments = operands(expression, context);
    if (in_prelude && !context.in_prelude) terms_.site.inside = function->name;
    uses_.insert(function);
    return apply(*function, std::move(arguments), in_prelude);
  }
  const Builtin* named = nullptr;  // Two of one name differ in their number of arguments.
  for (const Builtin& builtin : builtins()) {
    if (builtin.name == word && (!named || builtin.arity == expression.operands.size())) named = &builtin;
  }
  if (named) return call_builtin(*named, expression, context);
  const TermId series = predefined(word, context);
  if (series == no_term) unknown_function(expression);
  check_arity(expression, expression.operands.empty(), word);
  return series;
}

TermId Expander::call_builtin(const Builtin& builtin, const Expression& expression, const Context& context) {
  using Form = Builtin::Form;
  const std::size_t count = expression.operands.size();
  check_arity(expression, builtin.chains ? count >= builtin.arity : count == builtin.arity,
              fmt::format("{}({})", builtin.name, builtin.arguments));
  if (builtin.form == Form::timeframe) return call_timeframe(expression, context);
  if (builtin.form == Form::symbol) return call_symbol(expression, context);

  std::vector<TermId> x =
      builtin.op == Op::cross ? compared_operands(expression, context) : operands(expression, context);
  if (builtin.form == Form::at_entry) return terms_.at_entry(x[0]);
  x.resize(std::max<std::size_t>(count, 3), no_term);
  const auto check = [&](Term::Kind kind, std::size_t argument) {
    if (!context.in_prelude) terms_.site.place = expression.operands[argument].place;
    x[argument] = terms_.checked(kind, x[argument]);
    if (!context.in_prelude) terms_.site.place = expression.place;
  };
  for (std::size_t i = 0; i < primitive(builtin.op).arguments.size(); ++i) {
    const Argument argument = primitive(builtin.op).arguments[i];
    if (argument == Argument::length) check(Term::Kind::window, i);
    if (argument == Argument::lag) check(Term::Kind::lag, i);
    if (argument == Argument::weight) check(Term::Kind::weight, i);
    if (argument == Argument::percent) check(Term::Kind::percent, i);
    if (argument == Argument::pair) x[i] = terms_.pair(x[i], x[i + 1]);
  }

  if (builtin.form == Form::cross_below) std::swap(x[0], x[1]);
  if (builtin.op == Op::cross) {
    const TermId above = terms_.operation(Op::greater, x[0], x[1]);
    return terms_.operation(Op::cross, above, terms_.operation(Op::greater, x[1], x[0]));
  }
  if (builtin.chains) {
    for (std::size_t i = 1; i < count; ++i) x[0] = terms_.operation(builtin.op, x[0], x[i]);
    return x[0];
  }
  const TermId result = terms_.operation(builtin.op, x[0], x[1], x[2]);
  return builtin.form == Form::mean ? terms_.operation(Op::divide, result, x[1]) : result;
}

TermId Expander::call_supplied(std::int32_t function, const Expression& expression, const Context& context) {
  const std::vector<TermId> arguments = operands(expression, context);
  TermId rest = no_term;
  for (std::size_t i = arguments.size(); i-- > 0;) {
    terms_.site.place = expression.operands[i].place;
    rest = terms_.add({.kind = Term::Kind::argument, .a = arguments[i], .b = rest});
  }
  terms_.site.place = expression.place;
  return terms_.add({.kind = Term::Kind::supplied, .a = rest, .index = function});
}

TermId Expander::call_timeframe(const Expression& expression, const Context& context) {
  const Expression& period = expression.operands[0];
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (period.kind != Expression::Kind::text || !std::ranges::all_of(period.word, is_plain)) {
    source_.fail(period.place, "expected a period in quotes, such as \"4h\"");
  }
  Timeframe timeframe{.place = period.place};
  try {
    timeframe.period = data::parse_span(period.word);
  } catch (const Error& error) {
    source_.fail(period.place, error.what());
  }
  return terms_.timeframe(timeframe, term(expression.operands[1], context));
}

TermId Expander::call_symbol(const Expression& expression, const Context& context) {
  const Expression& name = expression.operands[0];
  if (name.kind != Expression::Kind::text || name.word.empty())
    source_.fail(name.place, "expected a symbol in quotes, such as \"SPY\"");
  return terms_.timeframe({.place = name.place, .symbol = std::string(name.word)},
                          term(expression.operands[1], context));
}

void Expander::check_arity(const Expression& call, bool fits, std::string_view signature) const {
  if (fits) return;
  const std::size_t count = call.operands.size();
  terms_.fail(fmt::format("'{}' cannot take {} argument{}; it is written {}", call.word, count,
                          count == 1 ? "" : "s", signature));
}

void Expander::unknown_function(const Expression& call) const {
  if (user_.value(call.word) || call.word == "open" || call.word == "high" || call.word == "low" ||
      call.word == "close" || call.word == "volume") {
    source_.fail(call.name_place(),
                 fmt::format("'{0}' is not a function; an earlier bar is {0}[1]", call.word));
  }
  std::vector<std::string> names;
  for (const Statement& statement : user_.statements) {
    if (statement.kind == Statement::Kind::function) names.emplace_back(statement.name);
  }
  if (supplied_) {
    for (const auto& [name, function] : supplied_->functions()) names.push_back(name);
  }
  for (const Builtin& builtin : builtins()) names.emplace_back(builtin.name);
  for (const Statement& statement : prelude().statements) {
    if (!is_helper(statement.name)) names.emplace_back(statement.name);
  }
  std::string advice = suggestion(call.word, names);
  // Other tools' crossover and crossunder are too far off in spelling.
  if (advice.empty() && call.word.starts_with("cross"))
    advice = " Did you mean 'crosses_above' or 'crosses_below'?";
  source_.fail(call.name_place(), fmt::format("unknown function '{}'.{}", call.word, advice));
}

}  // namespace hullspeed::lang
