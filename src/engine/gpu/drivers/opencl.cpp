// The launcher for OpenCL 1.2. All work goes to one in-order queue.
#include <algorithm>
#include <array>
#include <map>

#include "engine/gpu/drivers/cache.h"
#include "engine/gpu/drivers/device.h"
#include "engine/gpu/drivers/opencl_api.h"

namespace hullspeed::gpu {
namespace {

/// The devices of all platforms, in the order of their ids.
std::vector<void*> opencl_handles(const OpenCl& cl) {
  unsigned count = 0;
  const int found = cl.get_platforms.call(0, nullptr, &count);
  if (found == OpenCl::platform_not_found || (found == 0 && count == 0)) return {};
  OpenCl::check(cl.get_platforms.name, found);
  std::vector<void*> platforms(count);
  cl(cl.get_platforms, count, platforms.data(), nullptr);

  std::vector<void*> devices;
  for (void* platform : platforms) {
    const int status = cl.get_devices.call(platform, OpenCl::type_all, 0, nullptr, &count);
    if (status == OpenCl::device_not_found || (status == 0 && count == 0)) continue;
    OpenCl::check(cl.get_devices.name, status);
    devices.resize(devices.size() + count);
    cl(cl.get_devices, platform, OpenCl::type_all, count, &devices[devices.size() - count], nullptr);
  }
  return devices;
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(int index, Precision precision) : device_(opencl_handles(cl_).at(index)) {
    void* platform = cl_.ask<void*>(cl_.device_info, device_, OpenCl::device_platform);
    const std::array<std::intptr_t, 3> properties{OpenCl::context_platform,
                                                  reinterpret_cast<std::intptr_t>(platform), 0};
    context_ =
        cl_.make(cl_.release_context, cl_.create_context, properties.data(), 1U, &device_, nullptr, nullptr);
    queue_ = cl_.make(cl_.release_queue, cl_.create_queue, context_.get(), device_, OpenCl::Flags{0});
    build(kernel_source(Dialect::opencl, precision));
    for (const auto& [kernel, name] : kernels_of(precision)) {
      auto object = cl_.make(cl_.release_kernel, cl_.create_kernel, program_.get(), name);
      group_ = std::min(
          group_, cl_.ask<std::size_t>(cl_.kernel_info, object.get(), device_, OpenCl::kernel_group_size));
      kernels_.emplace(kernel, std::move(object));
    }
  }

  ~OpenClDevice() override { cl_.finish.call(queue_.get()); }

  /// OpenCL does not tell how much memory is free, so half is left to others.
  std::uint64_t capacity() override {
    return std::min(cl_.ask<std::uint64_t>(cl_.device_info, device_, OpenCl::device_max_allocation),
                    cl_.ask<std::uint64_t>(cl_.device_info, device_, OpenCl::device_memory) / 2);
  }

  void reserve(std::uint64_t bytes) override {
    if (bytes <= size_) return;
    wait();
    size_ = 0;
    block_.reset();
    block_ =
        cl_.make(cl_.release_buffer, cl_.create_buffer, context_.get(), OpenCl::read_write, bytes, nullptr);
    size_ = bytes;
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    cl_(cl_.write, queue_.get(), block_.get(), OpenCl::blocking, offset, bytes.size(), bytes.data(), 0U,
        nullptr, nullptr);
  }

  void read(std::uint64_t offset, std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    cl_(cl_.read, queue_.get(), block_.get(), OpenCl::blocking, offset, bytes.size(), bytes.data(), 0U,
        nullptr, nullptr);
  }

  void launch(const Launch& launch) override {
    void* kernel = kernels_.at(launch.kernel).get();
    void* block = block_.get();
    unsigned place = 0;
    cl_(cl_.set_argument, kernel, place++, sizeof block, static_cast<const void*>(&block));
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
    const auto about = [&](unsigned what) { return cl_.ask_text(cl_.device_info, device_, what); };
    const std::string key =
        fmt::format("{} {} {} {}\n{}", about(OpenCl::device_name), about(OpenCl::device_version),
                    about(OpenCl::driver_version), options, source);
    if (const auto binary = cached_binary(key)) {
      const std::size_t size = binary->size();
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
      int status = 0;
      program_ = {cl_.program_from_binary.call(context_.get(), 1, &device_, &size, &bytes, nullptr, &status),
                  cl_.release_program.call};
      // A driver may refuse an earlier one's binary, which the source then replaces.
      if (status == 0 && cl_.build.call(program_.get(), 1, &device_, options, nullptr, nullptr) == 0) return;
    }

    const char* text = source.c_str();
    program_ = cl_.make(cl_.release_program, cl_.program_from_source, context_.get(), 1U, &text, nullptr);
    if (const int status = cl_.build.call(program_.get(), 1, &device_, options, nullptr, nullptr);
        status != 0) {
      throw Error(
          fmt::format("OpenCL could not build the GPU kernels (error {}):\n{}", status,
                      cl_.ask_text(cl_.build_info, program_.get(), device_, OpenCl::program_build_log)));
    }
    std::string binary(cl_.ask<std::size_t>(cl_.program_info, program_.get(), OpenCl::program_binary_sizes),
                       '\0');
    if (binary.empty()) return;
    char* place = binary.data();
    cl_(cl_.program_info, program_.get(), OpenCl::program_binaries, sizeof place, static_cast<void*>(&place),
        nullptr);
    cache_binary(key, binary);
  }

  OpenCl cl_;
  void* device_;
  OpenCl::Object context_{nullptr, nullptr};
  OpenCl::Object queue_{nullptr, nullptr};
  OpenCl::Object program_{nullptr, nullptr};
  OpenCl::Object block_{nullptr, nullptr};
  std::map<Kernel, OpenCl::Object> kernels_;
  std::size_t group_ = group_size;
  std::uint64_t size_ = 0;
};

}  // namespace

std::vector<DeviceInfo> opencl_devices() {
  const OpenCl cl;
  std::vector<DeviceInfo> devices;
  for (void* device : opencl_handles(cl)) {
    const std::string extensions = cl.ask_text(cl.device_info, device, OpenCl::device_extensions);
    const auto type = cl.ask<OpenCl::Flags>(cl.device_info, device, OpenCl::device_type);
    devices.push_back({.id = fmt::format("opencl:{}", devices.size()),
                       .name = cl.ask_text(cl.device_info, device, OpenCl::device_name),
                       .is_gpu = (type & OpenCl::type_gpu) != 0,
                       .fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
                       .memory = cl.ask<std::uint64_t>(cl.device_info, device, OpenCl::device_memory)});
  }
  if (devices.empty()) throw Error("no OpenCL driver offers a device");
  return devices;
}

std::unique_ptr<Device> open_opencl(int index, Precision precision) {
  return std::make_unique<OpenClDevice>(index, precision);
}

}  // namespace hullspeed::gpu
