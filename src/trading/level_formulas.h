// Where stops and targets lie, and which of them a bar reaches. docs/trading.md gives the rules.
//
// The host and the GPU compile this one text, after base/value_formulas.h. Whoever includes it supplies
// FORMULA, and each Reason as an int: reason_stop_loss and so on.
//
// A direction is 1 for a level above the price that it is measured from, and -1 for one below.

// `distance` is a fraction of the price `from`. An undefined one gives an undefined level.
FORMULA Value level_at(double from, Value distance, double direction) {
  return times(datum(from), plus(sized(1, 1), sized(direction * distance.value, distance.size)));
}

// Whether a price is at or beyond a level. A tie touches it.
FORMULA bool reaches(Value price, Value level, double direction) {
  return direction * (level.value - price.value) <= tie_tolerance * (level.size + price.size);
}

// The levels of an open trade. Those that it lacks are undefined.
struct Levels {
  Value stop_loss;
  Value trailing_stop;
  Value take_profit;
};

struct LevelExit {
  double price;
  int reason;     // -1 if the bar reaches no level.
  int ambiguous;  // Whether it reaches both a stop and the target, after its open.
};

// The reason of the stop that a price reaches, or -1. Of two stops, the nearer one.
FORMULA int stop_reached(double price, const struct Levels* levels, int side) {
  const bool fixed = reaches(datum(price), levels->stop_loss, -side);
  if (reaches(datum(price), levels->trailing_stop, -side) &&
      !(fixed && reaches(levels->trailing_stop, levels->stop_loss, -side))) {
    return reason_trailing_stop;
  }
  return fixed ? reason_stop_loss : -1;
}

// `best` and `worst` are the bar's high and low, as the side sees them.
FORMULA struct LevelExit exit_by_levels(const struct Levels* levels, int side, double open, double best,
                                        double worst) {
  struct LevelExit found = {open, stop_reached(open, levels, side), 0};
  if (found.reason < 0 && reaches(datum(open), levels->take_profit, side)) found.reason = reason_take_profit;
  if (found.reason >= 0) return found;

  const bool touches_target = reaches(datum(best), levels->take_profit, side);
  found.reason = stop_reached(worst, levels, side);
  if (found.reason >= 0) {
    found.price = found.reason == reason_stop_loss ? levels->stop_loss.value : levels->trailing_stop.value;
    found.ambiguous = touches_target;
  } else if (touches_target) {
    found.price = levels->take_profit.value;
    found.reason = reason_take_profit;
  }
  return found;
}
