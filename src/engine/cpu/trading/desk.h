// Turns each combination's setup into the steps that trade it, sharing all that setups have in common.
#pragma once

#include <map>
#include <unordered_map>

#include "engine/cpu/series/compiler.h"
#include "engine/cpu/trading/follower.h"
#include "engine/cpu/trading/ledger.h"
#include "engine/cpu/trading/trader.h"

namespace hullspeed::cpu {

/// The program's steps point into this, so it must outlive their run.
class Desk {
 public:
  Desk(const Job& job, const Market& market, std::span<const Basis> bases, const plan::Plan& plan,
       SeriesCompiler& series, Program& program, Outcome& outcome);

  /// The steps write the combination's place in the outcome as each range ends.
  void add(const plan::Setup& setup, std::size_t combination);
  /// Call after the last add().
  void finish();

 private:
  /// The six rules, then the series that must be positive for an entry.
  using RulesKey = std::array<plan::NodeId, 10>;
  struct RulesHash {
    std::size_t operator()(const RulesKey& key) const;
  };

  /// A combination with its trade loop, a Follower or a Trader.
  template <class Loop>
  struct Seat {
    Loop loop;
    const plan::Setup* setup;
    std::size_t combination;
  };

  template <class Loop>
  void seat(const Seat<Loop>& seat, std::vector<Seat<Loop>>& waiting);
  template <class Loop>
  void add_tabs(const Seat<Loop>& seat);
  /// Takes the seats away.
  template <class Loop>
  void add_ledgers(std::vector<Seat<Loop>>& seats);
  std::array<SideRules, 2> rules_of(const plan::Setup& setup);
  Positions& positions_of(const plan::Setup& setup);
  Orders& orders_of(const plan::Setup& setup);
  ExitFinder* finder(const Course& course, Reason cause, plan::NodeId distance);
  bool is_series(plan::NodeId id) const {
    return id != plan::no_node && plan_.nodes[id].op != plan::Op::constant;
  }

  const Job& job_;
  const Market& market_;
  std::span<const Basis> bases_;
  const plan::Plan& plan_;
  SeriesCompiler& series_;
  Program& program_;
  Outcome& outcome_;
  Books* books_ = nullptr;                 // Null where a Tab is enough.
  std::vector<Seat<Follower>> followers_;  // Until there are enough to fill a Ledger.
  std::vector<Seat<Trader>> traders_;
  Broadcast whole_size_{datum(1)};
  std::pmr::monotonic_buffer_resource scratch_;
  std::pmr::unordered_map<RulesKey, Positions*, RulesHash> positions_{&scratch_};
  std::unordered_map<RulesKey, Orders, RulesHash> orders_;
  std::map<std::tuple<const Orders*, Bar, Bar, double, Reason, plan::NodeId>, ExitFinder> finders_;
};

}  // namespace hullspeed::cpu
