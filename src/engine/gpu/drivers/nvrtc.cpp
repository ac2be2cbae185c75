#include "engine/gpu/drivers/nvrtc.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "engine/gpu/drivers/cache.h"
#include "engine/gpu/drivers/library.h"
#include "hullspeed/error.h"

namespace hullspeed::gpu {
namespace {

/// The part of nvrtc.h that is used, as of CUDA 11.2 and later. A program is an opaque pointer.
struct Nvrtc {
  Library library{"NVRTC, which comes with the CUDA toolkit,",
                  {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                   "/usr/local/cuda/lib64/libnvrtc.so"}};
  Function<const char*(int)> error_string{library, "nvrtcGetErrorString"};
  Function<int(int*, int*)> version{library, "nvrtcVersion"};
  Function<int(int*)> count_archs{library, "nvrtcGetNumSupportedArchs"};
  Function<int(int*)> list_archs{library, "nvrtcGetSupportedArchs"};
  Function<int(void**, const char*, const char*, int, const char* const*, const char* const*)> create{
      library, "nvrtcCreateProgram"};
  Function<int(void**)> destroy{library, "nvrtcDestroyProgram"};
  Function<int(void*, int, const char* const*)> compile{library, "nvrtcCompileProgram"};

  template <typename Signature, typename... Arguments>
  void operator()(const Function<Signature>& function, Arguments... arguments) const {
    if (const int status = function.call(arguments...); status != 0) {
      throw Error(fmt::format("{} failed: {}", function.name, error_string.call(status)));
    }
  }

  /// A program's `CUBIN`, `PTX` or `ProgramLog`. Text includes its final NUL.
  std::string output(void* program, const std::string& kind) const {
    const std::string getter = "nvrtcGet" + kind;
    const std::string sizer = getter + "Size";
    std::size_t size = 0;
    (*this)(Function<int(void*, std::size_t*)>(library, sizer.c_str()), program, &size);
    std::string bytes(size, '\0');
    (*this)(Function<int(void*, char*)>(library, getter.c_str()), program, bytes.data());
    return bytes;
  }
};

}  // namespace

void require_nvrtc() { const Nvrtc nvrtc; }

std::string compile_for_cuda(const std::string& source, int capability) {
  const Nvrtc nvrtc;
  int major = 0;
  int minor = 0;
  int count = 0;
  nvrtc(nvrtc.version, &major, &minor);
  nvrtc(nvrtc.count_archs, &count);
  std::vector<int> archs(count);
  nvrtc(nvrtc.list_archs, archs.data());
  std::erase_if(archs, [&](int arch) { return arch > capability; });
  if (archs.empty()) {
    throw Error(fmt::format("NVRTC {}.{} no longer compiles for this card (sm_{}); use its opencl device",
                            major, minor, capability));
  }
  const int arch = std::ranges::max(archs);
  const bool native = arch == capability;
  const std::string target = fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", arch);
  // Division and roots are correctly rounded by default; fusing a * b + c has to be switched off.
  const std::array options{target.c_str(), "--fmad=false"};

  const std::string key = fmt::format("NVRTC {}.{} {} {}\n{}", major, minor, options[0], options[1], source);
  if (auto binary = cached_binary(key)) return *binary;

  void* program = nullptr;
  nvrtc(nvrtc.create, &program, source.c_str(), "hullspeed.cu", 0, nullptr, nullptr);
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, nvrtc.destroy.call);
  if (const int status = nvrtc.compile.call(program, options.size(), options.data()); status != 0) {
    throw Error(fmt::format("NVRTC could not build the GPU kernels: {}\n{}", nvrtc.error_string.call(status),
                            nvrtc.output(program, "ProgramLog").c_str()));
  }
  std::string binary = nvrtc.output(program, native ? "CUBIN" : "PTX");
  cache_binary(key, binary);
  return binary;
}

}  // namespace hullspeed::gpu
