#include "engine/gpu/gpu.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/gpu/engines.h"
#include "plan/plan.h"

namespace hullspeed::gpu {
namespace {

std::string listing(const Inventory& inventory) {
  std::string text;
  for (const DeviceInfo& device : inventory.devices) {
    text += fmt::format("\n  {}: {}{}", device.id, device.name, device.is_gpu ? "" : " (not a GPU)");
  }
  for (const std::string& note : inventory.notes) text += "\n  " + note;
  return text;
}

/// Refuses the jobs that no kernel can run, and passes the others on.
class CheckedEngine final : public Engine {
 public:
  explicit CheckedEngine(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}

  std::string describe() const override { return engine_->describe(); }
  std::uint64_t preferred_batch() const override { return engine_->preferred_batch(); }
  Outcome run(const Job& job) override {
    if (const std::string feature = unsupported_feature(job); !feature.empty()) {
      throw Error(fmt::format("{}: the GPU engine cannot run {}. Use --engine cpu, or auto.",
                              job.strategy.origin(), feature));
    }
    return engine_->run(job);
  }

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace

Inventory find_devices() {
  Inventory inventory;
  for (const auto& [api, find] : {std::pair{"CUDA", &cuda_devices}, std::pair{"OpenCL", &opencl_devices}}) {
    try {
      for (DeviceInfo& device : find()) inventory.devices.push_back(std::move(device));
    } catch (const Error& error) {
      inventory.notes.push_back(fmt::format("No {} device: {}.", api, error.what()));
    }
  }
  return inventory;
}

DeviceInfo choose_device(const Inventory& inventory, const std::string& id) {
  const auto found = std::ranges::find_if(inventory.devices, [&](const DeviceInfo& device) {
    return id.empty() ? device.is_gpu : device.id == id;
  });
  if (found != inventory.devices.end()) return *found;
  if (!id.empty())
    throw Error(fmt::format("There is no device '{}'. This machine has:{}", id, listing(inventory)));
  throw Error(fmt::format("No GPU was found. Use --engine cpu{}.{}",
                          inventory.devices.empty() ? "" : ", or name a device with --device",
                          listing(inventory)));
}

Precision choose_precision(const DeviceInfo& device, const std::string& precision) {
  if (precision == "auto") return device.fp64 && !device.slow_fp64 ? Precision::fp64 : Precision::fp32;
  if (precision == "fp32") return Precision::fp32;
  if (precision != "fp64")
    throw Error(fmt::format("There is no precision '{}'. Choose auto, fp32 or fp64.", precision));
  if (!device.fp64) {
    throw Error(fmt::format("{} ({}) has no fp64. Use --precision fp32, which gives the same trades.",
                            device.id, device.name));
  }
  return Precision::fp64;
}

std::string unsupported_feature(const Job& job) {
  if (job.keep_daily_equity) return "a job that keeps the daily equity";
  return plan::Planner(job).stepped_feature();
}

std::unique_ptr<Engine> make_engine(const EngineOptions& options, std::uint64_t memory_limit) {
  auto runner = open_runner(options, memory_limit);
  const Precision precision = runner->precision();
  return std::make_unique<CheckedEngine>(precision == Precision::fp64
                                             ? make_fp64_engine(std::move(runner), options)
                                             : make_fp32_engine(std::move(runner), options));
}

}  // namespace hullspeed::gpu
