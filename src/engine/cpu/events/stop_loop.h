// The trade loop for any combination, which jumps from each entry to the earliest of its exits.
#pragma once

#include "engine/cpu/events/exits.h"

namespace hullspeed::cpu {

/// The causes that can end a combination's trades, and what its open trade has carried over for each.
class ExitCauses {
 public:
  /// All but `rules` may be null.
  ExitCauses(ExitFinder* rules, ExitFinder* stop_loss, ExitFinder* trailing_stop, ExitFinder* take_profit)
      : rules_(rules), levels_{stop_loss, trailing_stop, take_profit} {}

  void declare_inputs(StepList& steps) const;
  bool trails() const { return levels_[trailing] != nullptr; }
  /// A cause that the combination lacks repeats the rules' exit, which changes nothing.
  ExitFinder::Found found(Reason cause) const {
    const ExitFinder* finder = cause == Reason::stop_loss       ? levels_[fixed]
                               : cause == Reason::trailing_stop ? levels_[trailing]
                               : cause == Reason::take_profit   ? levels_[target]
                                                                : nullptr;
    return (finder ? finder : rules_)->found();
  }

  /// Has each cause find the trade's exit, unless it has.
  void find(const Tile& tile, EntrySignal trade) const;
  /// Of two stops that were found at the same moment, whether the trailing one is nearer.
  bool trails_nearer(EntrySignal trade) const;
  /// Keeps what the next tile needs of a trade whose exits were found beyond this one.
  void carry(EntrySignal trade);

 private:
  enum Level : std::uint8_t { fixed, trailing, target };

  ExitFinder* rules_;
  std::array<ExitFinder*, 3> levels_;
  std::array<CarriedLevel, 3> carried_;
};

/// Trades one combination over one range, a tile at a time.
class StopLoop {
 public:
  StopLoop(const ExitContext& context, const ExitCauses& causes, Exact size)
      : orders_(context.orders),
        fills_(context.fills.data()),
        delay_(context.delay),
        causes_(causes),
        size_(size) {}

  void declare_inputs(StepList& steps) const {
    steps.use(orders_);
    steps.use(size_.array);
    causes_.declare_inputs(steps);
  }

  /// As SignalLoop::run.
  template <class Recorder>
  void run(const Tile& tile, Range range, Recorder& recorder) {
    const RangeInTile part(tile, range, delay_);
    causes_.trails() ? trade<true>(tile, part, recorder) : trade<false>(tile, part, recorder);
  }

 private:
  static const Exit* earlier(const Exit* first, const Exit* second) {
    return second->when < first->when ? second : first;
  }

  template <bool trails, class Recorder>
  void trade(const Tile& tile, const RangeInTile& part, Recorder& kept) {
    Recorder recorder = kept;  // A local copy stays in registers.
    EntrySignal open = open_;
    const Operand sizes = size_.in(tile);
    const ExitFinder::Found signals = causes_.found(Reason::signal), stops = causes_.found(Reason::stop_loss),
                            trailers = causes_.found(Reason::trailing_stop),
                            targets = causes_.found(Reason::take_profit);
    const Bar delay = delay_;
    const double* fills = fills_ + tile.start + delay;
    const auto exits_end =
        static_cast<std::uint32_t>(std::min(4 * part.end, 4 * part.signals_end + Exit::by_signal));
    const auto enter = [&](EntrySignal entry) {
      open = entry;
      if (open.signal_bar() >= part.signals_end) return false;
      recorder.enter(open.signal_bar() + delay, sign_of(open.side()), fills[open.signal_bar()],
                     sizes[open.signal_bar()].value);
      return true;
    };

    bool is_open = recorder.side() != 0 || enter(next_entry(tile, *orders_, part.begin, open.side()));
    while (is_open) {
      if (!(signals.has(open) && stops.has(open) && targets.has(open) && (!trails || trailers.has(open))))
          [[unlikely]] {
        causes_.find(tile, open);
      }
      const Exit *signal = &signals.of(open), *target = &targets.of(open), *fixed = &stops.of(open),
                 *stop = fixed;
      if constexpr (trails) {
        const Exit* trailer = &trailers.of(open);
        const bool drawn = trailer->when == fixed->when && trailer->when < exits_end;
        stop = drawn && causes_.trails_nearer(open) ? trailer : earlier(fixed, trailer);
      }
      // A stop wins a draw with the target.
      const Exit* exit = earlier(signal, earlier(stop, target));
      if (exit->when >= exits_end) break;
      const Reason reason = exit == signal
                                ? (exit->phase() == Exit::by_time ? Reason::max_bars : Reason::signal)
                            : exit == target ? Reason::take_profit
                            : exit == fixed  ? Reason::stop_loss
                                             : Reason::trailing_stop;
      const bool ambiguous =
          ((stop->when ^ target->when) | (target->when ^ exit->when) | (exit->phase() ^ Exit::within)) == 0;
      recorder.exit(exit->bar() + (exit->phase() >> 1 & delay), *exit, reason, ambiguous);
      is_open = enter(exit->next);
    }
    if (is_open) causes_.carry(open);
    open_ = {open.signal_bar() - tile.count, open.side(), 0};
    kept = recorder;
  }

  RuleOrders* orders_;
  const double* fills_;
  Bar delay_;
  ExitCauses causes_;
  Exact size_;
  EntrySignal open_;  // While flat, its side is the one that is waiting.
};

}  // namespace hullspeed::cpu
