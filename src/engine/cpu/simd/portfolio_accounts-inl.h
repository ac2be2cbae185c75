// The vector twin of trading/shared_account.h and portfolio_tally.h, for costs that are shares of the price.
// A lane that has no part in something adds 0, which changes none of its sums.

namespace portfolio {

using reference::PortfolioCombination;
using namespace money;
HWY_INLINE V only(Which which, V x) { return hn::IfThenElseZero(which, x); }
HWY_INLINE V one_where(Which which) { return only(which, number(1)); }
HWY_INLINE Which is_nonzero(V x) { return hn::Not(hn::Eq(x, number(0))); }
HWY_INLINE bool any(Which which) { return !hn::AllFalse(d, which); }

/// A bit for each lane.
using LaneSet = std::uint8_t;
HWY_INLINE LaneSet set_of(Which which) {
  std::uint8_t bytes[8];
  hn::StoreMaskBits(d, which, bytes);
  return bytes[0];
}
HWY_INLINE Which lanes_in(LaneSet set) {
  const std::uint8_t bytes[8] = {set};
  return hn::LoadMaskBits(d, bytes);
}

/// A vector that may be kept in a standard container, whose code is not compiled for this instruction set.
struct Stored {
  HWY_INLINE V operator*() const { return hn::Load(d, in_lane); }
  HWY_INLINE void set(V x) { hn::Store(x, d, in_lane); }
  HWY_INLINE void add(V x) { set(**this + x); }

  alignas(lanes * sizeof(double)) double in_lane[lanes] = {};
};

class Accounts {
 public:
  /// Lanes past the group's last combination repeat it.
  explicit Accounts(const PortfolioGroup& group)
      : records_(group.combinations.size()),
        keeps_equity_(group.keeps_equity),
        day_end_(std::ranges::lower_bound(group.combinations[0]->job.account.days().last_bar,
                                          static_cast<std::int32_t>(group.range.begin))),
        last_step_(group.range.end - 1) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const plan::BrokerSettings& settings = in_lane(group, lane).orders().settings;
      fee_.in_lane[lane] = settings.fee;
      commission.in_lane[lane] = settings.commission;
      slippage.in_lane[lane] = settings.slippage;
      starting_cash_.in_lane[lane] = settings.cash;
    }
    cash_ = last_equity_ = starting_cash_;
    for (Stored* one : {&equity_, &peak_, &trough_, &yesterday_}) one->set(number(1));
  }

  static const PortfolioCombination& in_lane(const PortfolioGroup& group, std::size_t lane) {
    return *group.combinations[std::min(lane, group.combinations.size() - 1)];
  }

  /// Books a trade that was entered for `stake` and leaves at `ratio` times its price.
  HWY_INLINE void book(Which which, V side, V stake, V ratio) {
    const V net = only(which, net_return(side, ratio, *fee_, *commission));
    V terms[trade_sum_count], money[money_sum_count];
    trade_terms(net, ratio, terms);
    money_terms(stake, terms, money);
    HWY_UNROLL(16)
    for (int i = 0; i < trade_sum_count; ++i) trade_sums_[i].add(terms[i]);
    HWY_UNROLL(16)
    for (int i = 0; i < money_sum_count; ++i) money_sums_[i].add(money[i]);
    trades_.add(one_where(which));
    cash_.add(stake * net);
    filled.add(only(which, stake * ratio));
  }

  /// Given the gains of all that is held.
  HWY_INLINE V equity_with(V gains) const { return *cash_ + gains; }
  /// Call for an equity that sizes a fill in those lanes.
  HWY_INLINE void check(Which which, V equity) {
    const V least = hn::Max(number(1e-6) * *last_equity_, number(1e-100) * *starting_cash_);
    const Which is_sound = hn::And(equity > least, equity < number(1e100) * *starting_cash_);
    unsound_ |= set_of(hn::AndNot(is_sound, which));
  }

  /// Call for each step of the range in turn.
  HWY_INLINE void end_step(std::size_t step, V gains, V positions) {
    const V money = equity_with(gains), equity = money / *starting_cash_;
    check(hn::FirstN(d, lanes), money);
    peak_.set(hn::Max(*peak_, equity));
    trough_.set(hn::Min(*trough_, equity / *peak_));
    held_closes_.add(hn::Min(positions, number(1)));
    further_positions_.add(hn::Max(positions - number(1), number(0)));
    traded_.add(*filled / *last_equity_);
    filled.set(number(0));
    last_equity_.set(money);
    equity_.set(equity);
    if (keeps_equity_) keep(positions);
    if (step != static_cast<std::size_t>(*day_end_) && step != last_step_) return;
    ++day_end_;
    V terms[day_sum_count];
    day_terms(equity, *yesterday_, terms);
    HWY_UNROLL(16)
    for (int i = 0; i < day_sum_count; ++i) day_sums_[i].add(terms[i]);
    yesterday_.set(equity);
  }

  GroupRecords finish() {
    GroupRecords all(records_.size());
    for (std::size_t lane = 0; lane < all.size(); ++lane) {
      if (unsound_ >> lane & 1) continue;
      Tally& tally = all[lane].emplace(std::move(records_[lane])).tally;
      tally.of_portfolio = true;
      tally.starting_cash = starting_cash_.in_lane[lane];
      for (int i = 0; i < trade_sum_count; ++i) tally.trade_sums[i] = trade_sums_[i].in_lane[lane];
      for (int i = 0; i < day_sum_count; ++i) tally.day_sums[i] = day_sums_[i].in_lane[lane];
      for (int i = 0; i < money_sum_count; ++i)
        tally.money_sums[i] = money_sums_[i].in_lane[lane] / tally.starting_cash;
      tally.cash = cash_.in_lane[lane] / tally.starting_cash;
      tally.trades = trades_.in_lane[lane];
      tally.equity = equity_.in_lane[lane];
      tally.trough = trough_.in_lane[lane];
      tally.held_closes = held_closes_.in_lane[lane];
      tally.further_positions = further_positions_.in_lane[lane];
      tally.traded = traded_.in_lane[lane];
    }
    return all;
  }

  Stored commission, slippage;
  Stored filled;  ///< The value of this step's fills.

 private:
  HWY_NOINLINE void keep(V positions) {
    Stored counts;
    counts.set(positions);
    for (std::size_t lane = 0; lane < records_.size(); ++lane) {
      records_[lane].equity.push_back(equity_.in_lane[lane]);
      records_[lane].positions.push_back(counts.in_lane[lane]);
    }
  }

  Stored fee_, starting_cash_, cash_, last_equity_;  // The last three are in money.
  Stored equity_, peak_, trough_, yesterday_;
  Stored trades_, held_closes_, further_positions_, traded_;
  Stored trade_sums_[trade_sum_count], money_sums_[money_sum_count], day_sums_[day_sum_count];
  std::vector<Record> records_;
  bool keeps_equity_;
  unsigned unsound_ = 0;  // A bit for each lane.
  std::vector<std::int32_t>::const_iterator day_end_;
  std::size_t last_step_;
};

}  // namespace portfolio
