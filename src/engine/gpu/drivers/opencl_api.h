// The part of OpenCL 1.2's cl.h that is used. Every object is an opaque pointer.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "engine/gpu/drivers/library.h"
#include "hullspeed/error.h"

namespace hullspeed::gpu {

struct OpenCl {
  using Size = std::size_t;
  using Flags = std::uint64_t;
  using Object = std::unique_ptr<void, int (*)(void*)>;

  static constexpr int device_not_found = -1;
  static constexpr int allocation_failure = -4;
  static constexpr int out_of_resources = -5;
  static constexpr int out_of_host_memory = -6;
  static constexpr int platform_not_found = -1001;
  static constexpr Flags type_gpu = 1 << 2;
  static constexpr Flags type_all = 0xFFFFFFFF;
  static constexpr Flags read_write = 1;
  static constexpr unsigned blocking = 1;
  static constexpr unsigned device_type = 0x1000;
  static constexpr unsigned device_max_allocation = 0x1010;
  static constexpr unsigned device_memory = 0x101F;
  static constexpr unsigned device_name = 0x102B;
  static constexpr unsigned driver_version = 0x102D;
  static constexpr unsigned device_version = 0x102F;
  static constexpr unsigned device_extensions = 0x1030;
  static constexpr unsigned device_platform = 0x1031;
  static constexpr std::intptr_t context_platform = 0x1084;
  static constexpr unsigned program_binary_sizes = 0x1165;
  static constexpr unsigned program_binaries = 0x1166;
  static constexpr unsigned program_build_log = 0x1183;
  static constexpr unsigned kernel_group_size = 0x11B0;

  Library library{"OpenCL", {"libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL"}};
  Function<int(unsigned, void**, unsigned*)> get_platforms{library, "clGetPlatformIDs"};
  Function<int(void*, Flags, unsigned, void**, unsigned*)> get_devices{library, "clGetDeviceIDs"};
  Function<int(void*, unsigned, Size, void*, Size*)> device_info{library, "clGetDeviceInfo"};
  Function<void*(const std::intptr_t*, unsigned, void* const*, void*, void*, int*)> create_context{
      library, "clCreateContext"};
  Function<void*(void*, void*, Flags, int*)> create_queue{library, "clCreateCommandQueue"};
  Function<void*(void*, unsigned, const char**, const Size*, int*)> program_from_source{
      library, "clCreateProgramWithSource"};
  Function<void*(void*, unsigned, void* const*, const Size*, const unsigned char**, int*, int*)>
      program_from_binary{library, "clCreateProgramWithBinary"};
  Function<int(void*, unsigned, void* const*, const char*, void*, void*)> build{library, "clBuildProgram"};
  Function<int(void*, unsigned, Size, void*, Size*)> program_info{library, "clGetProgramInfo"};
  Function<int(void*, void*, unsigned, Size, void*, Size*)> build_info{library, "clGetProgramBuildInfo"};
  Function<void*(void*, const char*, int*)> create_kernel{library, "clCreateKernel"};
  Function<int(void*, void*, unsigned, Size, void*, Size*)> kernel_info{library, "clGetKernelWorkGroupInfo"};
  Function<int(void*, unsigned, Size, const void*)> set_argument{library, "clSetKernelArg"};
  Function<void*(void*, Flags, Size, void*, int*)> create_buffer{library, "clCreateBuffer"};
  Function<int(void*, void*, unsigned, Size, Size, const void*, unsigned, void* const*, void**)> write{
      library, "clEnqueueWriteBuffer"};
  Function<int(void*, void*, unsigned, Size, Size, void*, unsigned, void* const*, void**)> read{
      library, "clEnqueueReadBuffer"};
  Function<int(void*, void*, unsigned, const Size*, const Size*, const Size*, unsigned, void* const*, void**)>
      launch{library, "clEnqueueNDRangeKernel"};
  Function<int(void*)> finish{library, "clFinish"};
  Function<int(void*)> release_context{library, "clReleaseContext"};
  Function<int(void*)> release_queue{library, "clReleaseCommandQueue"};
  Function<int(void*)> release_program{library, "clReleaseProgram"};
  Function<int(void*)> release_kernel{library, "clReleaseKernel"};
  Function<int(void*)> release_buffer{library, "clReleaseMemObject"};

  static void check(const char* function, int status) {
    if (status == 0) return;
    const bool full =
        status == allocation_failure || status == out_of_resources || status == out_of_host_memory;
    throw Error(
        fmt::format("{} failed with OpenCL error {}{}", function, status,
                    full ? ": out of memory or other resources; free some, or use --engine cpu" : ""));
  }

  template <typename Signature, typename... Arguments>
  void operator()(const Function<Signature>& function, Arguments... arguments) const {
    check(function.name, function.call(arguments...));
  }

  /// Calls a function that returns an object and reports through its last argument.
  template <typename Signature, typename... Arguments>
  Object make(const Function<int(void*)>& release, const Function<Signature>& function,
              Arguments... arguments) const {
    int status = 0;
    Object object(function.call(arguments..., &status), release.call);
    check(function.name, status);
    return object;
  }

  /// The clGet...Info functions all end with a size, a place for the answer, and a place for its size.
  template <typename Answer, typename Signature, typename... Arguments>
  Answer ask(const Function<Signature>& function, Arguments... arguments) const {
    Answer answer{};
    (*this)(function, arguments..., sizeof answer, static_cast<void*>(&answer), nullptr);
    return answer;
  }

  template <typename Signature, typename... Arguments>
  std::string ask_text(const Function<Signature>& function, Arguments... arguments) const {
    Size size = 0;
    (*this)(function, arguments..., Size{0}, nullptr, &size);
    std::string text(size + 1, '\0');
    (*this)(function, arguments..., text.size(), text.data(), nullptr);
    text.resize(text.find('\0'));
    return text;
  }
};

}  // namespace hullspeed::gpu
