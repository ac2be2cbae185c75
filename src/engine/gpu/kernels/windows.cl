// Sums, weighted averages, highs and lows at a cost that hardly depends on the window's length.
//
// The windows of a run of bars share their middle. Here are those of length 7 that end on bars 8 to 11:
//
//      2 3 4 | 5 6 7 | 8
//        3 4 | 5 6 7 | 8 9
//          4 | 5 6 7 | 8 9 10
//            | 5 6 7 | 8 9 10 11
//
// A thread gathers the middle once, from whole words' summaries if it is long, grows it leftwards, and then
// adds the growing right part. Nothing is ever taken out of a sum, so a result depends on its window alone.

// Consecutive bars. The weighted sums give the oldest the weight 1.
typedef struct {
  Wide sum;
  Wide weighted;
  real size;
  real weighted_size;
  real bars;
} Summary;

FUNCTION Summary summary_of(Value a, real bars) {
  const Summary result = {widened(a), widened(a), a.size, a.size, bars};
  return result;
}

FUNCTION Summary no_bars() { return summary_of(sized(0, 0), 0); }

FUNCTION Summary joined(int op, Summary older, Summary newer) {
  Summary both = older;
  both.bars = older.bars + newer.bars;
  if (op == OP_highest || op == OP_lowest) {
    if (older.bars == 0) return newer;
    if (newer.bars == 0) return older;
    const Value a = narrowed(older.sum, older.size), b = narrowed(newer.sum, newer.size);
    return summary_of(extreme(a, b, op == OP_highest), both.bars);
  }
  both.sum = wide_plus(older.sum, newer.sum);
  both.size = older.size + newer.size;
  if (op == OP_wma) {
    both.weighted = wide_plus(wide_plus(older.weighted, newer.weighted), wide_times(newer.sum, older.bars));
    both.weighted_size = older.weighted_size + newer.weighted_size + older.bars * newer.size;
  }
  return both;
}

FUNCTION Summary single(Memory memory, const Task* task, int bar, u32* doubts) {
  if (bar < 0) return summary_of(undefined(), 1);
  return summary_of(
      task->doubts != 0 ? load_well_scaled(memory, task->a, bar, doubts) : load(memory, task->a, bar), 1);
}

FUNCTION Value total_of(int op, Summary a) {
  return op == OP_wma ? narrowed(a.weighted, a.weighted_size) : narrowed(a.sum, a.size);
}

// Task::c holds a Summary for each word, if the window is long.
KERNEL(summaries) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  u32 doubts = 0;
  Summary all = no_bars();
  for (int bar = work.begin; bar < work.end; ++bar) {
    all = joined(work.task.op, all, single(memory, &work.task, bar, &doubts));
  }
  AT(Summary, work.task.c)[work.word] = all;
  report(memory, &work.task, doubts);
}

// times(), but with the size that the reference gives an average, however large the value is.
FUNCTION Value scaled(Value a, Value factor) {
  Value result = times(a, factor);
  result.size = a.size * factor.size;
  return result;
}

// The windows that end on bars `begin` up to `end`, of which there are no more than a window's length.
// `op` is task->op, passed apart so that the compiler can make one copy for each.
FUNCTION INLINE void window_run(Memory memory, const Task* task, int op, int begin, int end, u32* doubts) {
  GLOBAL Value* out = AT(Value, task->out);
  const int n = task->n;
  if (end < n) {
    for (int bar = begin; bar < end; ++bar) out[place(bar)] = undefined();
    return;
  }
  Summary left = no_bars();
  int start = begin;
  if (task->c != 0) {
    for (; start - word_bars >= end - n; start -= word_bars) {
      left = joined(op, AT(Summary, task->c)[(start >> 5) - 1], left);
    }
  }
  for (int bar = end - 1; bar >= begin; --bar) {
    while (start > bar + 1 - n) left = joined(op, single(memory, task, --start, doubts), left);
    out[place(bar)] = total_of(op, left);
  }
  const Value inverse_weight = load(memory, task->b, 0);
  Summary right = no_bars();
  for (int bar = begin; bar < end; ++bar) {
    right = joined(op, right, single(memory, task, bar, doubts));
    const Value total = total_of(op, joined(op, summary_of(out[place(bar)], n - right.bars), right));
    out[place(bar)] = op == OP_wma ? scaled(total, inverse_weight) : total;
  }
}

KERNEL(windows) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  const Task* task = &work.task;
  u32 doubts = 0;
  const int run = min(task->n, (int)word_bars);
  for (int begin = work.begin; begin < work.end; begin += run) {
    const int stop = min(begin + run, work.end);
    if (task->op == OP_sum) {
      window_run(memory, task, OP_sum, begin, stop, &doubts);
    } else if (task->op == OP_wma) {
      window_run(memory, task, OP_wma, begin, stop, &doubts);
    } else {
      window_run(memory, task, task->op == OP_highest ? OP_highest : OP_lowest, begin, stop, &doubts);
    }
  }
  report(memory, task, doubts);
}
