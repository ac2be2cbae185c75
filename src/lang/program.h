// A strategy with its functions and names written out: one flat list of terms, in which equal ones are
// merged. It depends on neither the bars nor the parameters' values.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/time/span.h"
#include "lang/orders.h"
#include "lang/primitives.h"
#include "lang/script.h"
#include "lang/size_limits.h"
#include "lang/source.h"

namespace hullspeed::lang {

class SuppliedValues;

using TermId = std::int32_t;
inline constexpr TermId no_term = -1;

/// A script may have more parameters than there are bits, and then several share one.
inline std::size_t parameter_bit(std::size_t parameter) { return parameter % 64; }

/// Operands precede their term. Only a state leads to a later one.
struct Term {
  enum class Kind : std::uint8_t {
    number,
    parameter,  ///< Number `index`.
    column,     ///< Program::words[index]; or, where the data has no such column, term a, if there is one.
    calendar,   ///< data::CalendarField `index`. That of another time zone names Program::words[number].
    window,     ///< a, which must be a fixed whole number from 1.
    lag,        ///< a, which must be a fixed whole number from 0.
    weight,     ///< a, which must be fixed, above 0 and at most 1.
    percent,    ///< a, which must be fixed and from 0 to 100.
    pair,       ///< a and b, which must be fixed.
    state,      ///< Program::states[index].
    supplied,   ///< Function `index` of Program::supplied. a is its first argument, if it has any.
    argument,   ///< a, which must be fixed. b is the next argument, if there is one.
    /// `op` of a, b and c. A lag or window has its length in b; any other fixed argument is in c.
    /// `expand` comes from frame `index`, and for `position` and `sampled` that is the node's `n`. Any number
    /// may stand for a condition.
    operation,
  };
  Kind kind = Kind::number;
  Op op = Op::constant;
  std::uint8_t frame = 0;  ///< 0 for the data's own bars, or 1 + an index into Program::timeframes.
  TermId a = no_term;
  TermId b = no_term;
  TermId c = no_term;
  std::int32_t index = 0;
  double number = 0;

  // These follow from the above, or from where the term first appeared.
  bool series = false;           ///< Whether it may change from bar to bar.
  std::uint64_t parameters = 0;  ///< The parameter_bit() of each that it depends on.
  int height = 1;
  bool closes_cycle = false;  ///< A lag through which a state reads itself.
  Place place;                ///< For a term of the prelude, the user's call that led to it.
  std::string_view inside;    ///< The function of the prelude that this call names.

  /// Whether it is a series whatever its operands are.
  bool varies_by_itself() const {
    return kind == Kind::column || kind == Kind::calendar || kind == Kind::state || kind == Kind::supplied ||
           (kind == Kind::operation && !is_bar_by_bar(op));
  }
};

/// The rules, then the numeric settings.
enum class Setting : std::uint8_t {
  hold_long,
  enter_long,
  exit_long,
  hold_short,
  enter_short,
  exit_short,
  fee,
  commission,
  slippage,
  stop_loss,
  take_profit,
  trailing_stop,
  size,
  max_bars,
  cash,
  point_value,
  // Only the broker trades with those from here on.
  leverage,
  maintenance,
  tick,
  lot,
  spread,
  per_unit,
  per_order,
  funding,
  borrow,
  // Only a portfolio has those from here on.
  max_positions,
  score,
  weight,
  rebalance,
};
// clang-format off
inline constexpr auto setting_names = std::to_array<std::string_view>({
    "long", "enter_long", "exit_long", "short", "enter_short", "exit_short",
    "fee", "commission", "slippage", "stop_loss", "take_profit", "trailing_stop", "size", "max_bars",
    "account.cash", "market.point_value", "account.leverage", "account.maintenance", "market.tick", "market.lot",
    "cost.spread", "cost.per_unit", "cost.per_order", "cost.funding", "cost.borrow",
    "portfolio.max_positions", "portfolio.score", "portfolio.weight", "portfolio.rebalance"});
// clang-format on
/// The two settings whose value is a word.
inline constexpr std::string_view fill_name = "fill", path_name = "market.path";
inline constexpr double default_cash = 10'000;
inline bool is_rule(Setting setting) { return setting <= Setting::exit_short; }
std::optional<Setting> setting_named(std::string_view name);
/// Every setting that is no rule.
std::vector<std::string> overridable_settings();

/// In the order of data::CalendarField.
inline constexpr auto calendar_names = std::to_array<std::string_view>(
    {"hour", "minute", "weekday", "day_number", "day_of_month", "month", "year", "minutes_left"});

/// A named series, a rule or a setting.
struct Definition {
  std::string name;
  TermId term = no_term;
  Place place;  ///< Of the expression.
};

struct OrderStatement {
  OrderKind kind;
  OrderClauses<TermId> terms{no_term, no_term, no_term, no_term};
  Place place;
};

/// Other bars that the strategy reads: longer ones, those of another symbol, or both.
struct Timeframe {
  data::Span period;  ///< Of no length for a symbol's own bars.
  Place place;
  std::string symbol;  ///< Empty for the one that is traded.
  /// Whether a bar shows from when it opens. Only what is known by then may be read from it.
  bool shows_unfinished = false;
  std::uint8_t seen_from = 0;  ///< The Term::frame that reads it.

  bool has_same_bars(const Timeframe& other) const {
    return period == other.period && symbol == other.symbol && shows_unfinished == other.shows_unfinished &&
           seen_from == other.seen_from;
  }
};

/// What a front end makes of a strategy, and what the planner reads.
struct Program {
  Source source;
  std::shared_ptr<SuppliedValues> supplied;  ///< Null unless functions came with the strategy.
  std::vector<Term> terms;
  std::vector<std::string> words;
  std::vector<Timeframe> timeframes;

  std::vector<Definition> series;  ///< Named series and rules, in the file's order.
  /// The sides of comparisons and crosses, and the prices of entries, each named by its text. Charts draw
  /// them.
  std::vector<Definition> compared;
  std::array<Definition, setting_names.size()> settings;
  std::vector<Definition> states;
  bool fills_at_close = false;
  std::optional<Place> fill_place;
  bool takes_nearest_path = false;

  /// In the file's order, with those that the rules stand for.
  std::vector<OrderStatement> orders;
  /// Whether the six rules among the settings say all that `orders` does.
  bool orders_are_rules = true;

  /// What a Pine script has in place of rules and orders.
  std::optional<Script> script;
  int longest_chain = max_chain;
  std::vector<std::string> notes;  ///< Of its front end, for the user.

  std::vector<TermId> requirements;
  std::vector<std::string> unused_names;  ///< The series and parameters that nothing reads.
  std::vector<std::string> names;         ///< Every name that may stand alone, columns apart.

  const Definition& operator[](Setting setting) const { return settings[static_cast<std::size_t>(setting)]; }
  bool has(Setting setting) const { return (*this)[setting].term != no_term; }
  bool calls_supplied() const { return std::ranges::count(terms, Term::Kind::supplied, &Term::kind) > 0; }
  /// The terms that decide what is traded. Any may be absent.
  std::vector<TermId> trading_terms() const;
  /// The operands of a term, and then the definition if it is a state. Any may be absent.
  std::array<TermId, 4> reads(TermId id) const {
    const Term& term = terms[id];
    return {term.a, term.b, term.c, term.kind == Term::Kind::state ? states[term.index].term : no_term};
  }
};

/// A number serves as a condition by being other than 0.
inline Value as_condition(Value value) { return value.defined() ? truth(!ties_zero(value)) : Value{}; }

/// apply(), with any number allowed where it needs a condition. Undefined for what reads other bars.
inline Value fold(Op op, Value a, Value b, Value c) {
  const auto argument = [op](std::size_t place, Value x) {
    return primitive(op).arguments[place] == Argument::condition ? as_condition(x) : x;
  };
  return is_bar_by_bar(op) ? apply(op, argument(0, a), argument(1, b), argument(2, c)) : Value{};
}

}  // namespace hullspeed::lang
