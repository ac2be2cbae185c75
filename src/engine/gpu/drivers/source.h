// One kernel source for CUDA and OpenCL, put together from the files in kernels/.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace hullspeed::gpu {

enum class Dialect : std::uint8_t { cuda, opencl };
enum class Precision : std::uint8_t { fp32, fp64 };

/// Within a level of the graph they run in this order.
enum class Kernel : std::uint8_t {
  summaries,
  windows,
  bar_by_bar,
  compare,
  exact_windows,
  smooth,
  since,
  logic,
  envelopes,
  changes,
  signals,
  guess,
  trade,
};

/// The kernels that the source of that precision holds, with their names.
std::vector<std::pair<Kernel, const char*>> kernels_of(Precision precision);
std::string kernel_source(Dialect dialect, Precision precision);

}  // namespace hullspeed::gpu
