// The kernels' source, NVRTC, and the cache of compiled kernels.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "engine/gpu/drivers/cache.h"
#include "engine/gpu/drivers/nvrtc.h"
#include "engine/gpu/drivers/source.h"
#include "engine/gpu/on_device.h"

namespace hullspeed::test {
namespace {

using gpu::Dialect;
using gpu::Precision;
using testing::HasSubstr;
using testing::Not;

/// Each test starts with an empty cache, so that the compiler really runs.
class KernelCache : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* old = std::getenv("XDG_CACHE_HOME")) old_home = old;
    setenv("XDG_CACHE_HOME", home.c_str(), 1);
  }
  void TearDown() override {
    std::filesystem::remove_all(home);
    old_home.empty() ? unsetenv("XDG_CACHE_HOME") : setenv("XDG_CACHE_HOME", old_home.c_str(), 1);
  }

  std::filesystem::path home = testing::TempDir() + "kernels-" + std::to_string(std::random_device()());
  std::string old_home;
};

class Nvrtc : public KernelCache {
 protected:
  void SetUp() override {
    KernelCache::SetUp();
    try {
      gpu::require_nvrtc();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }
};

TEST_F(Nvrtc, CompilesEveryKernelToACubinForSm90) {
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    const std::string cubin = gpu::compile_for_cuda(gpu::kernel_source(Dialect::cuda, precision), 90);
    EXPECT_EQ(cubin.substr(0, 4), "\177ELF");
    for (const auto& [kernel, name] : gpu::kernels_of(precision)) {
      EXPECT_NE(cubin.find(std::string(".text.") + name + '\0'), std::string::npos) << name;
    }
  }
}

// No card has capability 99, so this gives PTX, where even a literal that lacked its `f` would show.
TEST_F(Nvrtc, MakesNoDoubleInstructionOfTheFp32Kernels) {
  const std::string ptx = gpu::compile_for_cuda(gpu::kernel_source(Dialect::cuda, Precision::fp32), 99);
  EXPECT_NE(ptx.find("add.rn.f32"), std::string::npos);  // Without .rn, sums and products may be fused.
  EXPECT_EQ(ptx.find("add.f32"), std::string::npos);
  EXPECT_EQ(ptx.find(".f64"), std::string::npos);
}

TEST_F(Nvrtc, ReportsAFailedBuildWithTheCompilersLog) {
  EXPECT_THAT([] { gpu::compile_for_cuda("__global__ void f() { misspelt(); }", 90); },
              throws_error_saying("misspelt"));
  EXPECT_THAT([] { gpu::compile_for_cuda("", 20); }, throws_error_saying("sm_20"));
}

TEST(KernelSource, HasNoDoubleInFp32) {
  for (const Dialect dialect : {Dialect::cuda, Dialect::opencl}) {
    EXPECT_THAT(gpu::kernel_source(dialect, Precision::fp32), Not(HasSubstr("double")));
    EXPECT_THAT(gpu::kernel_source(dialect, Precision::fp32), Not(HasSubstr("cl_khr_fp64")));
    EXPECT_THAT(gpu::kernel_source(dialect, Precision::fp64), HasSubstr("double"));
  }
}

TEST_F(KernelCache, ReturnsABinaryForItsOwnKeyOnly) {
  const std::string binary("one\0two", 7);
  EXPECT_EQ(gpu::cached_binary("key"), std::nullopt);
  gpu::cache_binary("key", binary);
  EXPECT_EQ(gpu::cached_binary("key"), binary);
  EXPECT_EQ(gpu::cached_binary("yek"), std::nullopt);
}

TEST_F(KernelCache, IgnoresAFileThatWasCutShort) {
  gpu::cache_binary("key", "a binary");
  const auto file = std::filesystem::directory_iterator(home / "hullspeed")->path();
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_EQ(gpu::cached_binary("key"), std::nullopt);
}

TEST_F(KernelCache, DoesWithoutAFolderThatCannotBeMade) {
  std::ofstream(home) << "a file in the way";
  gpu::cache_binary("key", "a binary");
  EXPECT_EQ(gpu::cached_binary("key"), std::nullopt);
}

}  // namespace
}  // namespace hullspeed::test
