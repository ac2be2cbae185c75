// How series lie in memory, and the operations that need no more than one bar of their operands.
typedef struct Bits Bits;
typedef struct Task Task;
typedef GLOBAL char* Memory;

#define AT(Type, offset) ((GLOBAL Type*)(memory + (offset)))
#define KERNEL(name) ENTRY void name(Memory memory, u64 table, u64 count, u64 first, u64 end)

FUNCTION int trailing_zeros(u32 word) { return 31 - LEADING_ZEROS(word & (0 - word)); }

FUNCTION Bits bits(u32 yes, u32 no) {
  const Bits result = {yes, no};
  return result;
}

FUNCTION Bits load_bits(Memory memory, u64 operand, int word) {
  if (operand == kind_absent) return bits(0, 0);
  if (kind_of(operand) == kind_constant) {
    const real value = AT(Value, offset_of(operand))->value;
    return bits(value == 1 ? ~0u : 0, value == 0 ? ~0u : 0);
  }
  const Bits stored = AT(Bits, offset_of(operand))[word];
  return kind_of(operand) == kind_bits ? stored : bits(stored.no, stored.yes);
}

FUNCTION Value load(Memory memory, u64 operand, int bar) {
  if (kind_of(operand) == kind_series) return AT(Value, offset_of(operand))[place(bar)];
  if (kind_of(operand) == kind_constant) return *AT(Value, offset_of(operand));
  const Bits word = load_bits(memory, operand, bar >> 5);
  return word.yes >> (bar & 31) & 1 ? sized(1, 1) : word.no >> (bar & 31) & 1 ? sized(0, 0) : undefined();
}

// What the bounds of bounds.cpp assume of an operand: its size is a fair bound on its value, and is far from
// overflow and underflow.
FUNCTION bool is_well_scaled(Value a) {
  const bool in_range = a.size == 0 || (a.size >= LEAST_SIZE && a.size <= LARGEST_SIZE);
  return !is_defined(a) || (in_range && fabs(a.value) <= 1.0625f * a.size);
}

// An operand of bounded arithmetic. One that is not well scaled is counted, and spoils all that is made from
// it.
FUNCTION Value load_well_scaled(Memory memory, u64 operand, int bar, u32* doubts) {
  const Value a = load(memory, operand, bar);
  if (is_well_scaled(a)) return a;
  ++*doubts;
  return undefined();
}

// The bars of one word of one task.
typedef struct {
  Task task;
  int word;
  int begin;
  int end;
} Work;

// Tasks run fastest, so that at any time the device is on a few tiles, whose shared series stay in cache.
FUNCTION bool find_work(Memory memory, u64 table, u64 count, u64 thread, u64 end, Work* work) {
  if (thread >= end) return false;
  const u64 tile = (thread >> 5) / count;
  work->task = AT(Task, table)[(thread >> 5) - tile * count];
  work->word = (int)(tile << 5 | (thread & 31));
  work->begin = work->word * word_bars;
  work->end = min(work->begin + (int)word_bars, work->task.bars);
  return work->begin < work->end;
}

FUNCTION void report(Memory memory, const Task* task, u32 doubts) {
  if (doubts != 0 && task->doubts != 0) ATOMIC_ADD(AT(u32, task->doubts), doubts);
}

FUNCTION Value one_bar(Memory memory, const Task* task, int bar, u32* doubts) {
  if (task->op == OP_input) return from_input(AT(Input, task->a)[bar]);
  if (task->op == OP_lag || task->op == OP_expand) {
    const int source = task->op == OP_lag ? bar - task->n : AT(int, task->b)[bar];
    return source >= 0 ? load(memory, task->a, source) : undefined();
  }
  if (task->doubts != 0) {
    const Value a = load_well_scaled(memory, task->a, bar, doubts);
    return apply(task->op, a, load_well_scaled(memory, task->b, bar, doubts), undefined());
  }
  return apply(task->op, load(memory, task->a, bar), load(memory, task->b, bar), load(memory, task->c, bar));
}

KERNEL(bar_by_bar) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  u32 doubts = 0;
  for (int bar = work.begin; bar < work.end; ++bar) {
    AT(Value, work.task.out)[place(bar)] = one_bar(memory, &work.task, bar, &doubts);
  }
  report(memory, &work.task, doubts);
}
