#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace hullspeed {

/// A number of threads, the caller's among them.
class Workers {
 public:
  /// 0 means one for each core, within a container's CPU quota.
  explicit Workers(int threads);
  ~Workers();

  int count() const { return count_; }
  /// Runs task(0) to task(tasks - 1), starting them in that order. If some throw, the exception of the first
  /// is passed on, so that an error does not depend on the number of threads.
  void run(std::size_t tasks, const std::function<void(std::size_t)>& task) const;

 private:
  struct Arena;
  int count_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace hullspeed
