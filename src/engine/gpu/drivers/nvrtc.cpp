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
#include "engine/gpu/drivers/nvrtc_files.h"
#include "hullspeed/error.h"

namespace hullspeed::gpu {
namespace {

/// The part of nvrtc.h that is used, as of CUDA 11.2 and later. A program is an opaque pointer.
struct Nvrtc {
  explicit Nvrtc(const std::string& file) : library("NVRTC", {file.c_str()}) {}

  Library library;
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

std::vector<NvrtcCopy> find_copies() {
  std::vector<NvrtcCopy> copies;
  for (const std::string& file : nvrtc_files(nvrtc_roots())) {
    try {
      const Nvrtc nvrtc(file);
      NvrtcCopy copy{file_holding(reinterpret_cast<const void*>(nvrtc.version.call)).string()};
      int count = 0;
      nvrtc(nvrtc.version, &copy.version.major, &copy.version.minor);
      nvrtc(nvrtc.count_archs, &count);
      copy.capabilities.resize(count);
      nvrtc(nvrtc.list_archs, copy.capabilities.data());
      if (std::ranges::count(copies, copy.file, &NvrtcCopy::file) == 0) copies.push_back(std::move(copy));
    } catch (const Error&) {
      continue;  // It is missing, or older than 11.2.
    }
  }
  return copies;
}

/// The newest that the copy compiles for and that the card can run, or 0.
int capability_for(const NvrtcCopy& copy, const CudaTarget& target) {
  int best = 0;
  for (const int capability : copy.capabilities)
    best = capability <= target.capability ? std::max(best, capability) : best;
  return best;
}

/// NVRTC asks the system's loader for this library, which does not look beside NVRTC but does know one that
/// is loaded.
void load_builtins(const NvrtcCopy& copy) {
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", copy.version.major, copy.version.minor);
  const std::string beside = (std::filesystem::path(copy.file).parent_path() / name).string();
  const Library builtins("The library of NVRTC's builtins", {beside.c_str(), name.c_str()});
}

}  // namespace

const std::vector<NvrtcCopy>& installed_nvrtcs() {
  static const std::vector<NvrtcCopy> copies = find_copies();
  return copies;
}

// A driver loads a cubin from any compiler of its own major version or before, but PTX from no newer one.
const NvrtcCopy& choose_nvrtc(std::span<const NvrtcCopy> copies, const CudaTarget& target) {
  const NvrtcCopy* best = nullptr;
  std::string unsuitable;
  for (const NvrtcCopy& copy : copies) {
    const int capability = capability_for(copy, target);
    const bool is_too_new = capability == target.capability ? copy.version.major > target.driver.major
                                                            : copy.version > target.driver;
    if (capability == 0 || is_too_new) {
      unsuitable += fmt::format(
          "NVRTC {}.{} {}. ", copy.version.major, copy.version.minor,
          capability == 0 ? fmt::format("no longer compiles for this card (sm_{})", target.capability)
                          : fmt::format("is newer than the driver, which is for CUDA {}.{}",
                                        target.driver.major, target.driver.minor));
    } else if (best == nullptr || copy.version > best->version) {
      best = &copy;
    }
  }
  if (best != nullptr) return *best;
  // CUDA 13 dropped the cards before capability 7.5, and its packages the version in their names.
  const int major = std::min(target.driver.major, target.capability < 75 ? 12 : 13);
  throw Error(
      fmt::format("{}Install NVRTC {} with the CUDA toolkit, or with: pip install nvidia-cuda-nvrtc{}",
                  copies.empty() ? "NVRTC 11.2 or later was not found. " : unsuitable, major,
                  major < 13 ? fmt::format("-cu{}", major) : ""));
}

std::string compile_for_cuda(const std::string& source, const CudaTarget& target) {
  const NvrtcCopy& copy = choose_nvrtc(installed_nvrtcs(), target);
  const Nvrtc nvrtc(copy.file);
  const int arch = capability_for(copy, target);
  const bool native = arch == target.capability;
  const std::string architecture = fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", arch);
  // Division and roots are correctly rounded by default; fusing a * b + c has to be switched off.
  const std::array options{architecture.c_str(), "--fmad=false"};

  const std::string key = fmt::format("NVRTC {}.{} {} {}\n{}", copy.version.major, copy.version.minor,
                                      options[0], options[1], source);
  if (auto binary = cached_binary(key)) return *binary;

  load_builtins(copy);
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
