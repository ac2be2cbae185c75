#include "plan/portfolio_checks.h"

#include <fmt/format.h>

#include "plan/reach.h"

namespace hullspeed::plan {
namespace {

void check_rebalance(const lang::Program& program) {
  const lang::Definition& rebalance = program[lang::Setting::rebalance];
  const std::vector<bool> reached = reached_terms(program, Bars(), {rebalance.term});
  for (std::size_t id = 0; id < reached.size(); ++id) {
    const lang::Term& term = program.terms[id];
    const lang::Timeframe* frame = term.frame == 0 ? nullptr : &program.timeframes[term.frame - 1];
    if (!reached[id] || (frame && (!frame->symbol.empty() || frame->seen_from != 0))) continue;
    if ((term.kind == lang::Term::Kind::column && term.a == lang::no_term) ||
        term.kind == lang::Term::Kind::supplied || term.op == lang::Op::position ||
        is_across_symbols(term.op)) {
      program.source.fail(
          term.kind == lang::Term::Kind::column ? term.place : rebalance.place,
          "'portfolio.rebalance' is the same for all symbols, so it may read only the calendar "
          "and symbol(), and this is neither");
    }
  }
}

}  // namespace

lang::Definition portfolio_feature_of(const lang::Program& program) {
  for (const lang::Definition& setting :
       std::span(program.settings).subspan(static_cast<std::size_t>(lang::Setting::max_positions))) {
    if (setting.term != lang::no_term) return setting;
  }
  for (const lang::Term& term : program.terms) {
    if (!is_across_symbols(term.op)) continue;
    const std::string_view name = term.inside.empty() ? primitive(term.op).spelling.name : term.inside;
    return {fmt::format("{}(x)", name), lang::no_term, term.place};
  }
  return {};
}

void check_use_of_portfolio(const lang::Program& program, const Bars& bars) {
  if (bars.portfolio) return check_rebalance(program);
  const auto [name, term, place] = portfolio_feature_of(program);
  if (name.empty()) return;
  program.source.fail(place,
                      fmt::format("'{}' is for many symbols in one account, so it needs --portfolio{}", name,
                                  name == "rank(x)" ? ". The rank among earlier bars is rank(x, n)" : ""));
}

}  // namespace hullspeed::plan
