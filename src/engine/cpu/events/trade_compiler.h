// Turns each combination's setup into the steps that trade it, sharing all that setups have in common.
#pragma once

#include <map>
#include <unordered_map>

#include "engine/cpu/events/account_batch.h"
#include "engine/cpu/events/script_trades.h"
#include "engine/cpu/events/signal_loop.h"
#include "engine/cpu/events/stop_loop.h"
#include "engine/cpu/series_compiler.h"
#include "trading/metrics.h"

namespace hullspeed::cpu {

/// The pass that adds the trade loops. The steps point into it, so it must outlive their run.
class TradeCompiler {
 public:
  TradeCompiler(const Job& job, const Market& market, std::span<const Basis> bases, const plan::Plan& plan,
                SeriesCompiler& series, StepList& steps, Outcome& outcome);

  /// The steps write the combination's place in the outcome as each range ends.
  void add(const plan::Setup& setup, std::size_t combination);
  /// Call after the last add().
  void finish();
  /// After the run, for each setup of a script. Empty for any other strategy.
  std::vector<bool> needs_stepper() const { return script_ ? script_->needs_stepper() : std::vector<bool>(); }

 private:
  /// The six rules, then the series that must be positive for an entry.
  using RulesKey = std::array<plan::NodeId, 10>;
  struct RulesHash {
    std::size_t operator()(const RulesKey& key) const;
  };

  /// A combination with its trade loop, a SignalLoop or a StopLoop.
  template <class Loop>
  struct PendingLoop {
    Loop loop;
    const plan::Setup* setup;
    std::size_t combination;
  };

  template <class Loop>
  void add_loop(const PendingLoop<Loop>& pending, std::vector<PendingLoop<Loop>>& waiting);
  template <class Loop>
  void add_return_sums(const PendingLoop<Loop>& pending);
  /// Empties `waiting`.
  template <class Loop>
  void add_account_batches(std::vector<PendingLoop<Loop>>& waiting);
  std::array<SideRules, 2> rules_of(const plan::Setup& setup);
  RulesKey key_of(const plan::Setup& setup) const;
  std::vector<Condition> permits_of(const RulesKey& key);
  Positions& positions_of(const plan::Setup& setup);
  RuleOrders& orders_of(const plan::Setup& setup);
  ExitFinder* finder(const ExitContext& context, Reason cause, plan::NodeId distance, ExitFinder* rules);
  bool is_traded(const Tile& tile) const {
    return std::ranges::any_of(job_.ranges, [&](Range range) { return tile.meets(range); });
  }
  bool is_series(plan::NodeId id) const {
    return id != plan::no_node && plan_.nodes[id].op != plan::Op::constant;
  }

  const Job& job_;
  const Market& market_;
  std::span<const Basis> bases_;
  const plan::Plan& plan_;
  SeriesCompiler& series_;
  StepList& steps_;
  Outcome& outcome_;
  ScriptTrades* script_ = nullptr;
  AccountScratch* scratch_ = nullptr;                  // Null where a ReturnSum is enough.
  std::vector<PendingLoop<SignalLoop>> signal_loops_;  // Until there are enough to fill an AccountBatch.
  std::vector<PendingLoop<StopLoop>> stop_loops_;
  Broadcast whole_size_{datum(1)};
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<RulesKey, Positions*, RulesHash> positions_{&arena_};
  std::unordered_map<RulesKey, RuleOrders, RulesHash> orders_;
  std::map<std::tuple<const RuleOrders*, Bar, Bar, double, Reason, plan::NodeId>, ExitFinder> finders_;
};

}  // namespace hullspeed::cpu
