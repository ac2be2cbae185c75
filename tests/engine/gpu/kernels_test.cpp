// The kernels' source, NVRTC, and the cache of compiled kernels.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "engine/gpu/drivers/cache.h"
#include "engine/gpu/drivers/nvrtc.h"
#include "engine/gpu/drivers/nvrtc_files.h"
#include "engine/gpu/drivers/source.h"
#include "engine/gpu/on_device.h"
#include "support/files.h"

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
    if (gpu::installed_nvrtcs().empty()) GTEST_SKIP() << "NVRTC is not installed";
  }

  static std::string compile(const std::string& source, int capability) {
    return gpu::compile_for_cuda(source, {capability, {99, 0}});
  }
};

TEST_F(Nvrtc, CompilesEveryKernelToACubinForSm90) {
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    const std::string cubin = compile(gpu::kernel_source(Dialect::cuda, precision), 90);
    EXPECT_EQ(cubin.substr(0, 4), "\177ELF");
    for (const auto& [kernel, name] : gpu::kernels_of(precision)) {
      EXPECT_NE(cubin.find(std::string(".text.") + name + '\0'), std::string::npos) << name;
    }
  }
}

// No card has capability 99, so this gives PTX, where even a literal that lacked its `f` would show.
TEST_F(Nvrtc, MakesNoDoubleInstructionOfTheFp32Kernels) {
  const std::string ptx = compile(gpu::kernel_source(Dialect::cuda, Precision::fp32), 99);
  EXPECT_NE(ptx.find("add.rn.f32"), std::string::npos);  // Without .rn, sums and products may be fused.
  EXPECT_EQ(ptx.find("add.f32"), std::string::npos);
  EXPECT_EQ(ptx.find(".f64"), std::string::npos);
}

TEST_F(Nvrtc, ReportsAFailedBuildWithTheCompilersLog) {
  EXPECT_THAT([] { compile("__global__ void f() { misspelt(); }", 90); }, throws_error_saying("misspelt"));
  EXPECT_THAT([] { compile("", 20); }, throws_error_saying("sm_20"));
}

TEST(NvrtcChoice, IsTheNewestThatTheDriverAndTheCardCanLoad) {
  const std::vector<gpu::NvrtcCopy> copies{
      {"old", {11, 8}, {50, 75, 90}}, {"new", {13, 0}, {75, 90, 120}}, {"middle", {12, 6}, {50, 75, 90}}};
  EXPECT_EQ(gpu::choose_nvrtc(copies, {90, {13, 1}}).file, "new");
  EXPECT_EQ(gpu::choose_nvrtc(copies, {90, {12, 2}}).file, "middle");
  EXPECT_EQ(gpu::choose_nvrtc(copies, {50, {13, 0}}).file, "middle");
  // None has a cubin for this card, and the driver reads no PTX from a newer compiler.
  EXPECT_EQ(gpu::choose_nvrtc(copies, {100, {12, 2}}).file, "old");
  const auto choosing = [&](std::size_t count) {
    return [&copies, count] { gpu::choose_nvrtc(std::span(copies).subspan(1, count), {90, {12, 4}}); };
  };
  EXPECT_THAT(choosing(1),
              throws_error_saying("NVRTC 13.0 is newer than the driver, which is for CUDA 12.4"));
  EXPECT_THAT(choosing(0), throws_error_saying("pip install nvidia-cuda-nvrtc-cu12"));
}

TEST(NvrtcFiles, IncludeToolkitsAndPipWheels) {
  const Scratch folder;
  const std::vector<std::filesystem::path> roots{folder.path / "cuda", folder.path / "venv",
                                                 folder.path / "site-packages", folder.path / "missing"};
  for (const char* name :
       {"cuda/lib64/libnvrtc.so.12", "venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
        "site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"}) {
    const std::filesystem::path file = folder.path / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << "a library";
    std::ofstream(file.parent_path() / "libnvrtc-builtins.so") << "another";
    EXPECT_THAT(gpu::nvrtc_files(roots), testing::Contains(file.string()));
  }
  EXPECT_THAT(gpu::nvrtc_files(roots), testing::Each(Not(HasSubstr("builtins"))));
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
