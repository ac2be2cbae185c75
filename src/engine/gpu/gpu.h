// The GPU engine. docs/gpu.md says what runs where.
// It is checked by the tests that every engine takes, through OpenCL, and by tests/engine/gpu.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/gpu/drivers/source.h"
#include "hullspeed/engine.h"

namespace hullspeed::gpu {

struct DeviceInfo {
  std::string id;  ///< `cuda:0`, `opencl:0`.
  std::string name;
  bool is_gpu = false;  ///< PoCL's device, for one, is the CPU.
  bool fp64 = false;
  bool slow_fp64 = false;  ///< Known or likely to run doubles at a small fraction of the speed of floats.
  std::uint64_t memory = 0;
};

/// The devices that this machine has.
struct Inventory {
  std::vector<DeviceInfo> devices;  ///< CUDA's first.
  std::vector<std::string> notes;   ///< Why CUDA or OpenCL offers none.
};
Inventory find_devices();

/// The device of that id or, for an empty one, the first GPU. Throws an Error that lists what there is.
DeviceInfo choose_device(const Inventory& inventory, const std::string& id);
/// Reads EngineOptions::precision. `auto` is fp64 unless that is missing or slow.
Precision choose_precision(const DeviceInfo& device, const std::string& precision);

/// `memory_limit` caps the bytes that it takes on the device; 0 leaves that to the device.
std::unique_ptr<Engine> make_engine(const EngineOptions& options, std::uint64_t memory_limit = 0);

/// What the job's strategy has that the GPU engine cannot run, or nothing.
std::string unsupported_feature(const Job& job);

}  // namespace hullspeed::gpu
