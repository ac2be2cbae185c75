// The money. Within a stretch this is trading/account.h's arithmetic.
typedef struct Account Account;
typedef struct Tally Tally;

FUNCTION Account new_account() {
  const Account account = {{{0}, {0}, {0}, 0, 0, 0, 1, 1, 1}, 0, 1e308, -1, -1};
  return account;
}

// An account at the start of a range, where the first peak and the first yesterday are known.
FUNCTION Account opening_account() {
  Account account = new_account();
  account.peak = account.yesterday = 1;
  return account;
}

FUNCTION void book_trade(Account* account, double stake, double net, double ratio, bool ambiguous) {
  double terms[trade_sum_count];
  trade_terms(net, ratio, terms);
  for (int i = 0; i < trade_sum_count; ++i) account->sums.trade_sums[i] += terms[i];
  double money[money_sum_count];
  money_terms(stake, terms, money);
  for (int i = 0; i < money_sum_count; ++i) account->sums.money_sums[i] += money[i];
  account->sums.trades += 1;
  account->sums.ambiguous += ambiguous;
  account->sums.cash = cash_after_trade(account->sums.cash, stake, net);
}

// All but what end_day() keeps.
FUNCTION void store_trades_and_equity(const Account* account, GLOBAL Account* stored) {
  for (int i = 0; i < trade_sum_count; ++i) stored->sums.trade_sums[i] = account->sums.trade_sums[i];
  for (int i = 0; i < money_sum_count; ++i) stored->sums.money_sums[i] = account->sums.money_sums[i];
  stored->sums.trades = account->sums.trades;
  stored->sums.ambiguous = account->sums.ambiguous;
  stored->sums.equity = account->sums.equity;
  stored->sums.trough = account->sums.trough;
  stored->sums.cash = account->sums.cash;
  stored->peak = account->peak;
  stored->lowest = account->lowest;
}

FUNCTION void end_day(GLOBAL Account* account, double equity) {
  const double yesterday = account->yesterday;
  account->yesterday = equity;
  if (yesterday < 0) {
    account->first_day = equity;
  } else {
    double terms[day_sum_count];
    day_terms(equity, yesterday, terms);
    for (int i = 0; i < day_sum_count; ++i) account->sums.day_sums[i] += terms[i];
  }
}

FUNCTION void mark_equity(Account* account, double equity) {
  account->sums.equity = equity;
  account->peak = greater(account->peak, equity);
  account->lowest = lesser(account->lowest, equity);
  // Most closes are nowhere near the deepest fall, and need no division.
  if (equity <= 1.000001 * account->sums.trough * account->peak) {
    account->sums.trough = lesser(account->sums.trough, equity / account->peak);
  }
}

// Appends a stretch. All its money scales with the cash at its start, so this differs from trading straight
// through only by a few roundings a trade. That no longer holds near ruin, where cancellation magnifies them,
// or near the ends of a double's range; then the answer is false.
FUNCTION bool append_stretch(GLOBAL Account* whole, GLOBAL const Account* part) {
  GLOBAL Tally* sums = &whole->sums;
  for (int i = 0; i < trade_sum_count; ++i) sums->trade_sums[i] += part->sums.trade_sums[i];
  sums->trades += part->sums.trades;
  sums->ambiguous += part->sums.ambiguous;
  sums->held_closes += part->sums.held_closes;

  const double scale = sums->cash;
  for (int i = 0; i < money_sum_count; ++i) sums->money_sums[i] += scale * part->sums.money_sums[i];
  const double fall = lesser(part->sums.trough, scale * part->lowest / whole->peak);
  sums->trough = lesser(sums->trough, fall);
  sums->equity = scale * part->sums.equity;
  whole->peak = greater(whole->peak, scale * part->peak);
  sums->cash = scale * part->sums.cash;
  if (part->first_day >= 0) {
    end_day(whole, scale * part->first_day);
    whole->yesterday = scale * part->yesterday;
  }
  for (int i = 0; i < day_sum_count; ++i) sums->day_sums[i] += part->sums.day_sums[i];
  const double least = lesser(part->lowest, part->sums.trough);
  return least > 1e-4 && scale * least > 1e-200 && whole->peak < 1e200 && sums->cash < 1e200;
}
