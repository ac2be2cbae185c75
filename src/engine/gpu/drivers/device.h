// All that the engine asks of CUDA or OpenCL: one block of memory, and kernels that run on it in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/gpu/drivers/source.h"
#include "engine/gpu/gpu.h"

namespace hullspeed::gpu {

/// Threads `first` up to `end` of a kernel, at work on the `count` entries that lie at offset `table`.
struct Launch {
  Kernel kernel = Kernel::bar_by_bar;
  std::uint64_t table = 0;
  std::uint64_t count = 0;
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// Every failure is an Error. One thread at a time may use a device, but it need not be the same one.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// The largest block worth asking for.
  virtual std::uint64_t capacity() = 0;
  /// Makes the block at least this large. Its contents may be lost.
  virtual void reserve(std::uint64_t bytes) = 0;
  virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(std::uint64_t offset, std::span<std::byte> bytes) = 0;
  /// May return before the kernel has run. The other calls wait for it.
  virtual void launch(const Launch& launch) = 0;
  virtual void wait() = 0;
};

/// Threads in a block or work-group. The kernels share nothing between threads, so any number would do.
inline constexpr std::size_t group_size = 64;

/// These throw an Error that says why, when there is no device.
std::vector<DeviceInfo> cuda_devices();
std::vector<DeviceInfo> opencl_devices();
/// OpenCL does not tell how fast a card's doubles are, so this goes by its name. Most are 16 to 64 times
/// slower than its floats.
bool is_known_for_fast_fp64(const std::string& name);

std::unique_ptr<Device> open_cuda(int index, Precision precision);
std::unique_ptr<Device> open_opencl(int index, Precision precision);

}  // namespace hullspeed::gpu
