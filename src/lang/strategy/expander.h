// Resolves names and writes functions out, turning expressions into terms.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>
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
  /// Whether anything expanded so far refers to the statement.
  bool is_used(const Statement& statement) const { return uses_.contains(&statement); }

 private:
  /// The statement whose body is being read.
  struct Context {
    const Statement& statement;
    std::span<const TermId> arguments;
    bool in_prelude = false;
  };

  TermId body(const Context& context);
  TermId term(const Expression& expression, const Context& context);
  TermId name(const Expression& expression, const Context& context);
  TermId predefined(std::string_view name, const Context& context);
  TermId call(const Expression& expression, const Context& context);
  TermId call_builtin(const Builtin& builtin, const Expression& expression, const Context& context);
  TermId call_timeframe(const Expression& expression, const Context& context);
  std::vector<TermId> operands(const Expression& expression, const Context& context);
  void check_arity(const Expression& call, bool fits, std::string_view signature) const;
  [[noreturn]] void unknown_function(const Expression& call) const;

  const Source& source_;
  const Scope& user_;
  TermBuilder terms_;
  std::map<const Statement*, TermId> values_;
  std::set<const Statement*> uses_;
  std::vector<const Statement*> open_;  ///< Those being written out, outermost first.
  int depth_ = 0;
};

}  // namespace hullspeed::lang
