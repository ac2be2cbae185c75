// Lists the changes of each tile of each comparison. series_layout.h gives the form.
typedef struct ChangeLists ChangeLists;

FUNCTION int set_bits(u32 word) {
  int count = 0;
  for (; word != 0; word &= word - 1) ++count;
  return count;
}

// The bars of a word that differ from the bar before. The tile has `bars`.
FUNCTION u32 changed_bars(GLOBAL const Bits* tile, int word, int bars) {
  const Bits now = tile[word], before = word > 0 ? tile[word - 1] : bits(0, 0);
  const u32 changed = (now.yes ^ (now.yes << 1 | before.yes >> 31)) | (now.no ^ (now.no << 1 | before.no >> 31));
  const int left = bars - word * word_bars;
  return left < word_bars ? changed & ((1u << left) - 1) : changed;
}

KERNEL(changes) {
  const u64 thread = first + THREAD;
  if (thread >= end) return;
  GLOBAL const ChangeLists* lists = AT(ChangeLists, table);
  const u64 tiles = (lists->bars + tile_bars - 1) / tile_bars;
  const int bars = min((int)(lists->bars - thread % tiles * tile_bars), (int)tile_bars);
  const int words = (bars + word_bars - 1) / word_bars;
  GLOBAL const Bits* tile = AT(Bits, lists->bits) + thread * (tile_bars / word_bars);

  int entries = 0;
  for (int word = 0; word < words; ++word) entries += set_bits(changed_bars(tile, word, bars));
  entries = min(entries, (int)unlisted_tile);
  const u32 place = ATOMIC_ADD(AT(u32, lists->count), (u32)entries + 1);
  AT(u32, lists->places)[thread] = place;
  GLOBAL unsigned short* out = AT(unsigned short, lists->entries) + place;
  *out++ = (unsigned short)entries;
  for (int word = 0; word < words; ++word) {
    const Bits now = tile[word];
    if (entries == unlisted_tile) {
      for (int i = 0; i < 4; ++i) *out++ = (unsigned short)((i < 2 ? now.yes : now.no) >> 16 * (i & 1));
      continue;
    }
    for (u32 rest = changed_bars(tile, word, bars); rest != 0; rest &= rest - 1) {
      const int bit = trailing_zeros(rest);
      *out++ = (unsigned short)(4 * (word * word_bars + bit) + 2 * (now.no >> bit & 1) + (now.yes >> bit & 1));
    }
  }
}
