// Arrays of Words as sets of bars.
#pragma once

#include <algorithm>
#include <bit>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

inline bool test(const Word* words, Bar bar) { return words[bar >> 6] >> (bar & 63) & 1; }

/// Sets bars `begin` up to `end` to `value`.
inline void assign(Word* words, Bar begin, Bar end, bool value) {
  for (Bar word = begin >> 6; word * 64 < end && begin < end; ++word) {
    const Word from = word * 64 < begin ? ~Word{0} << (begin & 63) : ~Word{0};
    const Word mask = from & (word * 64 + 64 > end ? ~(~Word{0} << (end & 63)) : ~Word{0});
    words[word] = value ? words[word] | mask : words[word] & ~mask;
  }
}

/// The first bar from `begin` that is set in `word_at(index)`, or `end` if there is none before it.
template <class F>
Bar first_set(Bar begin, Bar end, F word_at) {
  if (begin >= end) return end;
  Bar index = begin >> 6;
  Word word = word_at(index) & ~Word{0} << (begin & 63);
  while (word == 0) {
    if (++index * 64 >= end) return end;
    word = word_at(index);
  }
  return std::min(end, index * 64 + std::countr_zero(word));
}

inline Bar first_set(Bar begin, Bar end, Word* words) {
  return first_set(begin, end, [&](Bar index) { return words[index]; });
}

/// Finds the next set bar of a tile without a branch, which the processor could not predict.
class NextSet {
 public:
  NextSet() = default;
  /// `table` has room for twice as many words, and one more pair. No bar from `count` on is found.
  template <class F>
  NextSet(Word* table, std::size_t words, Bar count, F word_at) : table_(table), count_(count) {
    Word later = table[2 * words + 1] = count;
    table[2 * words] = 0;
    for (std::size_t i = words; i-- > 0;) {
      table[2 * i] = word_at(i);
      table[2 * i + 1] = later;
      later = first_or(table[2 * i], 64 * i, later);
    }
  }

  /// The first from `begin` on, or else the count. `begin` is at most that.
  Bar from(Bar begin) const {
    const Word* pair = table_ + 2 * (begin >> 6);
    return std::min(count_, static_cast<Bar>(first_or(pair[0] >> (begin & 63), begin, pair[1])));
  }

 private:
  static Word first_or(Word word, Word base, Word otherwise) {
    const Word found = base + std::countr_zero(word | Word{1} << 63);
    return otherwise ^ ((found ^ otherwise) & -Word{word != 0});
  }

  const Word* table_ = nullptr;  // Each word, and the first set bar after it.
  Bar count_ = 0;
};

/// A switch that `set` turns on and `reset` turns off, for 64 bars at once. No bar may have both.
/// It is the carry chain of an addition, in which `set` makes a carry and `reset` swallows one:
///
///   set     1 0 0 0 0 1 0 0   (earliest on the left)
///   reset   0 0 0 1 0 0 0 1
///   on      1 1 1 0 0 1 1 0
struct Latch {
  Word on = 0;

  Word next(Word set, Word reset) {
    const Word keep = ~reset;
    const Word carried_in = (keep + set + on) ^ keep ^ set;
    const Word result = set | (keep & carried_in);
    on = result >> 63;
    return result;
  }
};

}  // namespace hullspeed::cpu
