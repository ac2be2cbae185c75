// The statements of one file, by name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lang/source.h"
#include "lang/strategy/syntax.h"

namespace hullspeed::lang {

/// Functions and values do not share names, so `rsi = rsi(close, 14)` means what it says.
struct Scope {
  /// Parses the source, which must outlive the scope.
  explicit Scope(const Source& source);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  const Statement* value(std::string_view name) const;
  const Statement* function(std::string_view name) const;

  std::vector<Statement> statements;

 private:
  std::map<std::string_view, const Statement*> values_;
  std::map<std::string_view, const Statement*> functions_;
};

/// `rsi(x, n)`, or a value's bare name.
std::string signature_of(const Statement& statement);

const Scope& prelude();
/// The prelude's helpers begin with an underscore, and strategies cannot see them.
inline bool is_helper(std::string_view name) { return name.starts_with('_'); }

}  // namespace hullspeed::lang
