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

FUNCTION Value exact_window(Memory memory, const Task* task, int last) {
  const double n = task->n;
  const int oldest = last + 1 - task->n;
  if (oldest < 0) return undefined();
  // Subtracting 0 and multiplying by 1 change nothing, so one loop serves all three.
  const double origin = task->op == OP_stdev ? load(memory, task->a, last).value : 0;
  const double rise = task->op == OP_wma ? 1 : 0;
  Total total = total_from(0);
  double weight = 1;
  for (int bar = oldest; bar <= last; ++bar, weight += rise) {
    const Value x = load(memory, task->a, bar);
    total = total_plus(total, weight * (x.value - origin), weight * x.size);
  }
  if (task->op != OP_stdev) return total_over(total, task->op == OP_wma ? n * (n + 1) / 2 : 1);

  const Value mean = total_over(total, n);
  Total squares = total_from(0);
  for (int bar = oldest; bar <= last; ++bar) {
    const double away = (load(memory, task->a, bar).value - origin) - mean.value;
    squares = total_plus(squares, away * away, 0);
  }
  return checked(sqrt((squares.value.high + squares.value.low) / n), mean.size);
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
