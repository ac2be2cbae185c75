#include "engine/cpu/events/exits.h"

namespace hullspeed::cpu {
namespace {

[[gnu::always_inline]] inline EntrySignal entry_after(const Tile& tile, const RuleOrders& orders, Bar bar,
                                                      std::size_t waiting) {
  if (waiting != no_side) {
    const Bar released = first_set(bar, tile.count, orders.releases(tile, waiting));
    bar = first_set(bar, released, orders.enters(tile, 1 - waiting));
    if (bar == tile.count) return {bar, waiting, 0};
  }
  bar = orders.next_entering(bar);
  if (bar == tile.count) return {bar, no_side, 0};
  return {bar, test(orders.enters(tile, 1), bar), orders.slot_of(tile, bar)};
}

}  // namespace

EntrySignal next_entry(const Tile& tile, const RuleOrders& orders, Bar bar, std::size_t waiting) {
  return entry_after(tile, orders, bar, waiting);
}

void ExitFinder::begin_tile(Tile& tile) {
  serial_ = std::uint64_t{++tile.finder_serials} << 32;
  if (!rules_) {
    unstopped_.clear();
    // A signal on the last bar of all has no open to fill at.
    const Bar end = std::min(tile.count, std::ssize(context_.fills) - tile.start - context_.delay);
    EntrySignal trade = entry_after(tile, *context_.orders, 0, no_side);
    while (trade.signal_bar() < end) {
      unstopped_.push_back(trade);
      const Exit& exit = find(tile, trade, {});
      if (exit.bar() == tile.count) break;
      trade = exit.next;
    }
    return;
  }
  distances_ = distance_.in(tile);
  // Each search takes long to give its answer, so the processor runs ahead only if no branch waits for that.
  for (const EntrySignal trade : rules_->unstopped_) begin_search(tile, trade, {});
  // Nor can it predict which have a candidate, so those are first listed without a branch.
  std::vector<EntrySignal>& chosen = rules_->with_candidates_;
  chosen.resize(rules_->unstopped_.size());
  std::size_t candidates = 0;
  for (const EntrySignal trade : rules_->unstopped_) {
    Exit& exit = exit_of(trade);
    const bool has_candidate = exit.bar() < search_end(tile, trade);
    exit.tag = tag_of(serial_, trade);
    exit.when += -std::uint32_t{!has_candidate} & (static_cast<std::uint32_t>(4 * tile.count) - exit.when);
    chosen[candidates] = trade;
    candidates += has_candidate;
  }
  for (const EntrySignal trade : std::span(chosen).first(candidates)) {
    end_search(tile, trade, {});
    finish(tile, trade);
  }
}

const Exit& ExitFinder::find(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const {
  if (found().has(trade)) return exit_of(trade);
  if (rules_) {
    begin_search(tile, trade, carried);
    end_search(tile, trade, carried);
  } else {
    by_rules(tile, trade);
  }
  finish(tile, trade);
  return exit_of(trade);
}

inline void ExitFinder::finish(const Tile& tile, EntrySignal trade) const {
  Exit& exit = exit_of(trade);
  exit.tag = tag_of(serial_, trade);
  exit.ratio = ratio_of(entry_price(tile, trade), exit.price, sign_of(trade.side()), context_.slippage);
}

inline void ExitFinder::by_rules(const Tile& tile, EntrySignal trade) const {
  Exit& exit = exit_of(trade);
  const RuleOrders& rules = *context_.orders;
  const Bar due =
      context_.max_bars > 0 ? trade.signal_bar() + context_.delay + context_.max_bars : tile.count;
  const Bar signal = rules.next_leaving(trade.side(), std::max<Bar>(trade.signal_bar() + 1, 0));
  const bool timed = due < signal;
  const Bar bar = std::min(signal, due);
  exit.when = static_cast<std::uint32_t>(4 * bar);
  if (bar == tile.count) return;
  exit.when += timed ? Exit::by_time : Exit::by_signal;
  exit.next =
      entry_after(tile, rules, bar + timed, timed && rules.holds(trade.side()) ? trade.side() : no_side);
  exit.price =
      context_.fills[std::min<std::size_t>(tile.start + bar + context_.delay, context_.fills.size() - 1)];
}

inline Bar ExitFinder::search_end(const Tile& tile, EntrySignal trade) const {
  return std::min(rules_->exit_of(trade).bar() + 1, tile.count);
}

// A level and its size are both at most anchor * scale. The distance's value counts as well as its size,
// which may be the smaller. A price that ties the level is no larger than twice that, so one that is short of
// the level by ten tolerances of it cannot reach it.
inline Bar ExitFinder::next_candidate(const Tile& tile, EntrySignal trade, Value distance, Bar from) const {
  const double towards = direction(trade.side());
  const double scale = 1 + std::max(distance.size, std::abs(distance.value));
  const double trigger = towards + distance.value - 10 * tie_tolerance * scale;
  const Bar first = tile.start + from, count = std::max<Bar>(0, search_end(tile, trade) - from);
  const Bar readable = std::ssize(context_.candles->high) - first;
  const double *near = near_prices(trade.side()) + first, *far = near_prices(1 - trade.side()) + first;
  double& anchor = exit_of(trade).anchor;
  return from +
         static_cast<Bar>(
             cause_ == Reason::trailing_stop
                 ? tile.kernels.first_reaching_trailing(near, far, count, readable, towards, trigger, anchor)
                 : tile.kernels.first_reaching(near, count, readable, towards, anchor * trigger));
}

inline void ExitFinder::begin_search(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const {
  Exit& exit = exit_of(trade);
  exit.anchor = trade.signal_bar() < 0
                    ? carried.anchor
                    : trading::entry_fill(entry_price(tile, trade), sign_of(trade.side()), context_.slippage);
  const Bar from = std::max<Bar>(trade.signal_bar() + 1, 0);
  exit.when = static_cast<std::uint32_t>(4 * next_candidate(tile, trade, distance_of(trade, carried), from));
}

inline void ExitFinder::end_search(const Tile& tile, EntrySignal trade, const CarriedLevel& carried) const {
  Exit& exit = exit_of(trade);
  const double towards = direction(trade.side());
  for (Bar bar = exit.bar(); bar < search_end(tile, trade);) {
    const Value distance = distance_of(trade, carried),
                level = trading::level_at(exit.anchor, distance, towards);
    const double open = context_.candles->open[tile.start + bar];
    const bool gapped = trading::reaches(datum(open), level, towards);
    if (gapped || trading::reaches(datum(near_prices(trade.side())[tile.start + bar]), level, towards)) {
      const std::size_t waiting = context_.orders->holds(trade.side()) ? trade.side() : no_side;
      exit.when = static_cast<std::uint32_t>(4 * bar + (gapped ? Exit::at_open : Exit::within));
      exit.next = entry_after(tile, *context_.orders, bar, waiting);
      exit.price = gapped ? open : level.value;
      return;
    }
    const double far = near_prices(1 - trade.side())[tile.start + bar];
    if (cause_ == Reason::trailing_stop)
      exit.anchor = towards > 0 ? std::min(exit.anchor, far) : std::max(exit.anchor, far);
    bar = next_candidate(tile, trade, distance, bar + 1);
  }
  exit.when = static_cast<std::uint32_t>(4 * tile.count);
}

}  // namespace hullspeed::cpu
