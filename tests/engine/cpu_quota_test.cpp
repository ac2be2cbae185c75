#include "engine/cpu_quota.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "support/files.h"

namespace hullspeed::test {
namespace {

/// The files' names are under /sys/fs/cgroup.
std::optional<int> quota_with(const std::string& groups, std::map<std::string, std::string> files) {
  const Scratch scratch;
  const std::filesystem::path& root = scratch.path;
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = (root / "sys/fs/cgroup" / name).lexically_normal();
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return cpu_quota(root);
}

TEST(CpuQuota, IsRoundedUpToWholeCores) {
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "250000 100000\n"}}), 3);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "1000 100000\n"}}), 1);
}

TEST(CpuQuota, IsTheLeastOnTheWayToTheGroup) {
  EXPECT_EQ(quota_with("0::/pods/one/job\n", {{"pods/cpu.max", "800000 100000\n"},
                                              {"pods/one/cpu.max", "200000 100000\n"},
                                              {"pods/one/job/cpu.max", "max 100000\n"},
                                              {"pods/other/cpu.max", "100000 100000\n"}}),
            2);
}

TEST(CpuQuota, IsReadFromVersionOneInAContainer) {
  EXPECT_EQ(quota_with("5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n",
                       {{"cpu/cpu.cfs_quota_us", "400000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            4);
}

TEST(CpuQuota, IsEmptyWithoutALimit) {
  EXPECT_EQ(quota_with("", {}), std::nullopt);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(
      quota_with("4:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
      std::nullopt);
}

}  // namespace
}  // namespace hullspeed::test
