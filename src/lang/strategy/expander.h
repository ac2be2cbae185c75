// Resolves names and writes functions out, turning expressions into terms.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "lang/program.h"
#include "lang/strategy/builtins.h"
#include "lang/strategy/scope.h"
#include "lang/term_builder.h"

namespace hullspeed::lang {

/// Turns the statements of one strategy into terms, each when it is first needed.
class Expander {
 public:
  Expander(Program& program, const Scope& user);

  /// The term of one of the user's statements. A function is tried with 1 for each argument.
  TermId expand(const Statement& statement);
  /// The term of an expression within one of them.
  TermId expand(const Expression& expression, const Statement& statement) {
    return term(expression, {statement});
  }
  /// The same, for a series that charts should draw.
  TermId expand_compared(const Expression& expression, const Statement& statement) {
    return list_compared(expression, expand(expression, statement));
  }
  /// Writes out the definitions of the states that have been read so far.
  void define_states();
  /// Whether anything expanded so far refers to the statement.
  bool is_used(const Statement& statement) const { return uses_.contains(&statement); }
  TermBuilder& terms() { return terms_; }

 private:
  using Values = std::map<const Statement*, TermId>;
  /// A function with the terms of its arguments. Equal calls share their local names and states.
  using Call = std::pair<const Statement*, std::vector<TermId>>;

  /// The statement whose body is being read.
  struct Context {
    const Statement& statement;
    bool in_prelude = false;
    std::pair<const Call, Values>* call = nullptr;  ///< That it belongs to, with the local names so far.
  };
  /// A state that has been read, and all that is needed to write out its definition.
  struct UndefinedState {
    TermId term;
    Context context;
    TermBuilder::Site site;
    std::vector<const Statement*> open_functions;
  };

  TermId value(const Context& context);
  TermId body(const Context& context);
  TermId apply(const Statement& function, std::vector<TermId> arguments, bool in_prelude);
  TermId local(std::string_view name, const Context& context);
  TermId term(const Expression& expression, const Context& context);
  TermId name(const Expression& expression, const Context& context);
  TermId predefined(std::string_view name, const Context& context);
  TermId call(const Expression& expression, const Context& context);
  TermId call_builtin(const Builtin& builtin, const Expression& expression, const Context& context);
  TermId call_supplied(std::int32_t function, const Expression& expression, const Context& context);
  TermId call_timeframe(const Expression& expression, const Context& context);
  TermId call_symbol(const Expression& expression, const Context& context);
  std::vector<TermId> operands(const Expression& expression, const Context& context);
  std::vector<TermId> compared_operands(const Expression& expression, const Context& context);
  TermId list_compared(const Expression& expression, TermId term);
  void check_arity(const Expression& call, bool fits, std::string_view signature) const;
  [[noreturn]] void unknown_function(const Expression& call) const;

  const Source& source_;
  const SuppliedValues* supplied_;
  std::vector<Definition>& compared_;
  const Scope& user_;
  TermBuilder terms_;
  Values values_;
  std::map<Call, Values> calls_;
  std::vector<UndefinedState> undefined_states_;
  std::set<const Statement*> uses_;
  std::vector<const Statement*> open_;  ///< Those being written out, outermost first.
  int depth_ = 0;
};

}  // namespace hullspeed::lang
