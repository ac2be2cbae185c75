// The launcher for OpenCL 1.2. All work goes to one in-order queue.
#include <algorithm>
#include <array>
#include <map>
#include <regex>

#include "engine/gpu/drivers/cache.h"
#include "engine/gpu/drivers/device.h"
#include "engine/gpu/drivers/opencl_api.h"

namespace hullspeed::gpu {
namespace {

/// The devices of all platforms, in the order of their ids.
std::vector<cl_device_id> opencl_handles(const OpenCl& cl) {
  cl_uint count = 0;
  const cl_int found = cl.get_platforms.call(0, nullptr, &count);
  if (found == CL_PLATFORM_NOT_FOUND_KHR || (found == CL_SUCCESS && count == 0)) return {};
  OpenCl::check(cl.get_platforms.name, found);
  std::vector<cl_platform_id> platforms(count);
  cl(cl.get_platforms, count, platforms.data(), nullptr);

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    const cl_int status = cl.get_devices.call(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) continue;
    OpenCl::check(cl.get_devices.name, status);
    devices.resize(devices.size() + count);
    cl(cl.get_devices, platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr);
  }
  return devices;
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(int index, Precision precision) : device_(opencl_handles(cl_).at(index)) {
    cl_platform_id platform = cl_.ask<cl_platform_id>(cl_.device_info, device_, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    context_ =
        cl_.make(cl_.release_context, cl_.create_context, properties.data(), 1U, &device_, nullptr, nullptr);
    queue_ = cl_.make(cl_.release_queue, cl_.create_queue, context_.get(), device_,
                      cl_command_queue_properties{0});
    build(kernel_source(Dialect::opencl, precision));
    for (const auto& [kernel, name] : kernels_of(precision)) {
      auto object = cl_.make(cl_.release_kernel, cl_.create_kernel, program_.get(), name);
      group_ = std::min(
          group_, cl_.ask<std::size_t>(cl_.kernel_info, object.get(), device_, CL_KERNEL_WORK_GROUP_SIZE));
      kernels_.emplace(kernel, std::move(object));
    }
  }

  ~OpenClDevice() override { cl_.finish.call(queue_.get()); }

  /// OpenCL does not tell how much memory is free, so half is left to others.
  std::uint64_t capacity() override {
    return std::min(cl_.ask<cl_ulong>(cl_.device_info, device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                    cl_.ask<cl_ulong>(cl_.device_info, device_, CL_DEVICE_GLOBAL_MEM_SIZE) / 2);
  }

  void reserve(std::uint64_t bytes) override {
    if (bytes <= size_) return;
    wait();
    size_ = 0;
    block_.reset();
    block_ =
        cl_.make(cl_.release_buffer, cl_.create_buffer, context_.get(), CL_MEM_READ_WRITE, bytes, nullptr);
    size_ = bytes;
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    cl_(cl_.write, queue_.get(), block_.get(), CL_TRUE, offset, bytes.size(), bytes.data(), 0U, nullptr,
        nullptr);
  }

  void read(std::uint64_t offset, std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    cl_(cl_.read, queue_.get(), block_.get(), CL_TRUE, offset, bytes.size(), bytes.data(), 0U, nullptr,
        nullptr);
  }

  void launch(const Launch& launch) override {
    cl_kernel kernel = kernels_.at(launch.kernel).get();
    cl_mem block = block_.get();
    cl_uint place = 0;
    cl_(cl_.set_argument, kernel, place++, sizeof(cl_mem), static_cast<const void*>(&block));
    for (const std::uint64_t number : {launch.table, launch.count, launch.first, launch.end}) {
      cl_(cl_.set_argument, kernel, place++, sizeof number, &number);
    }
    // OpenCL 1.2 runs whole groups only.
    const std::size_t threads = (launch.end - launch.first + group_ - 1) / group_ * group_;
    cl_(cl_.launch, queue_.get(), kernel, 1U, nullptr, &threads, &group_, 0U, nullptr, nullptr);
  }

  void wait() override { cl_(cl_.finish, queue_.get()); }

 private:
  void build(const std::string& source) {
    const char* options = "-cl-std=CL1.2";
    const auto about = [&](cl_device_info what) { return cl_.ask_text(cl_.device_info, device_, what); };
    const std::string key = fmt::format("{} {} {} {}\n{}", about(CL_DEVICE_NAME), about(CL_DEVICE_VERSION),
                                        about(CL_DRIVER_VERSION), options, source);
    if (const auto binary = cached_binary(key)) {
      const std::size_t size = binary->size();
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
      cl_int status = CL_SUCCESS;
      program_ = {cl_.program_from_binary.call(context_.get(), 1, &device_, &size, &bytes, nullptr, &status),
                  cl_.release_program.call};
      // A driver may refuse an earlier one's binary, which the source then replaces.
      if (status == CL_SUCCESS &&
          cl_.build.call(program_.get(), 1, &device_, options, nullptr, nullptr) == CL_SUCCESS)
        return;
    }

    const char* text = source.c_str();
    program_ = cl_.make(cl_.release_program, cl_.program_from_source, context_.get(), 1U, &text, nullptr);
    if (const cl_int status = cl_.build.call(program_.get(), 1, &device_, options, nullptr, nullptr);
        status != CL_SUCCESS) {
      throw Error(fmt::format("OpenCL could not build the GPU kernels (error {}):\n{}", status,
                              cl_.ask_text(cl_.build_info, program_.get(), device_, CL_PROGRAM_BUILD_LOG)));
    }
    std::string binary(cl_.ask<std::size_t>(cl_.program_info, program_.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    if (binary.empty()) return;
    char* place = binary.data();
    cl_(cl_.program_info, program_.get(), CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place),
        nullptr);
    cache_binary(key, binary);
  }

  OpenCl cl_;
  cl_device_id device_;
  OpenCl::Owned<cl_context> context_{nullptr, nullptr};
  OpenCl::Owned<cl_command_queue> queue_{nullptr, nullptr};
  OpenCl::Owned<cl_program> program_{nullptr, nullptr};
  OpenCl::Owned<cl_mem> block_{nullptr, nullptr};
  std::map<Kernel, OpenCl::Owned<cl_kernel>> kernels_;
  std::size_t group_ = group_size;
  std::uint64_t size_ = 0;
};

}  // namespace

bool is_known_for_fast_fp64(const std::string& name) {
  static const std::regex cards(
      R"(\b(G?[PV]100|A30|A[18]00|G?H[128]00|G?B200|gfx90[68a]|gfx9[45]\d|Instinct|GPU Max)S?\b)");
  return std::regex_search(name, cards);
}

std::vector<DeviceInfo> opencl_devices() {
  const OpenCl cl;
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : opencl_handles(cl)) {
    const std::string extensions = cl.ask_text(cl.device_info, device, CL_DEVICE_EXTENSIONS);
    const auto type = cl.ask<cl_device_type>(cl.device_info, device, CL_DEVICE_TYPE);
    const std::string name = cl.ask_text(cl.device_info, device, CL_DEVICE_NAME);
    const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
               fp64 = extensions.find("cl_khr_fp64") != std::string::npos;
    devices.push_back({.id = fmt::format("opencl:{}", devices.size()),
                       .name = name,
                       .is_gpu = is_gpu,
                       .fp64 = fp64,
                       .slow_fp64 = is_gpu && fp64 && !is_known_for_fast_fp64(name),
                       .memory = cl.ask<cl_ulong>(cl.device_info, device, CL_DEVICE_GLOBAL_MEM_SIZE)});
  }
  if (devices.empty()) throw Error("no OpenCL driver offers a device");
  return devices;
}

std::unique_ptr<Device> open_opencl(int index, Precision precision) {
  return std::make_unique<OpenClDevice>(index, precision);
}

}  // namespace hullspeed::gpu
