// reference/primitives.h, operation for operation, so that results are the same bit for bit.
typedef struct {
  Wide value;
  double size;
} Total;

FUNCTION Total total_from(double size) {
  const Total result = {wide(0, 0), size};
  return result;
}
FUNCTION Total total_plus(Total total, double value, double size) {
  const Wide sum = two_sum(total.value.high, value);
  const Total result = {wide(sum.high, total.value.low + sum.low), total.size + size};
  return result;
}
FUNCTION Value total_over(Total total, double divisor) {
  return checked((total.value.high + total.value.low) / divisor, total.size / divisor);
}

// What any of the three windows keeps of a run of bars. A `stdev` has no weighted sums, and the others no spread.
typedef struct {
  double value, size, weighted, weighted_size;
  struct Spread spread;
} WindowPart;

FUNCTION WindowPart joined_parts(int op, WindowPart older, WindowPart newer, double older_bars,
                                 double newer_bars) {
  if (op == OP_stdev) {
    newer.spread = joined_spread(older.spread, newer.spread, older_bars / (older_bars + newer_bars), newer_bars);
  } else if (op == OP_wma) {
    newer.weighted = joined_weighted_sum(older.weighted, newer.weighted, newer.value, older_bars);
    newer.weighted_size = joined_weighted_sum(older.weighted_size, newer.weighted_size, newer.size, older_bars);
  }
  newer.value += older.value;
  newer.size += older.size;
  return newer;
}

// The parts that `bars` has a bit for.
FUNCTION WindowPart joined_waiting(int op, const WindowPart* waiting, int bars) {
  int k = trailing_zeros(bars);
  WindowPart whole = waiting[k];
  for (++k; bars >> k != 0; ++k) {
    if (bars >> k & 1) whole = joined_parts(op, waiting[k], whole, 1 << k, bars & ((1 << k) - 1));
  }
  return whole;
}

// As in counting in binary, waiting[k] holds a part of 2^k bars if bit k of the bars taken so far is set.
FUNCTION Value exact_window(Memory memory, const Task* task, int last) {
  const int oldest = last + 1 - task->n;
  if (oldest < 0) return undefined();
  WindowPart waiting[24];
  for (int taken = 0; taken < task->n; ++taken) {
    const Value x = load(memory, task->a, oldest + taken);
    WindowPart part = {x.value, x.size, x.value, x.size, {x.value, 0, 0}};
    int k = 0;
    for (; taken >> k & 1; ++k) part = joined_parts(task->op, waiting[k], part, 1 << k, 1 << k);
    waiting[k] = part;
  }
  const int rest = task->n % window_block, blocks = task->n - rest;
  WindowPart whole = joined_waiting(task->op, waiting, rest > 0 ? rest : blocks);
  if (rest > 0 && blocks > 0)
    whole = joined_parts(task->op, joined_waiting(task->op, waiting, blocks), whole, blocks, rest);
  const double n = task->n, weights = n * (n + 1) / 2;
  if (task->op == OP_stdev) return checked(sqrt(whole.spread.squares / n), whole.size / n);
  if (task->op == OP_wma) return checked(whole.weighted / weights, whole.weighted_size / weights);
  return checked(whole.value, whole.size);
}

KERNEL(exact_windows) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  for (int bar = work.begin; bar < work.end; ++bar) {
    AT(Value, work.task.out)[place(bar)] = exact_window(memory, &work.task, bar);
  }
}

// Rounding makes each step depend on the last, so a thread has a whole series. Task::b is alpha.
KERNEL(smooth) {
  if (first + THREAD >= end) return;
  const Task task = AT(Task, table)[first + THREAD];
  const double alpha = load(memory, task.b, 0).value;
  Total start = total_from(0);
  Value y = undefined();
  int seen = 0;
  for (int begin = 0; begin < task.bars; begin += 8) {
    // Loading eight bars at once hides the memory's delay. A series has room to the end of its tile.
    Value ahead[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) ahead[i] = load(memory, task.a, min(begin + i, task.bars - 1));
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const Value x = ahead[i];
      if (seen == task.n) {
        y = checked(y.value + alpha * (x.value - y.value), y.size + alpha * (x.size - y.size));
      } else {
        start = total_plus(start, x.value, x.size);
        if (++seen == task.n) y = total_over(start, task.n);
      }
      if (!is_defined(x) || (seen == task.n && !is_defined(y))) {
        start = total_from(0);
        y = undefined();
        seen = 0;
      }
      AT(Value, task.out)[place(begin + i)] = y;
    }
  }
}

// value_when and sum_since forget the past wherever their condition is not false. A thread takes over at the
// first such bar of its word, and carries on until another does.
KERNEL(since) {
  Work work;
  if (!find_work(memory, table, count, first + THREAD, end, &work)) return;
  const Task* task = &work.task;
  Bits condition = load_bits(memory, task->a, work.word);
  if (work.word > 0 && ~condition.no == 0) return;
  Value held = undefined();
  Total total = total_from(UNDEFINED);
  for (int bar = work.word > 0 ? work.begin + trailing_zeros(~condition.no) : 0; bar < task->bars; ++bar) {
    if ((bar & 31) == 0) condition = load_bits(memory, task->a, bar >> 5);
    const Value x = load(memory, task->b, bar);
    if ((condition.no >> (bar & 31) & 1) == 0) {
      if (bar >= work.end) return;
      const bool holds = condition.yes >> (bar & 31) & 1;
      held = holds ? x : undefined();
      total = total_from(holds ? 0 : UNDEFINED);
    }
    if (task->op == OP_sum_since) {
      total = total_plus(total, x.value, x.size);
      held = total_over(total, 1);
    }
    AT(Value, task->out)[place(bar)] = held;
  }
}
