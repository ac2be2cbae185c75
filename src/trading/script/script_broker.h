// Fills a Pine script's orders as TradingView does. docs/pine.md gives the rules.
#pragma once

#include "trading/broker.h"
#include "trading/script/risk_rules.h"

namespace hullspeed::trading {

/// For each bar in turn, call trade_bar(), read(), call() for each call that runs, and trade_close(). A bar
/// that stays within quiet_range() may be left out, and so may a close at which no call changes anything.
/// It cannot be moved.
class ScriptBroker {
 public:
  ScriptBroker(const lang::Script& script, const plan::OrderSetup& setup, const Market& market,
               std::vector<DetailedTrade>* trades);
  ScriptBroker(const ScriptBroker&) = delete;
  ScriptBroker& operator=(const ScriptBroker&) = delete;

  Account& account() { return account_; }
  const Account& account() const { return account_; }

  void trade_bar(std::size_t bar, const Candle& candle);
  /// NaN for a trade that there is none of.
  double read(lang::AccountQuery query) const;
  /// Runs the script's call of that number. Throws Error for one that stops the run.
  void call(std::size_t number, const CallValues& values, std::size_t bar);
  /// Fills the orders that are for this close.
  void trade_close(std::size_t bar);
  /// Closes all that is held, as a market order would.
  void close_out(std::size_t bar, double price);

  /// It rises with every change. So a call that leaves it alone does so again with the same values, until it
  /// rises.
  std::uint64_t revision() const { return revision_; }
  /// Whether that call would change nothing at present, whatever its prices and amounts.
  bool ignores(std::size_t number, const CallValues& values) const {
    return book_.ignores(script_.calls[number].kind, values);
  }
  /// It is empty if every bar matters.
  QuietRange quiet_range() const;
  /// Those of the brackets as they stand. There are none if a market order is to reverse the position first.
  ExitLevels exit_levels() const;

 private:
  /// An order or a bracket that the price may reach.
  struct Trigger {
    double level = not_a_number;
    int direction = 0;
    std::size_t index = 0;
    bool is_bracket = false;
    bool is_limit = false;
    Reason reason = Reason::signal;
  };

  template <class Visitor>
  void for_each_trigger(Visitor visit) const;
  void fill_market_orders(double price, bool only_immediate);
  void fill_all_due(double price);
  void move_to(double price, int direction);
  void trail(double price);
  void fill(const Trigger& trigger, double price);
  void fill_order(std::size_t index, double price, bool is_limit);
  void fill_bracket(const Trigger& trigger, double price);
  void after_fill();
  void enforce_limits(double price);
  void apply_oca(const StandingOrder& filled, double units);
  double fill_price(double price, int bought, bool is_limit) const;
  void open(const StandingOrder& order, double price, double units);
  template <class Test>
  void reduce(double units, const Exit& exit, Test is_named);
  double margin_call_price() const;
  void check_margin(double price);
  bool is_ambiguous() const;
  double read_trade(lang::AccountQuery query) const;

  const lang::Script& script_;
  const Properties& properties_;
  const Market& market_;
  double half_spread_;
  bool has_margin_;
  std::vector<DetailedTrade> own_trades_;  // For a script that reads them, if no one else keeps them.
  std::vector<DetailedTrade>* trades_;
  Account account_;
  ScriptBook book_;
  RiskRules risk_;
  std::array<double, 2> most_held_{};  // Long, short.
  std::size_t bar_ = 0;
  Candle candle_{};
  bool past_open_ = false;
  bool must_close_ = false;  // For a risk rule.
  mutable std::size_t counted_trades_ = 0, losing_trades_ = 0;
  std::uint64_t revision_ = 0;
};

}  // namespace hullspeed::trading
