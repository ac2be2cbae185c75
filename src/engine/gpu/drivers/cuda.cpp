// The launcher for CUDA's driver API. All work goes to the default stream, which keeps it in order.
#include <fmt/format.h>

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "engine/gpu/drivers/device.h"
#include "engine/gpu/drivers/library.h"
#include "engine/gpu/drivers/nvrtc.h"

namespace hullspeed::gpu {
namespace {

/// The part of cuda.h that is used, under the versioned names that its macros stand for.
/// A CUdevice is an int; contexts, modules, functions and streams are opaque pointers.
struct Cuda {
  using Address = unsigned long long;
  static constexpr int out_of_memory = 2;
  static constexpr int capability_major = 75;
  static constexpr int capability_minor = 76;
  static constexpr int single_to_double_ratio = 87;

  Library library{"NVIDIA's driver", {"libcuda.so.1"}};
  Function<int(int, const char**)> error_string{library, "cuGetErrorString"};
  Function<int(unsigned)> init{library, "cuInit"};
  Function<int(int*)> get_version{library, "cuDriverGetVersion"};
  Function<int(int*)> count_devices{library, "cuDeviceGetCount"};
  Function<int(int*, int)> get_device{library, "cuDeviceGet"};
  Function<int(char*, int, int)> get_name{library, "cuDeviceGetName"};
  Function<int(int*, int, int)> get_attribute{library, "cuDeviceGetAttribute"};
  Function<int(std::size_t*, int)> total_memory{library, "cuDeviceTotalMem_v2"};
  Function<int(void**, int)> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Function<int(void*)> push_context{library, "cuCtxPushCurrent_v2"};
  Function<int(void**)> pop_context{library, "cuCtxPopCurrent_v2"};
  Function<int(void**, const void*)> load_module{library, "cuModuleLoadData"};
  Function<int(void*)> unload_module{library, "cuModuleUnload"};
  Function<int(void**, void*, const char*)> get_function{library, "cuModuleGetFunction"};
  Function<int(std::size_t*, std::size_t*)> memory_info{library, "cuMemGetInfo_v2"};
  Function<int(Address*, std::size_t)> allocate{library, "cuMemAlloc_v2"};
  Function<int(Address)> free{library, "cuMemFree_v2"};
  Function<int(Address, const void*, std::size_t)> copy_in{library, "cuMemcpyHtoD_v2"};
  Function<int(void*, Address, std::size_t)> copy_out{library, "cuMemcpyDtoH_v2"};
  Function<int(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,
               void**)>
      launch{library, "cuLaunchKernel"};
  Function<int(void*)> synchronize{library, "cuStreamSynchronize"};

  Cuda() { (*this)(init, 0U); }

  template <typename Signature, typename... Arguments>
  void operator()(const Function<Signature>& function, Arguments... arguments) const {
    const int status = function.call(arguments...);
    if (status == 0) return;
    const char* text = nullptr;
    if (error_string.call(status, &text) != 0) text = "unknown error";
    throw Error(fmt::format("{} failed: {} (CUDA error {}){}", function.name, text, status,
                            status == out_of_memory ? "; free some GPU memory, or use --engine cpu" : ""));
  }

  /// The one that PyTorch or CuPy in the same process would use. Making it takes some tenths of a second, so
  /// it is kept until the process ends.
  void* primary_context(int device) const {
    static std::mutex mutex;
    static std::map<int, void*> contexts;
    const std::scoped_lock lock(mutex);
    void*& context = contexts[device];
    if (context == nullptr) (*this)(retain_context, &context, device);
    return context;
  }

  CudaTarget target_of(int device) const {
    int version = 0;
    (*this)(get_version, &version);
    return {10 * attribute(capability_major, device) + attribute(capability_minor, device),
            {version / 1000, version % 1000 / 10}};
  }

  int attribute(int which, int device) const {
    int value = 0;
    (*this)(get_attribute, &value, which, device);
    return value;
  }
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) {
    cuda_(cuda_.get_device, &device_, index);
    context_ = cuda_.primary_context(device_);
  }

  /// Nothing can be done about a failure here, so results go unread.
  ~CudaDevice() override {
    if (cuda_.push_context.call(context_) == 0) {
      cuda_.synchronize.call(nullptr);
      if (block_ != 0) cuda_.free.call(block_);
      if (module_ != nullptr) cuda_.unload_module.call(module_);
      void* popped = nullptr;
      cuda_.pop_context.call(&popped);
    }
  }

  void build(Precision precision) {
    const std::string image =
        compile_for_cuda(kernel_source(Dialect::cuda, precision), cuda_.target_of(device_));
    in_context(cuda_.load_module, &module_, image.data());
    for (const auto& [kernel, name] : kernels_of(precision)) {
      in_context(cuda_.get_function, &functions_[kernel], module_, name);
    }
  }

  std::uint64_t capacity() override {
    std::size_t unused = 0;
    std::size_t total = 0;
    in_context(cuda_.memory_info, &unused, &total);
    return (unused + size_) / 4 * 3;  // The driver needs room for the threads' stacks.
  }

  void reserve(std::uint64_t bytes) override {
    if (bytes <= size_) return;
    wait();
    size_ = 0;
    if (block_ != 0) in_context(cuda_.free, std::exchange(block_, 0));
    Cuda::Address block = 0;
    in_context(cuda_.allocate, &block, bytes);
    block_ = block;
    size_ = bytes;
  }

  // From pageable memory, both copies return only when the host's side of them is done.
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    if (!bytes.empty()) in_context(cuda_.copy_in, block_ + offset, bytes.data(), bytes.size());
  }
  void read(std::uint64_t offset, std::span<std::byte> bytes) override {
    if (!bytes.empty()) in_context(cuda_.copy_out, bytes.data(), block_ + offset, bytes.size());
  }

  void launch(const Launch& launch) override {
    Launch copy = launch;
    std::array<void*, 5> arguments{&block_, &copy.table, &copy.count, &copy.first, &copy.end};
    const auto blocks = static_cast<unsigned>((launch.end - launch.first + group_size - 1) / group_size);
    in_context(cuda_.launch, functions_.at(launch.kernel), blocks, 1U, 1U, unsigned{group_size}, 1U, 1U, 0U,
               nullptr, arguments.data(), nullptr);
  }

  void wait() override { in_context(cuda_.synchronize, nullptr); }

 private:
  /// A context is current to one thread, and the caller's own must be left as it was.
  template <typename Signature, typename... Arguments>
  void in_context(const Function<Signature>& function, Arguments... arguments) {
    void* popped = nullptr;
    cuda_(cuda_.push_context, context_);
    try {
      cuda_(function, arguments...);
    } catch (const Error&) {
      cuda_.pop_context.call(&popped);
      throw;
    }
    cuda_(cuda_.pop_context, &popped);
  }

  Cuda cuda_;
  int device_ = 0;
  void* context_ = nullptr;
  void* module_ = nullptr;
  std::map<Kernel, void*> functions_;
  Cuda::Address block_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace

std::vector<DeviceInfo> cuda_devices() {
  const Cuda cuda;
  int count = 0;
  cuda(cuda.count_devices, &count);
  if (count == 0) throw Error("NVIDIA's driver finds no card");
  std::vector<DeviceInfo> devices;
  std::string complaint;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    std::array<char, 256> name{};
    std::size_t memory = 0;
    cuda(cuda.get_device, &device, index);
    cuda(cuda.get_name, name.data(), static_cast<int>(name.size()) - 1, device);
    cuda(cuda.total_memory, &memory, device);
    const CudaTarget target = cuda.target_of(device);
    try {
      choose_nvrtc(installed_nvrtcs(), target);
    } catch (const Error& error) {
      complaint = error.what();
      continue;
    }
    devices.push_back({.id = fmt::format("cuda:{}", index),
                       .name = name.data(),
                       .is_gpu = true,
                       .fp64 = true,
                       .slow_fp64 = cuda.attribute(Cuda::single_to_double_ratio, device) > 8,
                       .memory = memory});
  }
  if (devices.empty()) throw Error(complaint);
  return devices;
}

std::unique_ptr<Device> open_cuda(int index, Precision precision) {
  auto device = std::make_unique<CudaDevice>(index);
  device->build(precision);
  return device;
}

}  // namespace hullspeed::gpu
