// The money. Within a stretch this is reference/account.h's arithmetic.
typedef struct Account Account;
typedef struct Sums Sums;

FUNCTION Account new_account() {
  const Account account = {{0, 0, 0, 0, 0, 0, 0, 1, 1, {0, 0, 0, 0}, 0}, 1, 0, 1e308, -1, -1};
  return account;
}

// An account at the start of a range, where the first peak and the first yesterday are known.
FUNCTION Account opening_account() {
  Account account = new_account();
  account.peak = account.yesterday = 1;
  return account;
}

FUNCTION double solvent(const Account* account, double stake, double equity) {
  return equity <= TIE_TOLERANCE * (account->cash + stake) ? 0 : equity;
}

FUNCTION void book_trade(Account* account, double stake, double net, double ratio, bool ambiguous) {
  Sums* sums = &account->sums;
  sums->net += net;
  sums->trades += 1;
  sums->ambiguous += ambiguous;
  if (!ties_zero(sized(net, 1 + ratio))) {
    sums->wins += net > 0;
    sums->gains += net > 0 ? net : 0;
    sums->losses += net > 0 ? 0 : -net;
  }
  account->cash = solvent(account, stake, account->cash + stake * net);
}

FUNCTION void end_day(Account* account, double equity) {
  const double yesterday = account->yesterday;
  account->yesterday = equity;
  if (yesterday < 0) {
    account->first_day = equity;
  } else if (!ties(sized(equity, equity), sized(yesterday, yesterday))) {
    const double change = equity / yesterday - 1;
    const double square = change * change;
    account->sums.daily[0] += change;
    account->sums.daily[1] += square;
    account->sums.daily[2] += square * change;
    account->sums.daily[3] += square * square;
    if (change < 0) account->sums.downside += square;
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
FUNCTION bool append_stretch(Account* whole, const Account* part) {
  Sums* sums = &whole->sums;
  sums->net += part->sums.net;
  sums->trades += part->sums.trades;
  sums->wins += part->sums.wins;
  sums->gains += part->sums.gains;
  sums->losses += part->sums.losses;
  sums->ambiguous += part->sums.ambiguous;
  sums->held_closes += part->sums.held_closes;

  const double scale = whole->cash;
  const double fall = lesser(part->sums.trough, scale * part->lowest / whole->peak);
  sums->trough = lesser(sums->trough, fall);
  sums->equity = scale * part->sums.equity;
  whole->peak = greater(whole->peak, scale * part->peak);
  whole->cash = scale * part->cash;
  if (part->first_day >= 0) {
    end_day(whole, scale * part->first_day);
    whole->yesterday = scale * part->yesterday;
  }
  for (int power = 0; power < 4; ++power) sums->daily[power] += part->sums.daily[power];
  sums->downside += part->sums.downside;
  const double least = lesser(part->lowest, part->sums.trough);
  return least > 1e-4 && scale * least > 1e-200 && whole->peak < 1e200 && whole->cash < 1e200;
}
