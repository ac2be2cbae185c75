#include "engine/gpu/traders.h"

#include <algorithm>

namespace hullspeed::gpu {
namespace {

static_assert(sizeof(Tally) == sizeof(wire::Sums) &&
                  offsetof(Tally, downside) == offsetof(wire::Sums, downside),
              "The kernels write a Tally as a wire::Sums.");

/// Guessing doubles the work, which pays only while a thread for each trader would leave a device idle.
constexpr std::size_t most_guessing_traders = 8192;

wire::Setup wired(const plan::Setup& setup, const Schedule& schedule) {
  const auto rules = [&](const plan::Rules& side) {
    return wire::Rules{schedule.operand(side.hold), schedule.operand(side.enter),
                       schedule.operand(side.exit)};
  };
  return {.long_side = rules(setup.long_side),
          .short_side = rules(setup.short_side),
          .stop_loss = schedule.operand(setup.stop_loss),
          .take_profit = schedule.operand(setup.take_profit),
          .trailing_stop = schedule.operand(setup.trailing_stop),
          .size = schedule.operand(setup.size),
          .fee = setup.fee,
          .commission = setup.commission,
          .slippage = setup.slippage,
          .max_bars = setup.max_bars,
          .fills_at_open = setup.fill == plan::Fill::next_open};
}

std::vector<wire::u32> day_end_bits(const Market& market) {
  std::vector<wire::u32> words(words_of(market.close().size()));
  for (const std::int32_t bar : market.days().last_bar) words[bar / 32] |= 1U << bar % 32;
  return words;
}

}  // namespace

Roots::Roots(const plan::Plan& plan) {
  const auto add = [](std::vector<plan::NodeId>& list, std::initializer_list<plan::NodeId> ids) {
    for (const plan::NodeId id : ids) {
      if (id != plan::no_node) list.push_back(id);
    }
  };
  for (const plan::Setup& setup : plan.setups) {
    add(settings, {setup.stop_loss, setup.take_profit, setup.trailing_stop, setup.size});
    for (const plan::Rules& side : {setup.long_side, setup.short_side})
      add(all, {side.hold, side.enter, side.exit});
  }
  all.insert(all.end(), settings.begin(), settings.end());
}

Traders::Traders(const Job& job, const Market& market, const plan::Plan& plan, Schedule& schedule)
    : count_(plan.setups.size() * job.ranges.size()) {
  Layout& layout = schedule.layout;
  std::vector<wire::Setup> setups;
  setups.reserve(plan.setups.size());
  bool has_stops = false, fills_at_open = false;
  for (const plan::Setup& setup : plan.setups) {
    const wire::Setup& added = setups.emplace_back(wired(setup, schedule));
    has_stops |= (added.stop_loss | added.take_profit | added.trailing_stop) != 0;
    fills_at_open |= added.fills_at_open != 0;
  }
  std::vector<wire::Span> spans;
  for (const Range& range : job.ranges) {
    spans.push_back({static_cast<int>(range.begin), static_cast<int>(range.end)});
    longest_range_ = std::max<std::uint64_t>(longest_range_, range.end - range.begin);
  }

  const Needs needs = needs_of(job.metrics);
  session_.setups = layout.give(std::move(setups));
  session_.spans = layout.give(std::move(spans));
  session_.ranges = job.ranges.size();
  session_.close = layout.lend(market.close());
  if (fills_at_open) session_.fill_open = layout.lend(market.fills(plan::Fill::next_open));
  if (has_stops) {
    session_.open = layout.lend<double>(market.candles().open);
    session_.high = layout.lend<double>(market.candles().high);
    session_.low = layout.lend<double>(market.candles().low);
  }
  if (needs.daily) session_.day_ends = layout.give(day_end_bits(market));
  session_.needs_equity = needs.equity;
  if (longest_range_ > wire::stretch_bars && count_ <= most_guessing_traders) {
    session_.stretches = (longest_range_ + wire::stretch_bars - 1) / wire::stretch_bars;
    session_.guesses = layout.reserve(count_ * session_.stretches * sizeof(wire::Guess));
  }
  session_.sums = layout.reserve(count_ * sizeof(wire::Sums));
  if (job.keep_trades) {
    // A bar can close two trades, by an order and then by a stop. So any one trader's fit, and usually
    // many's.
    room_for_trades_ = 2 * longest_range_ * std::min<std::uint64_t>(count_, 8);
    session_.closed = layout.reserve(room_for_trades_ * sizeof(wire::Closed));
    firsts_ = layout.reserve(count_ * sizeof(wire::u64));
  }
  session_offset_ = layout.give(std::vector{session_});
}

std::vector<Tally> Traders::tally(Runner::Turn& turn) const {
  const std::uint64_t steps_a_bar = 4;
  if (session_.guesses != 0) {
    turn.run(Stage{Kernel::guess, session_offset_, 1, count_ * session_.stretches,
                   steps_a_bar * 2 * wire::stretch_bars});
  }
  turn.run(Stage{Kernel::trade, session_offset_, 1, count_, steps_a_bar * longest_range_});
  return turn.read<Tally>(session_.sums, count_);
}

std::vector<std::vector<Trade>> Traders::list_trades(Runner::Turn& turn,
                                                     const std::vector<Tally>& tallies) const {
  wire::Session listing = session_;
  listing.firsts = firsts_;
  turn.write(session_offset_, std::vector{listing});

  std::vector<std::vector<Trade>> lists(count_);
  for (std::size_t begin = 0, end = 0; begin < count_; begin = end) {
    std::vector<wire::u64> firsts;
    std::uint64_t total = 0;
    for (; end < count_ && total + static_cast<std::uint64_t>(tallies[end].trades) <= room_for_trades_;
         ++end) {
      firsts.push_back(total);
      total += static_cast<std::uint64_t>(tallies[end].trades);
    }
    if (end == begin)
      throw Error("The GPU reported more trades than there can be. Its driver may be faulty.");
    turn.write(firsts_ + begin * sizeof(wire::u64), firsts);
    turn.run(Stage{.kernel = Kernel::trade,
                   .table = session_offset_,
                   .threads = end,
                   .steps = longest_range_,
                   .first = begin});
    const auto closed = turn.read<wire::Closed>(session_.closed, total);
    for (std::size_t trader = begin; trader < end; ++trader) {
      const auto own = std::span(closed).subspan(firsts[trader - begin], std::size_t(tallies[trader].trades));
      for (const wire::Closed& trade : own) {
        lists[trader].push_back({std::size_t(trade.entry_bar), std::size_t(trade.exit_bar), trade.side,
                                 trade.entry_price, trade.exit_price, 100 * trade.net,
                                 static_cast<Reason>(trade.reason), trade.ambiguous != 0});
      }
    }
  }
  return lists;
}

}  // namespace hullspeed::gpu
