#include "engine/gpu/automatic.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/agreement.h"
#include "engine/gpu/gpu.h"

namespace hullspeed::gpu {
namespace {

/// The engine that make_automatic() describes.
class Automatic final : public Engine {
 public:
  Automatic(std::unique_ptr<Engine> cpu, std::function<std::unique_ptr<Engine>()> open, double least_work)
      : cpu_(std::move(cpu)), open_(std::move(open)), least_work_(least_work) {}

  std::string describe() const override { return gpu_ ? gpu_->describe() : cpu_->describe() + excuse_; }

  std::uint64_t preferred_batch() const override { return (gpu_ ? gpu_ : cpu_)->preferred_batch(); }

  Outcome run(const Job& job) override {
    const bool may_use_gpu = gpu_ || (open_ && is_wide(job));
    if (!may_use_gpu || !unsupported_feature(job).empty()) return cpu_->run(job);
    if (!gpu_) try_gpu(job);
    if (!gpu_) return cpu_->run(job);
    try {
      return gpu_->run(job);
    } catch (const Error& error) {
      // If the fault is the job's, this throws it again.
      Outcome outcome = cpu_->run(job);
      gpu_.reset();
      excuse_ = fmt::format(", since the GPU failed: {}", error.what());
      return outcome;
    }
  }

 private:
  /// A study sends its combinations in batches, and tells the monitor of them all.
  bool is_wide(const Job& job) const {
    constexpr std::size_t least_combinations = 1000;
    const double own = static_cast<double>(job.combinations.count) * static_cast<double>(job.bars.count);
    const double whole = job.monitor != nullptr ? static_cast<double>(job.monitor->total.load()) : 0;
    return job.combinations.count >= least_combinations && std::max(own, whole) >= least_work_;
  }

  void try_gpu(const Job& job) {
    std::unique_ptr<Engine> gpu;
    const auto open = std::exchange(open_, nullptr);
    try {
      gpu = open();
      if (!gpu) return;
      constexpr std::size_t samples = 4;
      Combinations some;
      for (std::size_t i = 0; i < samples; ++i) {
        some.push_back(job.combinations[(job.combinations.count - 1) * i / (samples - 1)]);
      }
      const Job sample{job.bars,
                       job.strategy,
                       some,
                       job.ranges,
                       job.metrics,
                       job.periods_per_year,
                       job.signal_delay,
                       /*keep_trades=*/true};
      if (outcomes_agree(sample, cpu_->run(sample), gpu->run(sample))) {
        gpu_ = std::move(gpu);
      } else {
        excuse_ = fmt::format(", since {} disagreed with it", gpu->describe());
      }
    } catch (const Error& error) {
      excuse_ = fmt::format(", since the GPU failed: {}", error.what());
    }
  }

  std::unique_ptr<Engine> cpu_;
  std::unique_ptr<Engine> gpu_;
  std::function<std::unique_ptr<Engine>()> open_;
  double least_work_;
  std::string excuse_;
};

}  // namespace

std::unique_ptr<Engine> first_gpu(const EngineOptions& options) {
  if (std::ranges::none_of(find_devices().devices, &DeviceInfo::is_gpu)) return nullptr;
  return gpu::make_engine(options);
}

std::unique_ptr<Engine> make_automatic(std::unique_ptr<Engine> cpu,
                                       std::function<std::unique_ptr<Engine>()> open, double least_work) {
  return std::make_unique<Automatic>(std::move(cpu), std::move(open), least_work);
}

}  // namespace hullspeed::gpu
