#include "plan/drawn_series.h"

#include <cmath>
#include <set>

#include "plan/reach.h"

namespace hullspeed::plan {
namespace {

/// For each term, the power of the price that it is proportional to: 1 for an average, and 0 for a ratio.
/// NaN where that is unknown, and for a constant.
std::vector<double> powers_of_price(const lang::Program& program) {
  using lang::Op;
  std::vector<double> powers;
  const auto of = [&](lang::TermId id) { return id == lang::no_term ? not_a_number : powers[id]; };
  const auto of_factor = [&](lang::TermId id) { return program.terms[id].series ? of(id) : 0; };
  const auto power_of = [&](const lang::Term& term) -> double {
    if (term.kind == lang::Term::Kind::column)
      return is_price_column(program.words[term.index]) ? 1 : of(term.a);
    if (term.kind == lang::Term::Kind::calendar) return 0;
    if (!term.series || term.kind != lang::Term::Kind::operation) return not_a_number;
    if (term.op == Op::multiply) return of_factor(term.a) + of_factor(term.b);
    if (term.op == Op::divide) return of_factor(term.a) - of_factor(term.b);
    if (term.op == Op::sqrt) return of(term.a) / 2;
    if (is_among(term.op, {Op::pow, Op::exp})) return not_a_number;
    if (is_among(term.op, {Op::log, Op::rank, Op::bars_since_highest, Op::rank_symbols}) ||
        primitive(term.op).yields == lang::Yields::condition) {
      return 0;
    }
    const bool is_chosen = primitive(term.op).arguments[0] == lang::Argument::condition;
    return is_chosen ? std::fmax(of(term.b), of(term.c)) : std::fmax(of(term.a), of(term.b));
  };
  powers.reserve(program.terms.size());
  for (const lang::Term& term : program.terms) powers.push_back(power_of(term));
  return powers;
}

/// For each term, whether it is made of more than the calendar, the position and constants.
std::vector<bool> read_the_data(const lang::Program& program) {
  using enum lang::Term::Kind;
  std::vector<bool> reads;
  for (const lang::Term& term : program.terms) {
    // A column that the language has a series for, such as `hour`, counts as that series.
    bool own =
        (term.kind == column && term.a == lang::no_term) || term.kind == state || term.kind == supplied;
    for (const lang::TermId id : {term.a, term.b, term.c}) own = own || (id != lang::no_term && reads[id]);
    reads.push_back(own);
  }
  return reads;
}

bool is_condition(const lang::Program& program, const lang::Term& term) {
  const bool passes_on =
      term.kind == lang::Term::Kind::column || is_among(term.op, {lang::Op::lag, lang::Op::expand});
  if (passes_on && term.a != lang::no_term) return is_condition(program, program.terms[term.a]);
  return primitive(term.op).yields == lang::Yields::condition;
}

bool is_price(const lang::Program& program, const lang::Term& term) {
  return term.kind == lang::Term::Kind::column && is_price_column(program.words[term.index]);
}

}  // namespace

std::vector<DrawnSeries> drawn_series(const lang::Program& program) {
  const std::vector<double> powers = powers_of_price(program);
  const std::vector<bool> reads_data = read_the_data(program);
  std::vector<DrawnSeries> drawn;
  std::set<lang::TermId> seen;
  for (const auto* list : {&program.series, &program.compared}) {
    for (const lang::Definition& series : *list) {
      const lang::Term& term = program.terms[series.term];
      if (!reads_data[series.term] || is_condition(program, term) || is_price(program, term)) continue;
      if (seen.insert(series.term).second)
        drawn.push_back({series, std::isnan(powers[series.term]) || powers[series.term] == 1});
    }
  }
  return drawn;
}

}  // namespace hullspeed::plan
