#include <fmt/format.h>

#include <mutex>

#include "engine/cpu/cpu.h"
#include "engine/gpu/engines.h"
#include "engine/gpu/fp32_comparisons.h"

namespace hullspeed::gpu {
namespace {

class Fp32Engine final : public Engine {
 public:
  Fp32Engine(std::unique_ptr<Runner> runner, const EngineOptions& options)
      : runner_(std::move(runner)),
        host_(cpu::make_engine({options.threads, options.simd, [this](const plan::Plan& plan) {
                                  return prove_comparisons(plan, *runner_, monitor_);
                                }})) {}

  std::string describe() const override {
    return fmt::format("gpu ({}, {}, fp32) with {}", runner_->info().id, runner_->info().name,
                       host_->describe());
  }

  Outcome run(const Job& job) override {
    const std::scoped_lock one_job_at_a_time(mutex_);
    monitor_ = job.monitor;
    return host_->run(job);
  }

 private:
  std::unique_ptr<Runner> runner_;
  std::unique_ptr<Engine> host_;
  std::mutex mutex_;
  Monitor* monitor_ = nullptr;
};

}  // namespace

std::unique_ptr<Engine> make_fp32_engine(std::unique_ptr<Runner> runner, const EngineOptions& options) {
  return std::make_unique<Fp32Engine>(std::move(runner), options);
}

}  // namespace hullspeed::gpu
