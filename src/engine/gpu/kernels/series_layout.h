// What the host and the series kernels both know, in the C that all three compilers share.
// A place in the device's memory is a 64-bit offset from its start.

// A thread works on one word of 32 bars, and 32 neighbouring threads on one tile.
enum { word_bars = 32, tile_bars = 1024 };

// An operand is an offset with its kind in the lowest bits. 0 is an absent one, which reads as undefined.
enum { kind_absent, kind_constant, kind_series, kind_bits, kind_negated_bits, kind_mask = 7 };

// Each tile is stored transposed. When 32 neighbouring threads are each at the same bar of their own word,
// they touch neighbouring values, and the device makes one access of it.
FORMULA int place(int bar) { return (bar & ~1023) | (bar & 31) << 5 | (bar >> 5 & 31); }

FORMULA int kind_of(u64 operand) { return (int)(operand & kind_mask); }
FORMULA u64 offset_of(u64 operand) { return operand & ~(u64)kind_mask; }

// One word of a condition. A bar in neither is undefined.
struct Bits {
  u32 yes;
  u32 no;
};

// In fp32 the host reads only where a comparison's answer changes, which is far less to copy. A tile's list
// is 16-bit entries: their count, and then 4 * bar + 2 * below + above for each change from the bar before,
// which at the start is in neither. A tile that changes too often has this count, and then its 32 Bits as
// they are.
enum { unlisted_tile = word_bars * 4 };

struct ChangeLists {
  u64 bits;    // Of the first comparison. The others follow it.
  u64 places;  // A 32-bit index into `entries` for each tile of each comparison.
  u64 entries;
  u64 count;  // Of the entries. The CPU engine's chunks keep it well within its 32 bits.
  u64 bars;
};

// One node's work.
struct Task {
  u64 out;
  u64 a;
  u64 b;
  u64 c;
  u64 doubts;  // A counter of the bars on which a bound fails. 0 where the arithmetic is the reference's.
  int op;
  int n;
  int bars;
  float slack;  // For a comparison: how far its gap may be off, over the sizes.
};
