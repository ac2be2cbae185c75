#include "engine/cpu_quota.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace hullspeed {
namespace {

/// Version 2 writes "max" for no limit, and version 1 writes -1.
std::optional<int> quota_of(const std::filesystem::path& group) {
  double time = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (!(time > 0 && period > 0)) return std::nullopt;
  return static_cast<int>(std::min(std::ceil(time / period), 1e6));
}

}  // namespace

// A line is "0::/path" in version 2, and "4:cpu,cpuacct:/path" in version 1. The least limit on the way down
// to the group applies. A container may see its own group at the top, and the rest of the path not at all.
std::optional<int> cpu_quota(const std::filesystem::path& root) {
  std::optional<int> least;
  const auto lower_to = [&](std::optional<int> quota) {
    least = quota && (!least || quota < least) ? quota : least;
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    lower_to(quota_of(group));
    for (const std::filesystem::path& name : std::filesystem::path(path).relative_path())
      lower_to(quota_of(group /= name));
  }
  return least;
}

}  // namespace hullspeed
