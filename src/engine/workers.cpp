#include "engine/workers.h"

#include <fmt/format.h>
#include <sched.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/cpu_quota.h"
#include "hullspeed/error.h"

namespace hullspeed {

namespace {

/// A process forked after oneTBB has started has none of its threads, and may find its locks held for good.
bool may_use_threads() {
  static const pid_t first_user = getpid();
  return getpid() == first_user;
}

/// oneTBB counts the cores that the process may run on, but knows nothing of a limit on its time.
int usable_cores() {
  static const std::optional<int> quota = cpu_quota();
  const int cores = tbb::info::default_concurrency();
  return std::min(cores, quota.value_or(cores));
}

/// In a virtual machine, Linux often wakes a thread on the core of its waker, and leaves another idle for
/// milliseconds. That is as long as a small sweep takes.
class CallersCore {
 public:
#ifdef __linux__
  /// Moves a thread that finds itself there, and leaves it free to run wherever it could before.
  void leave() const {
    cpu_set_t allowed;
    if (core_ < 0 || sched_getcpu() != core_ || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(core_, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
  }

 private:
  int core_ = sched_getcpu();
#else
  void leave() const {}
#endif
};

}  // namespace

/// oneTBB's threads.
struct Workers::Arena {
  explicit Arena(int threads) : arena(threads) {
    // oneTBB starts no more threads than there are cores unless it is told to.
    if (threads > tbb::info::default_concurrency()) {
      limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
  }

  /// Returns when `threads` calls of `work` have, one of them on this thread.
  template <class F>
  void run_together(std::size_t threads, const F& work) {
#ifdef __SANITIZE_THREAD__
    // TSan cannot see the synchronisation inside a prebuilt oneTBB, and would call every task a race.
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < threads; ++i) others.emplace_back(work);
    work();
#else
    arena.execute([&] {
      tbb::task_group group;
      const CallersCore core;
      for (std::size_t i = 1; i < threads; ++i) {
        group.run([&] {
          core.leave();
          work();
        });
      }
      std::this_thread::yield();  // To any that woke here.
      group.run_and_wait(work);
    });
#endif
  }

  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
};

Workers::Workers(int threads) : count_(1) {
  constexpr int most_threads = 1024;
  if (threads < 0 || threads > most_threads) {
    throw Error(fmt::format("The number of threads must be from 1 to {}, not {}.", most_threads, threads));
  }
  if (threads != 1 && may_use_threads()) count_ = threads == 0 ? usable_cores() : threads;
  if (count_ > 1) arena_ = std::make_unique<Arena>(count_);
}

Workers::~Workers() = default;

void Workers::run(std::size_t tasks, const std::function<void(std::size_t)>& task) const {
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::size_t first_failed = tasks;
  std::exception_ptr failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < tasks; index = next++) {
      try {
        task(index);
      } catch (...) {
        next = tasks;
        const std::scoped_lock lock(mutex);
        if (index < first_failed) {
          first_failed = index;
          failure = std::current_exception();
        }
      }
    }
  };
  const std::size_t threads = std::min<std::size_t>(tasks, count_);
  if (threads <= 1) {
    work();
  } else {
    arena_->run_together(threads, work);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hullspeed
