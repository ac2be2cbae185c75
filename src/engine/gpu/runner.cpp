#include "engine/gpu/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "engine/reference/primitives.h"

namespace hullspeed::gpu {

std::unique_ptr<Runner> open_runner(const EngineOptions& options, std::uint64_t memory_limit) {
  const DeviceInfo info = choose_device(find_devices(), options.device);
  return std::make_unique<Runner>(info, choose_precision(info, options.precision), memory_limit);
}

std::uint64_t LaunchSize::threads_of(std::uint64_t steps_each) const {
  return std::clamp<std::uint64_t>(steps / std::max<std::uint64_t>(steps_each, 1) / group_size * group_size,
                                   least_threads, 1 << 30);
}

// A card without fast fp64 may drive a display, whose watchdog ends a launch after about two seconds.
LaunchSize launch_size(const DeviceInfo& device) {
  if (!device.is_gpu) return {1ULL << 26, 1 << 8};
  return device.fp64 && !device.slow_fp64 ? LaunchSize{1ULL << 32, 1 << 17} : LaunchSize{1ULL << 29, 1 << 10};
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

void Runner::Lock::run(const Schedule& schedule) {
  Device& device = *runner_.device_;
  device.reserve(schedule.layout.size());
  for (const Layout::Upload& upload : schedule.layout.uploads()) device.write(upload.offset, upload.bytes);
  for (const Stage& stage : schedule.stages) run(stage);
}

void Runner::Lock::run(const Stage& stage) {
  for (const HostWork& work : stage.host_work) run_on_host(work);
  const LaunchSize size = launch_size(runner_.info_);
  const std::uint64_t piece = size.threads_of(stage.steps);
  for (std::uint64_t first = stage.first; first < stage.threads; first += piece) {
    if (queued_steps_ >= size.steps) {
      runner_.device_->wait();
      queued_steps_ = 0;
    }
    if (monitor_ != nullptr) monitor_->check();
    const std::uint64_t end = std::min(first + piece, stage.threads);
    runner_.device_->launch({stage.kernel, stage.table, stage.tasks, first, end});
    queued_steps_ += (end - first) * stage.steps;
  }
}

std::vector<Value> Runner::Lock::read_operand(std::uint64_t operand, int bars) {
  const int kind = wire::kind_of(operand);
  const std::uint64_t offset = wire::offset_of(operand);
  if (kind == wire::kind_absent) return {};
  std::vector<Value> values(bars);
  if (kind == wire::kind_constant) {
    std::ranges::fill(values, read<Value>(offset, 1).front());
  } else if (kind == wire::kind_series) {
    const std::vector<Value> stored = read<Value>(offset, words_of(bars) * wire::word_bars);
    for (int bar = 0; bar < bars; ++bar) values[bar] = stored[wire::place(bar)];
  } else {
    const std::vector<wire::Bits> words = read<wire::Bits>(offset, words_of(bars));
    for (int bar = 0; bar < bars; ++bar) {
      const bool yes = words[bar / 32].yes >> bar % 32 & 1, no = words[bar / 32].no >> bar % 32 & 1;
      if (yes || no) values[bar] = truth(kind == wire::kind_bits ? yes : no);
    }
  }
  return values;
}

void Runner::Lock::run_on_host(const HostWork& work) {
  if (monitor_ != nullptr) monitor_->check();
  if (work.node.condition) throw std::logic_error("A primitive that yields a condition needs a GPU kernel.");
  const wire::Task& task = work.task;
  const auto a = read_operand(task.a, task.bars), b = read_operand(task.b, task.bars),
             c = read_operand(task.c, task.bars);
  const auto start_of = [](const std::vector<Value>& x) { return x.empty() ? nullptr : x.data(); };
  std::vector<Value> values(task.bars), stored(words_of(task.bars) * wire::word_bars);
  reference::NodeCalculator(work.node).run_in_pieces(0, start_of(a), start_of(b), start_of(c), values,
                                                     monitor_);
  for (int bar = 0; bar < task.bars; ++bar) stored[wire::place(bar)] = values[bar];
  write(task.out, stored);
}

}  // namespace hullspeed::gpu
