#include "engine/cpu/events/exits.h"

namespace hullspeed::cpu {

EntrySignal next_entry(const Tile& tile, const RuleOrders& orders, Bar bar, std::size_t waiting) {
  if (waiting != no_side) {
    const Bar released = first_set(bar, tile.count, orders.releases(tile, waiting));
    bar = first_set(bar, released, orders.enters(tile, 1 - waiting));
    if (bar == tile.count) return {bar, waiting, 0};
  }
  bar = orders.first_entry(tile, bar, tile.count);
  if (bar == tile.count) return {bar, no_side, 0};
  return {bar, test(orders.enters(tile, 1), bar), orders.slot_of(tile, bar)};
}

const Exit& ExitFinder::find(const Tile& tile, const EntrySignal& trade, const CarriedLevel& carried,
                             Bar last) const {
  Exit& exit = as<Exit>()[trade.slot];
  if (exit.tag != tag_of(serial_, trade)) {
    exit = cause_ == Reason::signal ? by_rules(tile, trade) : by_level(tile, trade, carried, last);
    exit.ratio = ratio_of(context_.fills[tile.start + trade.signal_bar() + context_.delay], exit.price,
                          sign_of(trade.side()), context_.slippage);
    exit.tag = tag_of(serial_, trade);
  }
  return exit;
}

Exit ExitFinder::by_rules(const Tile& tile, const EntrySignal& trade) const {
  const RuleOrders& rules = *context_.orders;
  const Bar due =
      context_.max_bars > 0 ? trade.signal_bar() + context_.delay + context_.max_bars : tile.count;
  const Bar signal = first_set(std::max<Bar>(trade.signal_bar() + 1, 0), std::min(tile.count, due + 1),
                               rules.leaves(tile, trade.side()));
  const bool timed = due < signal;
  const Bar bar = std::min(signal, due);
  if (bar == tile.count) return {.when = static_cast<std::uint32_t>(4 * bar)};
  return {.when = static_cast<std::uint32_t>(4 * bar + (timed ? Exit::by_time : Exit::by_signal)),
          .next = next_entry(tile, rules, bar + timed,
                             timed && rules.holds(trade.side()) ? trade.side() : no_side),
          .price = context_.fills[std::min<std::size_t>(tile.start + bar + context_.delay,
                                                        context_.fills.size() - 1)]};
}

Exit ExitFinder::by_level(const Tile& tile, const EntrySignal& trade, const CarriedLevel& carried,
                          Bar last) const {
  const double towards = direction(trade.side());
  const Value distance = distance_of(tile, trade, carried);
  const double* near = (towards > 0 ? context_.candles->high : context_.candles->low).data() + tile.start;
  const double* far = (towards > 0 ? context_.candles->low : context_.candles->high).data() + tile.start;
  double anchor = trade.signal_bar() < 0
                      ? carried.anchor
                      : trading::entry_fill(context_.fills[tile.start + trade.signal_bar() + context_.delay],
                                            sign_of(trade.side()), context_.slippage);

  // A level and its size are both at most anchor * scale. The distance's value counts as well as its size,
  // which may be the smaller. A price that ties the level is no larger than twice that, so one that is short
  // of the level by ten tolerances of it cannot reach it.
  const double scale = 1 + std::max(distance.size, std::abs(distance.value));
  const double trigger = towards + distance.value - 10 * tie_tolerance * scale;
  const Bar end = std::min(last + 1, tile.count);
  for (Bar bar = std::max<Bar>(trade.signal_bar() + 1, 0); bar < end; ++bar) {
    if (cause_ != Reason::trailing_stop) {
      bar += tile.kernels.first_reaching(near + bar, end - bar, towards, anchor * trigger);
      if (bar == end) break;
    }
    if (towards * near[bar] >= anchor * trigger) {
      const Value level = trading::level_at(anchor, distance, towards);
      const double open = context_.candles->open[tile.start + bar];
      const bool gapped = trading::reaches(datum(open), level, towards);
      if (gapped || trading::reaches(datum(near[bar]), level, towards)) {
        const std::size_t waiting = context_.orders->holds(trade.side()) ? trade.side() : no_side;
        return {.when = static_cast<std::uint32_t>(4 * bar + (gapped ? Exit::at_open : Exit::within)),
                .next = next_entry(tile, *context_.orders, bar, waiting),
                .price = gapped ? open : level.value,
                .anchor = anchor};
      }
    }
    if (cause_ == Reason::trailing_stop)
      anchor = towards > 0 ? std::min(anchor, far[bar]) : std::max(anchor, far[bar]);
  }
  return {.when = static_cast<std::uint32_t>(4 * tile.count), .anchor = anchor};
}

}  // namespace hullspeed::cpu
