#include "engine/gpu/runner.h"

#include <fmt/format.h>

#include <algorithm>

namespace hullspeed::gpu {

std::unique_ptr<Runner> open_runner(const EngineOptions& options, std::uint64_t memory_limit) {
  const DeviceInfo info = choose_device(find_devices(), options.device);
  return std::make_unique<Runner>(info, choose_precision(info, options.precision), memory_limit);
}

Runner::Runner(DeviceInfo info, Precision precision, std::uint64_t memory_limit)
    : info_(std::move(info)), precision_(precision) {
  const int index = std::stoi(info_.id.substr(info_.id.find(':') + 1));
  device_ = info_.id.starts_with("cuda") ? open_cuda(index, precision) : open_opencl(index, precision);
  capacity_ = device_->capacity();
  if (memory_limit > 0) capacity_ = std::min(capacity_, memory_limit);
}

std::size_t Runner::parts_for(std::uint64_t bytes, std::size_t items) const {
  if (items == 1 && bytes > capacity_) {
    throw Error(
        fmt::format("One combination needs {:.1f} MB on {}, which can give {:.1f} MB. Use fewer bars, or "
                    "--engine cpu.",
                    bytes / 1e6, info_.id, capacity_ / 1e6));
  }
  // A device that is the CPU takes the host's memory, and gains nothing from large batches.
  const std::uint64_t wanted = info_.is_gpu ? capacity_ : std::min(capacity_, std::uint64_t{256} << 20);
  return std::clamp<std::uint64_t>((bytes + wanted - 1) / std::max<std::uint64_t>(wanted, 1), 1, items);
}

void Runner::Turn::run(const Schedule& schedule) {
  Device& device = *runner_.device_;
  device.reserve(schedule.layout.size());
  for (const Layout::Upload& upload : schedule.layout.uploads()) device.write(upload.offset, upload.bytes);
  for (const Stage& stage : schedule.stages) run(stage);
}

void Runner::Turn::run(const Stage& stage) {
  // A fraction of a second's work, unless that is too few threads to fill the device. Short launches also
  // keep clear of the watchdog on a card that drives a display.
  const bool is_gpu = runner_.info_.is_gpu;
  const std::uint64_t most_steps = is_gpu ? 1ULL << 32 : 1ULL << 26;
  const std::uint64_t fitting =
      most_steps / std::max<std::uint64_t>(stage.steps, 1) / group_size * group_size;
  const std::uint64_t piece = std::clamp<std::uint64_t>(fitting, is_gpu ? 1 << 17 : 1 << 8, 1 << 30);
  for (std::uint64_t first = stage.first; first < stage.threads; first += piece) {
    if (queued_steps_ >= most_steps) {
      runner_.device_->wait();
      queued_steps_ = 0;
    }
    if (monitor_ != nullptr) monitor_->check();
    const std::uint64_t end = std::min(first + piece, stage.threads);
    runner_.device_->launch({stage.kernel, stage.table, stage.tasks, first, end});
    queued_steps_ += (end - first) * stage.steps;
  }
  for (const HostWork& work : stage.then) finish_on_host(work);
}

void Runner::Turn::finish_on_host(const HostWork& work) {
  if (monitor_ != nullptr) monitor_->check();
  std::vector<Value> values = read<Value>(work.series, words_of(work.bars) * wire::word_bars);
  for (Value& value : values) value = plan::apply(work.op, value);
  write(work.series, values);
}

}  // namespace hullspeed::gpu
