// a > b, as bits.
//
// With M the sum of the two sizes, the reference says yes where a - b > tolerance * M. Task::slack covers all
// by which this gap and this M can differ from the reference's (bounds.cpp), so a gap above
// (tolerance + slack) M is a sure yes, and one at or below (tolerance - slack) M a sure no. For exact
// operands the slack is 0, and these are the reference's own test.

// The range of one word of a series. Its size is NaN unless every bar is defined and well scaled.
typedef struct {
  real lowest;
  real highest;
  real size;
} Envelope;

KERNEL(envelopes) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  const Value start = load(memory, work.task.a, work.begin);
  Envelope reach = {start.value, start.value, start.size};
  for (int bar = work.begin; bar < work.end; ++bar) {
    const Value a = load(memory, work.task.a, bar);
    reach.lowest = lesser(reach.lowest, a.value);
    reach.highest = greater(reach.highest, a.value);
    reach.size = is_defined(a) && is_well_scaled(a) ? greater(reach.size, a.size) : UNDEFINED;
  }
  AT(Envelope, work.task.out)[work.word] = reach;
}

// A series that is compared with many others has its envelopes just past its last tile.
FUNCTION Envelope envelope_of(Memory memory, const Task* task, u64 operand, int word) {
  if (kind_of(operand) == kind_constant) {
    const Value a = load(memory, operand, 0);
    const Envelope reach = {a.value, a.value, is_well_scaled(a) ? a.size : UNDEFINED};
    return reach;
  }
  const u64 tiles = ((u64)task->bars + tile_bars - 1) / tile_bars;
  return AT(Envelope, offset_of(operand) + tiles * tile_bars * sizeof(Value))[word];
}

// In fp64, `no` is the condition's falsehood. In fp32 it means that b surely exceeds a, and the host settles
// the bars in neither. Task::n says whether both operands have envelopes.
KERNEL(compare) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  const Task* task = &work.task;
  GLOBAL Bits* out = AT(Bits, task->out) + work.word;
  const real upper = tie_tolerance + task->slack;
  const real lower = FP64 ? tie_tolerance - task->slack : -upper;

  if (task->n != 0) {
    const Envelope a = envelope_of(memory, task, task->a, work.word);
    const Envelope b = envelope_of(memory, task, task->b, work.word);
    // Envelopes leave out the low parts of floats, which are at most 2^-24 of the values.
    const real margin = (upper + (FP64 ? 0 : 1.0f / (1 << 22))) * (a.size + b.size);
    const bool above = a.lowest - b.highest > margin;
    if (above || b.lowest - a.highest > margin) {
      *out = above ? bits(~0u, 0) : bits(0, ~0u);
      return;
    }
  }

  Bits result = bits(0, 0);
  u32 doubts = 0;
  for (int bar = work.begin; bar < work.end; ++bar) {
    const Value a = load(memory, task->a, bar), b = load(memory, task->b, bar);
    const real gap = gap_of(a, b), sizes = a.size + b.size;
    const bool trusted = task->doubts == 0 || (is_well_scaled(a) && is_well_scaled(b));
    const bool yes = trusted && gap > upper * sizes;
    const bool no = trusted && (FP64 ? gap <= lower * sizes : gap < lower * sizes);
    result.yes |= (u32)yes << (bar & 31);
    result.no |= (u32)no << (bar & 31);
    doubts += FP64 && is_defined(a) && is_defined(b) && !yes && !no;
  }
  *out = result;
  report(memory, task, doubts);
}
