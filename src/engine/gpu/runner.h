// Runs schedules on one device.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/gpu/drivers/device.h"
#include "engine/gpu/schedule/schedule.h"

namespace hullspeed::gpu {

/// How much work one launch takes on. It is a fraction of a second's, so that the monitor can cancel.
struct LaunchSize {
  std::uint64_t steps;
  std::uint64_t least_threads;  ///< With fewer the device would be idle.

  std::uint64_t threads_of(std::uint64_t steps_each) const;
};
LaunchSize launch_size(const DeviceInfo& device);

/// An open device, which threads take turns to use.
class Runner {
 public:
  /// A `memory_limit` of 0 leaves it to the device.
  Runner(DeviceInfo info, Precision precision, std::uint64_t memory_limit);

  const DeviceInfo& info() const { return info_; }
  Precision precision() const { return precision_; }
  /// From the device, so far. Call while no thread has it.
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// Into how many parts to cut work on `items` that takes so much memory; 1 if it fits.
  /// Throws Error if a single item does not.
  std::size_t parts_for(std::uint64_t bytes, std::size_t items) const;

  /// The device, for one thread at a time.
  class Lock {
   public:
    Lock(Runner& runner, Monitor* monitor) : runner_(runner), lock_(runner.mutex_), monitor_(monitor) {}

    /// Uploads the layout and launches every stage.
    void run(const Schedule& schedule);
    /// Launches a stage in pieces, between which the monitor can cancel.
    void run(const Stage& stage);

    template <typename T>
    std::vector<T> read(std::uint64_t offset, std::size_t count) {
      std::vector<T> values(count);
      runner_.bytes_read_ += count * sizeof(T);
      runner_.device_->read(offset, std::as_writable_bytes(std::span(values)));
      return values;
    }
    template <typename T>
    void write(std::uint64_t offset, const std::vector<T>& values) {
      runner_.device_->write(offset, std::as_bytes(std::span(values)));
    }
    /// Any kind of operand of the fp64 kernels, in bar order. An absent one is empty.
    std::vector<Value> read_operand(std::uint64_t operand, int bars);

   private:
    void run_on_host(const HostWork& work);

    Runner& runner_;
    std::scoped_lock<std::mutex> lock_;
    Monitor* monitor_;
    std::uint64_t queued_steps_ = 0;
  };

 private:
  DeviceInfo info_;
  Precision precision_;
  std::unique_ptr<Device> device_;
  std::uint64_t capacity_;
  std::uint64_t bytes_read_ = 0;
  std::mutex mutex_;
};

/// On the device, and in the precision, that the options choose.
std::unique_ptr<Runner> open_runner(const EngineOptions& options, std::uint64_t memory_limit = 0);

}  // namespace hullspeed::gpu
