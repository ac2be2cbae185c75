#include "lang/strategy/scope.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hullspeed/strategy.h"
#include "lang/program.h"
#include "lang/strategy/builtins.h"

namespace hullspeed {
namespace lang {
namespace {

const Source& prelude_source() {
  static const Source source{
      "prelude",
#include "prelude.inc"
  };
  return source;
}

}  // namespace

Scope::Scope(const Source& source) : statements(parse_statements(source)) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::requirement) continue;
    auto& names = statement.kind == Statement::Kind::function ? functions_ : values_;
    const auto [earlier, fresh] = names.try_emplace(statement.name, &statement);
    if (fresh) continue;
    const bool swept = earlier->second->kind == Statement::Kind::parameter && setting_named(statement.name);
    source.fail(statement.place, fmt::format("'{}' is already defined{}", statement.name,
                                             swept ? "; a parameter named after a setting sets it" : ""));
  }
}

const Statement* Scope::value(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second;
}

const Statement* Scope::function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

std::string signature_of(const Statement& statement) {
  if (statement.kind != Statement::Kind::function) return std::string(statement.name);
  return fmt::format("{}({})", statement.name, fmt::join(statement.arguments, ", "));
}

const Scope& prelude() {
  static const Scope scope(prelude_source());
  return scope;
}

}  // namespace lang

std::vector<Indicator> indicators() {
  std::vector<Indicator> all;
  for (const lang::Builtin& builtin : lang::builtins()) {
    all.push_back({fmt::format("{}({})", builtin.name, builtin.arguments), std::string(builtin.summary)});
  }
  const std::string& text = lang::prelude_source().text;
  for (const lang::Statement& statement : lang::prelude().statements) {
    if (lang::is_helper(statement.name)) continue;
    const std::size_t comment = text.rfind("\n# ", statement.place.begin) + 3;
    all.push_back({signature_of(statement), text.substr(comment, text.find('\n', comment) - comment)});
  }
  return all;
}

}  // namespace hullspeed
