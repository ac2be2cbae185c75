// A stand-in for libcuda.so.1, compiled against NVIDIA's own cuda.h, so that names and types are the real
// ones. It enforces the documented rules of each call, and runs the kernels through OpenCL.
//
// MOCK_CUDA_FAILS names a function that fails, and MOCK_CUDA_CARD=consumer gives a card with slow fp64.
// MOCK_CUDA_VERSION is the driver's, such as 12040. With MOCK_CUDA_REPORTS, it reports each new context.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include "engine/gpu/drivers/device.h"

namespace {

namespace gpu = hullspeed::gpu;

constexpr CUdeviceptr base = 0x7f0000000000;
constexpr std::size_t card_memory = std::size_t{1} << 30;

struct Card {
  ~Card() {
    if (retained <= 1 && allocated == 0 && !module) return;
    std::fputs("mock CUDA: a context, module or allocation was never released\n", stderr);
    std::_Exit(70);
  }

  bool initialised = false;
  int retained = 0;
  std::size_t allocated = 0;
  std::unique_ptr<gpu::Device> module;
  std::vector<std::pair<gpu::Kernel, const char*>> kernels;
} card;

thread_local int pushed = 0;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

CUcontext context() { return reinterpret_cast<CUcontext>(&card); }
bool holds(CUdeviceptr address, std::size_t bytes) {
  return address >= base && address + bytes <= base + card.allocated;
}

}  // namespace

#define REQUIRE(condition, error) \
  if (!(condition)) return CUDA_ERROR_##error
#define START()                               \
  REQUIRE(card.initialised, NOT_INITIALIZED); \
  REQUIRE(setting("MOCK_CUDA_FAILS") != __func__, OUT_OF_MEMORY)
#define START_IN_CONTEXT() \
  START();                 \
  REQUIRE(pushed == 1, INVALID_CONTEXT)

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "misuse of the driver";
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  card.initialised = flags == 0;
  START();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = setting("MOCK_CUDA_VERSION").empty() ? CUDA_VERSION
                                                  : std::stoi(std::string(setting("MOCK_CUDA_VERSION")));
  return CUDA_SUCCESS;
}

// NVRTC asks any driver that it finds for this.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int* count) {
  START();
  *count = 1;
  return CUDA_SUCCESS;
}

// A device's handle need not be its number.
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  START();
  REQUIRE(ordinal == 0, INVALID_DEVICE);
  *device = 42;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  START();
  REQUIRE(device == 42, INVALID_DEVICE);
  std::snprintf(name, length, "Mock card");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  START();
  REQUIRE(device == 42, INVALID_DEVICE);
  *bytes = card_memory;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  START();
  REQUIRE(device == 42, INVALID_DEVICE);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
      *value = setting("MOCK_CUDA_CARD") == "consumer" ? 64 : 2;
      break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* retained, CUdevice device) {
  START();
  REQUIRE(device == 42, INVALID_DEVICE);
  if (card.retained++ == 0)
    std::fputs(setting("MOCK_CUDA_REPORTS").empty() ? "" : "mock CUDA: new context\n", stderr);
  *retained = context();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  REQUIRE(device == 42 && card.retained > 0 && pushed == 0, INVALID_CONTEXT);
  --card.retained;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext current) {
  REQUIRE(current == context() && card.retained > 0, INVALID_CONTEXT);
  ++pushed;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* popped) {
  REQUIRE(pushed > 0, INVALID_CONTEXT);
  --pushed;
  *popped = context();
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  START_IN_CONTEXT();
  const char* elf = static_cast<const char*>(image);
  REQUIRE(std::memcmp(elf, "\177ELF", 4) == 0, INVALID_IMAGE);
  std::uint64_t section_table = 0;  // It follows the sections' names.
  std::memcpy(&section_table, elf + 0x28, sizeof section_table);
  const bool trades = std::string_view(elf, section_table).find(".text.trade") != std::string_view::npos;
  const auto precision = trades ? gpu::Precision::fp64 : gpu::Precision::fp32;
  card.module = gpu::open_opencl(0, precision);
  card.kernels = gpu::kernels_of(precision);
  *module = reinterpret_cast<CUmodule>(card.module.get());
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  START_IN_CONTEXT();
  REQUIRE(module == reinterpret_cast<CUmodule>(card.module.get()), INVALID_HANDLE);
  card.module.reset();
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  START_IN_CONTEXT();
  REQUIRE(module == reinterpret_cast<CUmodule>(card.module.get()), INVALID_HANDLE);
  for (auto& [kernel, own_name] : card.kernels) {
    if (std::strcmp(name, own_name) != 0) continue;
    *function = reinterpret_cast<CUfunction>(&kernel);
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemGetInfo(std::size_t* unused, std::size_t* total) {
  START_IN_CONTEXT();
  *unused = card_memory - card.allocated;
  *total = card_memory;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  START_IN_CONTEXT();
  REQUIRE(bytes > 0, INVALID_VALUE);
  REQUIRE(card.allocated == 0 && bytes <= card_memory, OUT_OF_MEMORY);
  card.module->reserve(card.allocated = bytes);
  *address = base;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  START_IN_CONTEXT();
  REQUIRE(address == base && card.allocated > 0, INVALID_VALUE);
  card.allocated = 0;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  START_IN_CONTEXT();
  REQUIRE(holds(to, bytes), INVALID_VALUE);
  card.module->write(to - base, {static_cast<const std::byte*>(from), bytes});
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  START_IN_CONTEXT();
  REQUIRE(holds(from, bytes), INVALID_VALUE);
  card.module->read(from - base, {static_cast<std::byte*>(to), bytes});
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  START_IN_CONTEXT();
  REQUIRE(grid_x > 0 && grid_x < 1U << 31 && block_x > 0 && block_x <= 1024, INVALID_VALUE);
  REQUIRE(grid_y * grid_z * block_y * block_z == 1 && shared_bytes == 0 && !stream && !extra, INVALID_VALUE);
  const auto argument = [&](int index) { return *static_cast<std::uint64_t*>(arguments[index]); };
  REQUIRE(argument(0) == base, ILLEGAL_ADDRESS);
  // As on a card, threads that the grid does not reach do not run.
  const std::uint64_t end = std::min(argument(4), argument(3) + std::uint64_t{grid_x} * block_x);
  card.module->launch(
      {*reinterpret_cast<gpu::Kernel*>(function), argument(1), argument(2), argument(3), end});
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  START_IN_CONTEXT();
  REQUIRE(stream == nullptr, INVALID_HANDLE);
  if (card.module) card.module->wait();
  return CUDA_SUCCESS;
}
