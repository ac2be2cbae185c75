#include "engine/gpu/device_trading.h"

#include <algorithm>

namespace hullspeed::gpu {
namespace {

Tally unwired(const wire::Tally& sums) {
  Tally tally{.trades = sums.trades,
              .ambiguous = sums.ambiguous,
              .held_closes = sums.held_closes,
              .equity = sums.equity,
              .trough = sums.trough,
              .cash = sums.cash};
  std::ranges::copy(sums.trade_sums, tally.trade_sums.begin());
  std::ranges::copy(sums.day_sums, tally.day_sums.begin());
  std::ranges::copy(sums.money_sums, tally.money_sums.begin());
  return tally;
}

/// Guessing doubles the work, which pays only while a thread for each trader would leave a device idle.
constexpr std::size_t most_guessing_traders = 8192;
constexpr std::uint64_t steps_a_bar = 4, stretch_bars = wire::stretch_bars;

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

TradingInputs::TradingInputs(const plan::Plan& plan) {
  const auto is_given = [](plan::NodeId id) { return id != plan::no_node; };
  for (const plan::Setup& setup : plan.setups) {
    std::ranges::copy_if(setup.entry_settings(), std::back_inserter(settings), is_given);
    std::ranges::copy_if(setup.rules(), std::back_inserter(all), is_given);
  }
  all.insert(all.end(), settings.begin(), settings.end());
}

DeviceTrading::DeviceTrading(const Job& job, const Market& market, const plan::Plan& plan, Schedule& schedule)
    : count_(plan.setups.size() * job.ranges.size()) {
  Layout& layout = schedule.layout;
  std::vector<wire::Setup> setups;
  setups.reserve(plan.setups.size());
  bool has_stops = false, fills_at_open = false;
  for (const plan::Setup& setup : plan.setups) {
    const wire::Setup& added = setups.emplace_back(wired(setup, schedule));
    has_stops |= setup.has_levels();
    fills_at_open |= added.fills_at_open != 0;
  }
  std::vector<wire::Span> spans;
  for (const Range& range : job.ranges) {
    spans.push_back({static_cast<int>(range.begin), static_cast<int>(range.end)});
    longest_range_ = std::max<std::uint64_t>(longest_range_, range.end - range.begin);
  }

  const Needs needs = needs_of(job.metrics);
  job_.setups = layout.give(std::move(setups));
  job_.spans = layout.give(std::move(spans));
  job_.ranges = job.ranges.size();
  job_.combinations = plan.setups.size();
  job_.words = (market.close().size() + wire::word_bars - 1) / wire::word_bars;
  job_.signals = layout.reserve(job_.words * job_.combinations * sizeof(wire::Signals));
  job_.close = layout.lend(market.close());
  if (fills_at_open) job_.fill_open = layout.lend(market.fills(plan::Fill::next_open));
  if (has_stops) {
    job_.open = layout.lend<double>(market.candles().open);
    job_.high = layout.lend<double>(market.candles().high);
    job_.low = layout.lend<double>(market.candles().low);
  }
  if (needs >= Needs::days) job_.day_ends = layout.give(day_end_bits(market));
  job_.needs_equity = needs >= Needs::equity;
  if (stretches() > 1 && count_ <= most_guessing_traders)
    job_.guesses = layout.reserve(count_ * stretches() * sizeof(wire::Guess));
  job_.progress = layout.reserve(count_ * sizeof(wire::Progress));
  job_.unfinished = layout.reserve(sizeof(wire::u32));
  job_.sums = layout.reserve(count_ * sizeof(wire::Tally));
  if (job.keep_trades) {
    // A bar can close two trades, by an order and then by a stop. So any one trader's fit, and usually
    // many's.
    room_for_trades_ = 2 * longest_range_ * std::min<std::uint64_t>(count_, 8);
    job_.closed = layout.reserve(room_for_trades_ * sizeof(wire::ClosedTrade));
    firsts_ = layout.reserve(count_ * sizeof(wire::u64));
  }
  job_offset_ = layout.give(std::vector{job_});
}

void DeviceTrading::trade(Runner::Lock& device, std::size_t begin, std::size_t end) const {
  const std::uint64_t bars =
      std::min<std::uint64_t>(longest_range_, stretch_bars * wire::stretches_in_a_launch);
  std::uint64_t launches = 0;
  do {
    // A trader may start again once.
    if (launches > 2 * (stretches() / wire::stretches_in_a_launch + 1))
      throw Error("The GPU does not finish its trades. Its driver may be faulty; use --engine cpu.");
    device.write(job_.unfinished, std::vector<wire::u32>{0});
    device.run(Stage{Kernel::trade, job_offset_, launches++, end, steps_a_bar * bars, begin});
  } while (device.read<wire::u32>(job_.unfinished, 1).front() > 0);
}

std::vector<Tally> DeviceTrading::tally(Runner::Lock& device) const {
  const std::uint64_t sectors = (job_.words + wire::words_in_a_sector - 1) / wire::words_in_a_sector;
  device.run(Stage{Kernel::signals, job_offset_, 1, job_.combinations * sectors, wire::word_bars});
  if (job_.guesses != 0)
    device.run(Stage{Kernel::guess, job_offset_, 1, count_ * stretches(), steps_a_bar * 2 * stretch_bars});
  trade(device, 0, count_);
  std::vector<Tally> tallies(count_);
  std::ranges::transform(device.read<wire::Tally>(job_.sums, count_), tallies.begin(), unwired);
  return tallies;
}

std::vector<std::vector<Trade>> DeviceTrading::list_trades(Runner::Lock& device,
                                                           const std::vector<Tally>& tallies) const {
  wire::TradingJob listing = job_;
  listing.firsts = firsts_;
  device.write(job_offset_, std::vector{listing});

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
    device.write(firsts_ + begin * sizeof(wire::u64), firsts);
    trade(device, begin, end);
    const auto closed = device.read<wire::ClosedTrade>(job_.closed, total);
    for (std::size_t trader = begin; trader < end; ++trader) {
      const auto own = std::span(closed).subspan(firsts[trader - begin], std::size_t(tallies[trader].trades));
      for (const wire::ClosedTrade& trade : own) {
        lists[trader].push_back({std::size_t(trade.entry_bar), std::size_t(trade.exit_bar), trade.side,
                                 trade.entry_price, trade.exit_price, 100 * trade.net,
                                 static_cast<Reason>(trade.reason), trade.ambiguous != 0});
      }
    }
  }
  return lists;
}

}  // namespace hullspeed::gpu
