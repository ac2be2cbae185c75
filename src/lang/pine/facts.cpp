// Works out what is known of a new term from what is known of its operands.
#include <algorithm>
#include <tuple>

#include "data/time/calendar.h"
#include "lang/pine/graph.h"

namespace hullspeed::pine {
namespace {

using Bounds = std::pair<double, double>;
constexpr Bounds unbounded{-infinity, infinity};

Bounds bounds_of_four(std::initializer_list<double> corners) {
  if (std::ranges::any_of(corners, [](double x) { return std::isnan(x); })) return unbounded;
  return std::minmax(corners);
}

bool excludes_zero(const Facts& x) { return x.low > 0 || x.high < 0; }

/// Rounding keeps order, so the same arithmetic on the bounds gives true bounds.
Bounds bounds_of(Op op, const Facts& a, const Facts& b, const Facts& c) {
  constexpr double tie = 1e-6;  // A value that ties a whole number floors to it.
  if (op == Op::negate) return {-a.high, -a.low};
  if (op == Op::abs) return {std::max({0.0, a.low, -a.high}), std::max(a.high, -a.low)};
  if (op == Op::sqrt) return {std::sqrt(std::max(0.0, a.low)), std::sqrt(std::max(0.0, a.high))};
  if (op == Op::floor) return {std::floor(a.low), std::floor(a.high + tie)};
  if (op == Op::add) return bounds_of_four({a.low + b.low, a.high + b.high});
  if (op == Op::subtract) return bounds_of_four({a.low - b.high, a.high - b.low});
  if (op == Op::multiply)
    return bounds_of_four({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  if (op == Op::divide && excludes_zero(b))
    return bounds_of_four({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  if (op == Op::min) return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (op == Op::max) return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (op == Op::choose) return {std::min(b.low, c.low), std::max(b.high, c.high)};
  if (op == Op::sum_since && b.low >= 0) return {b.low, infinity};
  if (op == Op::value_when) return {b.low, b.high};
  if (op == Op::bars_since_highest) return {0, b.high - 1};
  if (lang::is_among(op, {Op::lag, Op::expand, Op::highest, Op::lowest})) return {a.low, a.high};
  if (lang::is_among(op, {Op::sum, Op::wma, Op::smooth, Op::smooth_over_gaps}) && a.low > 0)
    return {a.low / 2, infinity};
  return unbounded;
}

/// Whether the operation has a value wherever its operands do, once any window is full.
bool keeps_values(Op op, const Facts& a, const Facts& b) {
  if (op == Op::divide) return excludes_zero(b);
  if (op == Op::sqrt) return a.low >= 0;
  if (op == Op::log) return a.low > 0;
  if (op == Op::pow) return a.low > 0 || (b.known && b.low >= 0 && b.low == std::floor(b.low));
  return op != Op::sampled && op != Op::position;
}

bool is_always_whole(Op op, const Facts& a, const Facts& b, const Facts& c) {
  if (lang::is_among(op, {Op::choose, Op::value_when, Op::sum_since})) return b.is_whole && c.is_whole;
  if (lang::is_among(op,
                     {Op::negate, Op::abs, Op::add, Op::subtract, Op::multiply, Op::min, Op::max, Op::lag}))
    return a.is_whole && b.is_whole;
  return op == Op::floor || op == Op::bars_since_highest;
}

Facts certain(Value value) {
  Facts facts{value, infinity, -infinity, value.defined(), true, value.is_true() || value.is_false()};
  facts.is_whole = !value.defined() || value.value == std::floor(value.value);
  if (value.defined()) facts.low = facts.high = value.value;
  return facts;
}

}  // namespace

Facts Graph::facts_of(const Term& term) const {
  using enum Term::Kind;
  const Facts absent = certain(datum(0));
  const auto of = [&](TermId id) -> const Facts& { return id == no_term ? absent : facts_[id]; };
  const Facts &a = of(term.a), &b = of(term.b), &c = of(term.c);
  switch (term.kind) {
    case number: return certain(datum(term.number));
    case parameter:
    case calendar: return {.is_total = true, .is_gapless = true};
    case column: {
      const std::string& name = words_[term.index];
      // The reader lets no price be empty, or 0 or less. The volume is taken to have no empty cell either.
      return {.low = name == "volume" ? -infinity : 1e-300, .is_total = name != "volume", .is_gapless = true};
    }
    case supplied:
    case argument:
    case state: return {};
    case window:
    case Term::Kind::lag:
    case weight:
    case percent:
    case pair: return a;
    case Term::Kind::operation: break;
  }
  const lang::Primitive& row = primitive(term.op);
  if (is_bar_by_bar(term.op) && a.known && b.known && c.known)
    return certain(lang::fold(term.op, *a.known, *b.known, *c.known));

  Facts facts;
  facts.is_refused = a.is_refused || b.is_refused || c.is_refused;
  facts.is_condition = row.yields == lang::Yields::condition || (term.op == Op::lag && a.is_condition);
  std::tie(facts.low, facts.high) = facts.is_condition ? Bounds{0, 1} : bounds_of(term.op, a, b, c);
  facts.is_whole = facts.is_condition || is_always_whole(term.op, a, b, c);
  const bool keeps = keeps_values(term.op, a, b);
  const bool fills_gaps =
      term.op == Op::choose && terms_[term.a].op == Op::defined && terms_[term.a].a == term.b;
  facts.is_total =
      row.undefined_with == lang::UndefinedWith::nothing ||
      (keeps && is_bar_by_bar(term.op) && a.is_total && (b.is_total || fills_gaps) && c.is_total);
  // A choice that changes may go back to a branch that is still warming up.
  const bool may_go_back = term.op == Op::choose && terms_[term.a].series && !(b.is_total && c.is_total);
  facts.is_gapless =
      facts.is_total || (keeps && !may_go_back && a.is_gapless && b.is_gapless && c.is_gapless);
  return facts;
}

}  // namespace hullspeed::pine
