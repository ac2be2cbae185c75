// How `sum`, `wma` and `stdev` join two neighbouring parts of a window.
//
// A window of 2^k bars is joined from its halves. Any other is joined from its oldest 2^k bars, with k as
// large as fits, and the rest:
//
//   oldest   ((a b) (c d))   ((e f) g)   newest
//
// But a window that is longer than `window_block` is first cut into its oldest whole blocks and the rest, so
// that long windows of similar lengths share the former.
//
// So a value depends only on the bars in its window, a term is rounded about once for each doubling of the
// length, and windows of all lengths and places are made from the same few series of 2, 4, 8... bars.
//
// Every engine compiles this one text, which is in the C that C++, OpenCL and CUDA share. Whoever includes it
// supplies FORMULA, Number and number(double), as for trading/money_formulas.h.

enum { window_block = 128 };

// Of values, or of their sizes. The oldest bar has weight 1.
FORMULA Number joined_weighted_sum(Number older, Number newer, Number newer_sum, double older_bars) {
  return older + (newer + number(older_bars) * newer_sum);
}

// The mean is measured from the newest value, so that a large price which moves little loses no digits, and
// equal values have a deviation of exactly 0.
struct Spread {
  Number newest;
  Number offset;   // The mean, less the newest value.
  Number squares;  // The sum of the squared distances from the mean.
};

// `older_share` is the older part's share of the bars. The formula is that of Chan, Golub and LeVeque.
FORMULA struct Spread joined_spread(struct Spread older, struct Spread newer, double older_share,
                                    double newer_bars) {
  const Number gap = (older.newest - newer.newest) + (older.offset - newer.offset);
  const struct Spread both = {newer.newest, newer.offset + gap * number(older_share),
                              (older.squares + newer.squares) + gap * gap * number(older_share * newer_bars)};
  return both;
}
