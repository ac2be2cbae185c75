// One graph for a batch of combinations, with equal nodes merged. It is all that an engine sees of a
// strategy.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/value.h"
#include "hullspeed/bars.h"
#include "hullspeed/engine.h"
#include "hullspeed/strategy.h"
#include "lang/orders.h"
#include "lang/primitives.h"
#include "lang/script.h"

namespace hullspeed::lang {
struct SuppliedCall;
}

namespace hullspeed::plan {

using lang::apply;
using lang::Fill;
using lang::is_across_symbols;
using lang::is_among;
using lang::is_bar_by_bar;
using lang::is_filter;
using lang::is_window;
using lang::Op;
using lang::primitive;

using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;

/// What a node is made from, by any way. Each level includes the one before.
enum class Dependence : std::uint8_t {
  bars,      ///< It is the same whatever is traded.
  position,  ///< It is worked out afresh for each combination and range, as they trade.
  entry,     ///< It reads a field for which lang::describes_entry() holds.
};

/// Operands precede their node and, but for that of `expand`, lie in its frame or are constants.
/// No chain of them is longer than lang::Program::longest_chain, so engines may recurse over them.
/// A bar-by-bar operation on constants alone is itself folded into a constant.
struct Node {
  Op op = Op::constant;
  bool condition = false;  ///< Whether the operation yields a condition.
  std::uint8_t frame = 0;  ///< Index into Plan::frames. Constants have 0 and serve any frame.
  Dependence dependence = Dependence::bars;
  NodeId a = no_node;
  NodeId b = no_node;
  NodeId c = no_node;
  std::int32_t n = 0;
  NodeId recalled = no_node;  ///< What `earlier` reads. It is no operand, and may come later in the plan.
  Value constant;

  /// Its operands, and then what it recalls. Any may be absent.
  std::array<NodeId, 4> reads() const { return {a, b, c, recalled}; }
  bool reads_position() const { return dependence != Dependence::bars; }
  /// Whether it is that field of the position.
  bool is(lang::PositionField field) const {
    return op == Op::position && n == static_cast<std::int32_t>(field);
  }
  /// How many earlier bars of its sources it reads, not counting what a running state remembers.
  std::size_t look_back() const { return op == Op::lag || op == Op::earlier ? n : is_window(op) ? n - 1 : 0; }
};

/// The bars of one timeframe. Frame 0 is the data's own.
struct Frame {
  std::size_t count = 0;
  std::span<const std::int32_t>
      visible;  ///< For each bar that reads it, this frame's last finished bar, or -1.
};

/// The conditions of one side: either `hold`, or `enter` and `exit`. Any may be absent.
struct Rules {
  NodeId hold = no_node;
  NodeId enter = no_node;
  NodeId exit = no_node;
};

/// How one combination trades. Its nodes lie in frame 0.
struct Setup {
  Rules long_side;
  Rules short_side;
  Fill fill = Fill::next_open;
  double fee = 0;  ///< Costs lie strictly between -1 and 1.
  double commission = 0;
  double slippage = 0;
  NodeId stop_loss = no_node;
  NodeId take_profit = no_node;
  NodeId trailing_stop = no_node;
  NodeId size = no_node;
  std::int32_t max_bars = 0;  ///< 0 for none.
  double cash = 0;            ///< At the start.

  /// The series that must be positive for an entry. Any may be absent.
  std::array<NodeId, 4> entry_settings() const { return {stop_loss, take_profit, trailing_stop, size}; }
  /// Any may be absent.
  std::array<NodeId, 6> rules() const {
    return {long_side.hold,  long_side.enter,  long_side.exit,
            short_side.hold, short_side.enter, short_side.exit};
  }
  /// Whether a trade can end within a bar.
  bool has_levels() const {
    return stop_loss != no_node || take_profit != no_node || trailing_stop != no_node;
  }
};

/// The settings of the account, the market and the costs that are fixed for a combination.
/// docs/orders.md defines them. A limit or step of 0 means none.
struct BrokerSettings {
  double fee = 0, commission = 0, slippage = 0;
  double cash = 0, point_value = 1;
  double leverage = 0, maintenance = 0, tick = 0, lot = 0;
  double per_unit = 0, per_order = 0, borrow = 0;
  bool takes_nearest_path = false;
};

/// What the broker needs of one combination, besides its Setup's stops, size and `max_bars`.
struct OrderSetup {
  BrokerSettings settings;
  std::vector<lang::OrderClauses<NodeId>> orders;  ///< One for each of Plan::order_kinds.
  NodeId spread = no_node;
  NodeId funding = no_node;
  // A script has these in place of the three above.
  std::vector<lang::CallArguments<NodeId>> calls;
  lang::ScriptProperties<double> properties{};
  double script_spread = 0;
  // Only a portfolio has these.
  std::size_t max_positions = 0;
  NodeId score_rank = no_node;  ///< Each symbol's place by `portfolio.score`.
  NodeId weight = no_node;
};

/// What goes with the Setup of a script that is traded by its lang::ScriptRules.
struct ScriptSizing {
  lang::QuantityType type = lang::QuantityType::fixed;
  double amount = 0;  ///< Units, money, or a percentage.
  double point_value = 1;
  double margin = 0;  ///< The greater of the two sides' shares.
  NodeId conflict = no_node;
};

struct NamedSeries {
  std::string name;
  NodeId node = no_node;
  bool may_be_price = true;  ///< See DrawnSeries.
};

/// The series of a batch of combinations, and how each combination trades on them.
struct Plan {
  std::vector<Node> nodes;
  std::vector<std::span<const double>> inputs;  ///< Each has a value for every bar of its node's frame.
  std::vector<Frame> frames;
  std::vector<std::span<const Value>> given;  ///< Only in a Part.
  std::vector<Setup> setups;                  ///< One for each combination.
  std::vector<NamedSeries> named;  ///< Those that the Planner was asked for, or the roots of a Part.
  bool has_states = false;         ///< Without any, no node is `earlier`.
  std::span<const lang::OrderKind> order_kinds;
  const lang::Script* script = nullptr;  ///< If the strategy is one.
  /// One for each combination if only the broker can trade them, or the plan was made for it. Otherwise none.
  std::vector<OrderSetup> order_setups;
  std::vector<ScriptSizing> sizings;  ///< Only from Planner::plan_by_rules(), one for each combination.

  /// Every series that a combination's broker reads, in a fixed order. Any may be absent.
  std::vector<NodeId> series_for_broker(std::size_t combination) const {
    const OrderSetup& own = order_setups[combination];
    std::vector<NodeId> ids;
    for (const lang::CallArguments<NodeId>& call : own.calls)
      ids.insert(ids.end(), call.all.begin(), call.all.end());
    if (script) return ids;
    ids = {own.spread, own.funding, own.score_rank, own.weight};
    for (const NodeId id : setups[combination].entry_settings()) ids.push_back(id);
    for (const lang::OrderClauses<NodeId>& order : own.orders) {
      for (const NodeId id : order.all()) ids.push_back(id);
    }
    return ids;
  }
};

/// A call of a function that was supplied with the strategy. It points into the Planner.
struct BoundCall {
  const lang::SuppliedCall* call;
  const Bars* bars;   ///< Those of its frame.
  std::size_t input;  ///< Its place in Plan::inputs.
};

/// Throws Error if nothing in it can open a position.
void check_that_it_enters(const lang::Program& program);

/// Binds a strategy to bars, and throws Error for a name or column that they cannot supply.
/// Its plans point into it and into the bars. Several threads may plan at once.
class Planner {
 public:
  /// For combinations of the strategy's grid. The monitor can stop it between calls of supplied functions.
  Planner(const Strategy& strategy, const Bars& bars, std::size_t signal_delay = 0,
          const Monitor* monitor = nullptr);
  /// For those of the job.
  explicit Planner(const Job& job);
  ~Planner();

  /// Plans combinations `begin` up to `end`. Throws an Error that names the first faulty one.
  Plan plan(const Combinations& combinations, std::size_t begin, std::size_t end) const;
  /// Throws what plan() would for those combinations, but calls no supplied function.
  void check(const Combinations& combinations) const;
  /// On the bars of that symbol of a portfolio, or else of 0.
  std::vector<BoundCall> supplied_calls_in(const Plan& plan, std::size_t symbol) const;
  /// Whether the strategy is a script that has lang::ScriptRules. If so, plan_by_rules() plans those.
  bool has_script_rules() const;
  Plan plan_by_rules(const Combinations& combinations) const;
  /// Plans one combination, with its OrderSetup.
  Plan plan_for_broker(std::span<const double> combination) const;
  /// The same, with every named series and rule, used or not.
  Plan plan_with_names(std::span<const double> combination) const;
  /// The same, with the first few of drawn_series() that its trades depend on, or that a script plots.
  Plan plan_for_chart(std::span<const double> combination) const;

  /// The plans of a portfolio are made for its first symbol. This gives one the bars of another.
  void bind_to_symbol(Plan& plan, std::size_t symbol) const;
  /// `portfolio.rebalance` on the portfolio's steps, with one of Plan::named for each combination. It is
  /// empty without that setting.
  Plan plan_rebalancing(const Combinations& combinations) const;

  /// The first thing in the strategy that needs stepping bar by bar, in a user's words. Empty if there is
  /// none.
  std::string stepped_feature() const;

 private:
  struct Bound;
  std::unique_ptr<const Bound> bound_;
};

}  // namespace hullspeed::plan
