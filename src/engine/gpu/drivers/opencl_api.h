// The OpenCL functions that hullspeed calls. The Khronos headers give their types, and the driver is loaded
// at run time, so nothing links to it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "engine/gpu/drivers/library.h"
#include "hullspeed/error.h"

namespace hullspeed::gpu {

/// The loaded driver's functions, and ways to call them that turn a failure into an Error.
struct OpenCl {
  /// Owns an object such as a cl_kernel, and releases it.
  template <typename Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

  Library library{"OpenCL", {"libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL"}};
  Function<decltype(clGetPlatformIDs)> get_platforms{library, "clGetPlatformIDs"};
  Function<decltype(clGetDeviceIDs)> get_devices{library, "clGetDeviceIDs"};
  Function<decltype(clGetDeviceInfo)> device_info{library, "clGetDeviceInfo"};
  Function<decltype(clCreateContext)> create_context{library, "clCreateContext"};
  Function<decltype(clCreateCommandQueue)> create_queue{library, "clCreateCommandQueue"};
  Function<decltype(clCreateProgramWithSource)> program_from_source{library, "clCreateProgramWithSource"};
  Function<decltype(clCreateProgramWithBinary)> program_from_binary{library, "clCreateProgramWithBinary"};
  Function<decltype(clBuildProgram)> build{library, "clBuildProgram"};
  Function<decltype(clGetProgramInfo)> program_info{library, "clGetProgramInfo"};
  Function<decltype(clGetProgramBuildInfo)> build_info{library, "clGetProgramBuildInfo"};
  Function<decltype(clCreateKernel)> create_kernel{library, "clCreateKernel"};
  Function<decltype(clGetKernelWorkGroupInfo)> kernel_info{library, "clGetKernelWorkGroupInfo"};
  Function<decltype(clSetKernelArg)> set_argument{library, "clSetKernelArg"};
  Function<decltype(clCreateBuffer)> create_buffer{library, "clCreateBuffer"};
  Function<decltype(clEnqueueWriteBuffer)> write{library, "clEnqueueWriteBuffer"};
  Function<decltype(clEnqueueReadBuffer)> read{library, "clEnqueueReadBuffer"};
  Function<decltype(clEnqueueNDRangeKernel)> launch{library, "clEnqueueNDRangeKernel"};
  Function<decltype(clFinish)> finish{library, "clFinish"};
  Function<decltype(clReleaseContext)> release_context{library, "clReleaseContext"};
  Function<decltype(clReleaseCommandQueue)> release_queue{library, "clReleaseCommandQueue"};
  Function<decltype(clReleaseProgram)> release_program{library, "clReleaseProgram"};
  Function<decltype(clReleaseKernel)> release_kernel{library, "clReleaseKernel"};
  Function<decltype(clReleaseMemObject)> release_buffer{library, "clReleaseMemObject"};

  static void check(const char* function, cl_int status) {
    if (status == CL_SUCCESS) return;
    const bool full = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                      status == CL_OUT_OF_HOST_MEMORY;
    throw Error(
        fmt::format("{} failed with OpenCL error {}{}", function, status,
                    full ? ": out of memory or other resources; free some, or use --engine cpu" : ""));
  }

  template <typename Signature, typename... Arguments>
  void operator()(const Function<Signature>& function, Arguments... arguments) const {
    check(function.name, function.call(arguments...));
  }

  /// Calls a function that returns an object and reports through its last argument.
  template <typename Handle, typename Signature, typename... Arguments>
  Owned<Handle> make(const Function<cl_int(Handle)>& release, const Function<Signature>& function,
                     Arguments... arguments) const {
    cl_int status = CL_SUCCESS;
    Owned<Handle> object(function.call(arguments..., &status), release.call);
    check(function.name, status);
    return object;
  }

  /// The clGet...Info functions all end with a size, a place for the answer, and a place for its size.
  template <typename Answer, typename Signature, typename... Arguments>
  Answer ask(const Function<Signature>& function, Arguments... arguments) const {
    Answer answer{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles, which are pointers
    (*this)(function, arguments..., sizeof answer, static_cast<void*>(&answer), nullptr);
    return answer;
  }

  template <typename Signature, typename... Arguments>
  std::string ask_text(const Function<Signature>& function, Arguments... arguments) const {
    std::size_t size = 0;
    (*this)(function, arguments..., std::size_t{0}, nullptr, &size);
    std::string text(size + 1, '\0');
    (*this)(function, arguments..., text.size(), text.data(), nullptr);
    text.resize(text.find('\0'));
    return text;
  }
};

}  // namespace hullspeed::gpu
