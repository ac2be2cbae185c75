// NVIDIA's run-time compiler. It needs no card.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace hullspeed::gpu {

struct CudaVersion {
  int major = 0;
  int minor = 0;

  auto operator<=>(const CudaVersion&) const = default;
};

/// What the code is for.
struct CudaTarget {
  int capability = 0;  ///< 90 for an H100.
  CudaVersion driver;
};

/// One installed copy of the compiler.
struct NvrtcCopy {
  std::string file;
  CudaVersion version;
  std::vector<int> capabilities;  ///< Those that it compiles for.
};

/// Those of nvrtc_files() that can be loaded.
const std::vector<NvrtcCopy>& installed_nvrtcs();
/// The newest whose code the card and its driver can load. Throws an Error that says what to install.
const NvrtcCopy& choose_nvrtc(std::span<const NvrtcCopy> copies, const CudaTarget& target);

/// The card's cubin, or PTX if the card is newer than the compiler. Throws an Error that holds the compiler's
/// log.
std::string compile_for_cuda(const std::string& source, const CudaTarget& target);

}  // namespace hullspeed::gpu
