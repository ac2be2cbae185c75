// Conditions of conditions, a word at a time. `not` needs no work: it is a kind of operand.

FUNCTION u32 known(Bits a) { return a.yes | a.no; }

FUNCTION Bits lagged(Memory memory, const Task* task, int word) {
  const int source = word - (task->n >> 5), shift = task->n & 31;
  const Bits newer = source >= 0 ? load_bits(memory, task->a, source) : bits(0, 0);
  if (shift == 0) return newer;
  const Bits older = source >= 1 ? load_bits(memory, task->a, source - 1) : bits(0, 0);
  return bits(newer.yes << shift | older.yes >> (32 - shift), newer.no << shift | older.no >> (32 - shift));
}

// A bar decides what a cross remembers unless both its conditions are false.
FUNCTION bool was_below_before(Memory memory, const Task* task, int word) {
  while (--word >= 0) {
    const Bits above = load_bits(memory, task->a, word), below = load_bits(memory, task->b, word);
    const u32 deciding = ~(above.no & below.no);
    if (deciding != 0) return ((above.no & below.yes) << LEADING_ZEROS(deciding)) >> 31 != 0;
  }
  return false;
}

// Adding carries each "was below" across the bars that decide nothing, to the next one that does:
//
//      oldest bar on the right       idle  0 0 1 1 0 0
//                              below << 1  0 0 0 1 0 0
//                                     sum  0 1 0 0 0 0
FUNCTION Bits crossed(Memory memory, const Task* task, int word) {
  const Bits above = load_bits(memory, task->a, word), below = load_bits(memory, task->b, word);
  const u32 idle = above.no & below.no;
  // Only a word with a deciding bar looks back, so no word is read more than twice.
  const u32 carry = ~idle != 0 && was_below_before(memory, task, word);
  const u32 defined = known(above) & known(below);
  const u32 yes = (idle + ((above.no & below.yes) << 1 | carry)) & above.yes & defined;
  return bits(yes, defined & ~yes);
}

FUNCTION Bits logic_word(Memory memory, const Work* work) {
  const Task* task = &work->task;
  if (task->op == OP_lag) return lagged(memory, task, work->word);
  if (task->op == OP_cross) return crossed(memory, task, work->word);
  if (task->op == OP_defined) {
    u32 yes = 0;
    for (int bar = work->begin; bar < work->end; ++bar) {
      yes |= (u32)is_defined(load(memory, task->a, bar)) << (bar & 31);
    }
    return bits(yes, ~yes);
  }
  const Bits a = load_bits(memory, task->a, work->word), b = load_bits(memory, task->b, work->word);
  const u32 defined = known(a) & known(b);
  const u32 yes = defined & (task->op == OP_logical_and ? a.yes & b.yes : a.yes | b.yes);
  return bits(yes, defined & ~yes);
}

KERNEL(logic) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  AT(Bits, work.task.out)[work.word] = logic_word(memory, &work);
}
